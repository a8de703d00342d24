/* Ruby declares RBasic.klass const. This finds it by reflection, where others copy the struct by hand and hope. */
#include <alvis/alvis.h>
#include <ruby.h>

static size_t class_offset;
/* Up to Ruby 3.1, each class numbers its instances' variables in its own way. */
static bool classes_number_variables;
static size_t capacity_offset;

static size_t offset_of(alvis_type record, const char *path, alvis_type expected) {
    alvis_member member;
    const alvis_status status = alvis_find_member(record, path, &member);
    if (status != ALVIS_OK) rb_raise(rb_eLoadError, "transfigure: %s: %s", path, alvis_status_text(status));
    if (member.bit_size != 0 || alvis_type_resolve(member.type).id != alvis_type_resolve(expected).id)
        rb_raise(rb_eLoadError, "transfigure: %s is not a %s in this Ruby", path, alvis_type_name(expected));
    return (size_t)(member.bit_offset / 8);
}

static void *at(VALUE object, size_t offset) { return (char *)object + offset; }

static long struct_length(VALUE klass) { return RARRAY_LEN(rb_struct_s_members(klass)); }

/* Classes with one allocator have instances of one internal type. */
static bool fits(VALUE object, VALUE klass) {
    const rb_alloc_func_t allocator = rb_get_alloc_func(rb_obj_class(object));
    if (allocator == NULL || allocator != rb_get_alloc_func(klass)) return false;
    if (allocator == rb_get_alloc_func(rb_cObject)) return RB_TYPE_P(object, T_OBJECT);
    if (rb_obj_is_kind_of(object, rb_cStruct)) return struct_length(rb_obj_class(object)) == struct_length(klass);
    return !RB_TYPE_P(object, T_CLASS) && !RB_TYPE_P(object, T_MODULE);
}

static void check(VALUE object, VALUE klass) {
    if (RB_SPECIAL_CONST_P(object)) rb_raise(rb_eTypeError, "%+" PRIsVALUE " is an immediate", object);
    rb_check_frozen(object);
    Check_Type(klass, T_CLASS);
    if (RB_FL_TEST(klass, RUBY_FL_SINGLETON)) rb_raise(rb_eTypeError, "%" PRIsVALUE " is a singleton class", klass);
    if (CLASS_OF(object) != rb_obj_class(object)) rb_raise(rb_eTypeError, "the object would lose its singleton class");
    if (!fits(object, klass))
        rb_raise(rb_eTypeError, "%" PRIsVALUE " and %" PRIsVALUE " have different internal types", rb_obj_class(object),
                 klass);
}

static int collect_variable(ID name, VALUE value, st_data_t variables) {
    rb_ary_push((VALUE)variables, ULL2NUM(name));
    rb_ary_push((VALUE)variables, value);
    return ST_CONTINUE;
}

static void set_variables(VALUE object, VALUE variables, bool clears) {
    for (long index = 0; index < RARRAY_LEN(variables); index += 2)
        rb_ivar_set(object, (ID)NUM2ULL(rb_ary_entry(variables, index)),
                    clears ? Qundef : rb_ary_entry(variables, index + 1));
}

/* An object with many variables remembers its class's numbering until it grows. So make it grow. */
static void renumber(VALUE object) {
    if (!RB_TYPE_P(object, T_OBJECT) || RB_FL_TEST(object, ROBJECT_EMBED)) return;
    *(uint32_t *)at(object, capacity_offset) = 0;
    rb_ivar_set(object, rb_intern("transfigured"), Qundef);
}

static VALUE transfigure_into(VALUE object, VALUE klass) {
    check(object, klass);
    VALUE old_class = rb_obj_class(object);
    VALUE variables = rb_ary_new();
    if (classes_number_variables) rb_ivar_foreach(object, collect_variable, (st_data_t)variables);
    set_variables(object, variables, true);

    /* The barrier tells the collector that an old object may now be all that holds a young class. */
    RB_OBJ_WRITE(object, (VALUE *)at(object, class_offset), klass);

    if (classes_number_variables) renumber(object);
    set_variables(object, variables, false);
    RB_GC_GUARD(old_class);
    RB_GC_GUARD(variables);
    return object;
}

void Init_transfigure(void) {
    class_offset = offset_of(ALVIS_TYPE_OF(struct RBasic), "klass", ALVIS_TYPE_OF(VALUE));

    const alvis_type object = ALVIS_TYPE_OF(struct RObject);
    alvis_member numbering;
    classes_number_variables = alvis_find_member(object, "as.heap.iv_index_tbl", &numbering) == ALVIS_OK;
    if (classes_number_variables) capacity_offset = offset_of(object, "as.heap.numiv", ALVIS_TYPE_OF(uint32_t));

    rb_define_method(rb_cObject, "transfigure_into!", transfigure_into, 1);
}
