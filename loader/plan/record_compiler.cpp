// Compiles a struct, a class or a union to one list of fields. Bases and unnamed members are flattened into it.
#include "format/member_path.hpp"
#include "loader/core/lists.hpp"
#include "loader/plan/plan_compiler.hpp"
#include "loader/plan/value_cursor.hpp"

namespace alvis::runtime {
namespace {

// The record itself, a base or an unnamed member. Offsets are from the record, or from the virtual base around it.
struct Subobject {
    Subobject *parent;
    const Subobject *previous_virtual;
    alvis_type type;
    alvis_type scope;
    loader::List members;
    loader::List bases;
    size_t offset;
    size_t scope_offset;
    const VirtualBase *virtual_base;
    const UnionCase *union_case;
    UnionPlan *union_plan;
    const char *base_name;
    uint32_t owner_id;
    uint32_t next_index; // bases come first
    uint16_t depth;
    uint16_t base_depth;
    uint16_t context;
    uint16_t flags;
    bool is_uneven;
    bool is_last;
    bool has_annotations;
};

bool is_unnamed_record(alvis_type type) {
    while (alvis_type_kind(type) > ALVIS_KIND_TYPEDEF && alvis_type_resolve(type).data != nullptr)
        type = alvis_type_target(type);
    return loader::is_record(alvis_type_kind(type)) && *alvis_type_name(type) == 0;
}

// Whether an annotation in this unnamed record or union may name a member of the struct around it.
bool may_use_scope(alvis_type type, unsigned depth = 0) {
    constexpr unsigned max_depth = 4;
    const alvis_type record = alvis_type_resolve(type);
    if (alvis_type_kind(record) != ALVIS_KIND_UNION && !is_unnamed_record(type)) return false;
    if (AnnotationCursor(record, AnnotationCursor::any_component).advance()) return true;
    const loader::List members = loader::list_of(record, loader::ListKind::members);
    for (uint32_t index = 0; depth < max_depth && index < members.count; index++)
        if (may_use_scope(loader::member_in(members, index).type, depth + 1)) return true;
    return false;
}

bool is_byte_array(alvis_type type) {
    type = alvis_type_resolve(type);
    return alvis_type_kind(type) == ALVIS_KIND_ARRAY && alvis_type_size(alvis_type_target(type)) == 1 &&
           alvis_type_encoding(alvis_type_target(type)) != ALVIS_ENCODING_BOOL;
}

// `text` is a decimal number or an enumerator.
bool parse_condition_value(Text text, alvis_type selector, uint64_t &value) {
    const bool is_negative = *text.begin == '-';
    if (format::parse_index({text.begin + (is_negative ? 1 : 0), text.end}, value)) {
        if (is_negative) value = 0 - value;
        return true;
    }
    alvis_enumerator enumerator;
    for (uint32_t index = 0; alvis_enumerator_at(selector, index, &enumerator) == ALVIS_OK; index++) {
        value = static_cast<uint64_t>(enumerator.value);
        if (text.equals(enumerator.name)) return true;
    }
    return false;
}

class RecordCompiler {
public:
    RecordCompiler(PlanCompiler &compiler, TypePlan &plan)
        : compiler_(compiler), plan_(plan),
          steps_left_((size_t{loader::rows(plan.type.data, format::Table::members)} * 4) + 0x10000) {}

    void run() {
        plan_.opcode = Opcode::record;
        const MemberContext *member = plan_.member_context;
        Subobject root{.type = plan_.type, .scope = plan_.type, .owner_id = plan_.type.id, .is_last = true};
        root.context = plan_.key.context & ~(context::string | context::owned | context::interior);
        if (plan_.number.is_volatile) root.context |= context::is_volatile;
        if (member != nullptr && member->scope.data != nullptr) {
            root.scope = member->scope;
            root.scope_offset = member->scope_offset;
        }
        enter(root);
        while (top_ != nullptr && plan_.opcode == Opcode::record) {
            const uint32_t index = top_->next_index++;
            if (steps_left_-- == 0) return mark_unsupported(plan_, AccessError::too_deep);
            if (index < top_->bases.count)
                add_base(loader::member_in(top_->bases, index));
            else if (index - top_->bases.count < top_->members.count)
                add_member(index - top_->bases.count);
            else
                top_ = top_->parent;
        }
        if (alvis_base_count(plan_.type) != 0 && (alvis_type_flags(plan_.type) & ALVIS_TYPE_DISTINCT_NAMES) == 0)
            qualify_hidden_fields();
        else
            for (FieldPlan &field : plan_.fields) field.qualifier = nullptr;
    }

private:
    // Null after a failure, which ends the compilation.
    template <class Element>
    Element *allocate(size_t count = 1) {
        auto *elements = compiler_.allocate<Element>(count);
        if (elements == nullptr) mark_unsupported(plan_, AccessError::no_memory);
        return elements;
    }

    void enter(const Subobject &source) {
        auto *part = allocate<Subobject>();
        if (part == nullptr) return;
        *part = source;
        part->parent = top_;
        part->next_index = 0;
        part->union_plan = nullptr;
        part->members = loader::list_of(part->type, loader::ListKind::members);
        part->bases = loader::list_of(part->type, loader::ListKind::bases);
        part->has_annotations = AnnotationCursor(part->type, AnnotationCursor::any_component).advance();
        top_ = part;
        if (part->members.status != ALVIS_OK || ++part->depth > loader::max_depth)
            return mark_unsupported(plan_, AccessError::too_deep);
        if ((alvis_type_flags(part->type) & ALVIS_TYPE_OWN_COPY) != 0) {
            plan_.declares_copy = true;
            // A trivially copyable class has only defaulted its copy operations.
            if ((plan_.type_ops->flags & ALVIS_OPS_TRIVIALLY_COPYABLE) == 0) part->context |= context::in_class;
        }
        if (alvis_type_kind(part->type) == ALVIS_KIND_UNION && part->members.count > 1) compile_union(*part);
    }

    void compile_union(Subobject &part) {
        size_t capacity = 0;
        for (AnnotationCursor each(part.type, AnnotationCursor::any_component); each.advance();) capacity++;
        auto *conditions = allocate<UnionCondition>(capacity);
        part.union_plan = allocate<UnionPlan>();
        if (conditions == nullptr || part.union_plan == nullptr) return;
        UnionPlan &result = *part.union_plan;
        result = {part.offset, static_cast<size_t>(alvis_type_size(part.type)), {conditions}, part.union_case};
        if ((part.context & context::uncertain) != 0 || part.virtual_base != nullptr) return;
        const MemberContext member{part.type, part.scope, part.offset, part.scope_offset};
        for (AnnotationCursor each(part.type, AnnotationCursor::any_component); each.find(AnnotationKind::when);) {
            const char *colon = __builtin_strchr(each.get_argument(), ':');
            if (colon == nullptr) continue;
            UnionCondition &condition = conditions[result.conditions.size];
            const char *path = colon + 1;
            alvis_member selector;
            alvis_find_member(*path == '.' ? part.scope : part.type, path, &selector);
            condition.member_index = each.get_component();
            if (resolve_operand(member, each.get_type(), path, condition.selector) &&
                parse_condition_value({each.get_argument(), colon}, selector.type, condition.value))
                result.conditions.size++;
        }
        plan_.has_dependents |= result.conditions.size != 0;
    }

    // Makes `part`, a copy of the union's subobject, that of one member.
    void enter_union_case(Subobject &part, uint32_t index, const alvis_member &member) {
        auto *union_case = allocate<UnionCase>();
        if (union_case == nullptr) return;
        *union_case = {part.union_plan, index, true};
        for (const UnionCondition &condition : part.union_plan->conditions)
            union_case->is_default &= condition.member_index != index;
        part.union_case = union_case;
        if (!union_case->is_default) return;
        part.context |= context::uncertain;
        part.flags |= ALVIS_VALUE_UNCERTAIN;
        part.is_uneven |= member.bit_size != 0 || alvis_type_size(member.type) != part.union_plan->size;
    }

    void add_base(alvis_member base) {
        base.bit_size = 0; // damaged data could make it look smaller
        Subobject part = *top_;
        part.type = part.scope = alvis_type_resolve(base.type);
        part.owner_id = part.type.id;
        part.base_name = alvis_type_name(base.type); // a typedef only if the class has no name
        part.base_depth++;
        part.is_last &= top_->members.count == 0;
        if ((base.flags & ALVIS_MEMBER_VIRTUAL) != 0) {
            plan_.is_polymorphic = true;
            // An object has one of each virtual base, however many routes lead to it.
            for (const Subobject *seen = last_virtual_; seen != nullptr; seen = seen->previous_virtual)
                if (seen->type.id == part.type.id) return;
            auto *virtual_base = allocate<VirtualBase>();
            auto *record = allocate<Subobject>();
            if (virtual_base == nullptr || record == nullptr) return;
            *virtual_base = {part.virtual_base, part.offset, static_cast<size_t>(base.bit_offset / 8)};
            *record = {.previous_virtual = last_virtual_, .type = part.type};
            last_virtual_ = record;
            part.virtual_base = virtual_base;
            part.offset = 0;
        } else if (!fits_holder(base, alvis_type_size(part.type))) {
            return;
        } else {
            part.offset += static_cast<size_t>(base.bit_offset / 8);
        }
        part.scope_offset = part.offset;
        const bool is_flattened = loader::is_record(alvis_type_kind(part.type)) && !is_standard_type(part.type);
        if (is_flattened) return enter(part);
        // A standard base is one field, under its template's name.
        const char *arguments = __builtin_strchr(part.base_name, '<');
        const size_t name_size =
            arguments != nullptr ? static_cast<size_t>(arguments - part.base_name) : __builtin_strlen(part.base_name);
        char *name = allocate<char>(name_size + 1);
        if (name == nullptr || alvis_type_size(part.type) == 1) return; // an empty class
        __builtin_memcpy(name, part.base_name, name_size);
        part.base_name = top_->base_name;
        append_field(part, name, compiler_.request_plan({part.type, nullptr, get_runtime(), part.context}),
                     UINT32_MAX - 2);
    }

    bool fits_holder(const alvis_member &member, uint64_t size) {
        const uint64_t holder_size = alvis_type_size(top_->type);
        if (member.bit_size != 0) size = ((member.bit_offset % 8) + min(member.bit_size, size * 8) + 7) / 8;
        if (member.bit_size == 0 && member.bit_offset % 8 != 0) size++;
        if (member.bit_offset / 8 <= holder_size && size <= holder_size - (member.bit_offset / 8)) return true;
        // An empty class may lie at the very end, and one with virtual bases is smaller as a base.
        if (*member.name == 0 && member.bit_offset / 8 <= holder_size && (top_->context & context::foreign) == 0)
            return true;
        mark_unsupported(plan_, AccessError::incomplete_type);
        return false;
    }

    [[nodiscard]] const alvis_runtime_ *get_runtime() const {
        return plan_.type_ops->runtime_ != nullptr ? plan_.type_ops->runtime_ : plan_.key.runtime;
    }

    // Returns whether they name other members or types.
    bool apply_annotations(Subobject &part, uint32_t index) const {
        bool needs_member_context = false;
        for (AnnotationCursor each(top_->type, index); each.advance();) {
            const AnnotationKind kind = each.get_kind();
            part.flags |= static_cast<uint16_t>(get_value_flag(kind));
            needs_member_context |= kind == AnnotationKind::null_terminated || kind == AnnotationKind::count ||
                                    kind == AnnotationKind::bytes || kind == AnnotationKind::points_to ||
                                    kind == AnnotationKind::container_of;
            plan_.has_dependents |= kind == AnnotationKind::count || kind == AnnotationKind::bytes;
        }
        part.context |= get_context(part.flags);
        return needs_member_context;
    }

    void add_member(uint32_t index) {
        const alvis_member member = loader::member_in(top_->members, index);
        if ((member.flags & ALVIS_MEMBER_ARTIFICIAL) != 0)
            plan_.is_polymorphic |= Text::of("_vptr").compare_start(member.name) == 0;
        const bool is_padding = *member.name == 0 && member.bit_size != 0;
        if (Text::of("_vptr").compare_start(member.name) == 0 || is_padding ||
            !fits_holder(member, max(get_object_size(member.type), get_object_size(alvis_type_resolve(member.type)))))
            return;
        Subobject part = *top_;
        if (part.union_plan != nullptr) enter_union_case(part, index, member);
        const bool is_annotated = part.has_annotations && apply_annotations(part, index);
        part.offset += static_cast<size_t>(member.bit_offset / 8);
        part.is_last &= index + 1 == part.members.count || alvis_type_kind(part.type) == ALVIS_KIND_UNION;
        const alvis_type type = alvis_type_resolve(member.type);
        if (*member.name == 0 && loader::is_record(alvis_type_kind(type))) {
            part.type = type;
            return enter(part);
        }
        if (!part.is_last && alvis_type_size(type) == 0) part.context |= context::interior;
        const alvis_type_ops &ops = *plan_.type_ops;
        const bool has_child_ops =
            top_->parent == nullptr && ops.kind == ALVIS_OPS_OBJECT && ops.child_count_ == part.members.count;
        const PlanKey key{member.type,
                          has_child_ops ? ops.get_child_(index) : nullptr,
                          get_runtime(),
                          part.context,
                          static_cast<uint8_t>(member.bit_offset % 8),
                          static_cast<uint8_t>(min<uint64_t>(member.bit_size, 128))};
        const MemberContext member_context{
            top_->type, part.scope, top_->offset - part.offset, part.scope_offset - part.offset, index, part.is_last};
        const bool uses_scope = loader::rows(type.data, format::Table::annotations) != 0 && may_use_scope(member.type);
        plan_.has_dependents |= uses_scope;
        FieldPlan *field =
            append_field(part, member.name,
                         compiler_.request_plan(key, is_annotated || uses_scope ? &member_context : nullptr), index);
        if (field != nullptr &&
            (part.context & (context::in_class | context::borrowed | context::foreign)) == context::in_class)
            field->error = get_class_error(part, type, is_annotated);
    }

    // A class that manages its own storage may keep anything in these, even while a pointer is null.
    static AccessError get_class_error(const Subobject &part, alvis_type type, bool is_annotated) {
        if ((part.context & context::uncertain) != 0) return AccessError::unknown_union_member;
        if (is_annotated || (part.context & context::ownership) != 0) return AccessError::none;
        if (is_byte_array(type)) return AccessError::opaque_bytes;
        const bool is_object_pointer =
            alvis_type_kind(type) == ALVIS_KIND_POINTER &&
            alvis_type_kind(alvis_type_resolve(alvis_type_target(type))) != ALVIS_KIND_FUNCTION;
        return is_object_pointer ? AccessError::unknown_ownership : AccessError::none;
    }

    FieldPlan *append_field(const Subobject &part, const char *name, const TypePlan *field_plan, uint32_t index) {
        if (plan_.fields.size == field_capacity_) {
            field_capacity_ = (field_capacity_ * 2) + part.members.count + 1;
            auto *grown = allocate<FieldPlan>(field_capacity_);
            if (grown == nullptr) return nullptr;
            for (size_t each = 0; each < plan_.fields.size; each++) grown[each] = plan_.fields[each];
            plan_.fields.data = grown;
        }
        if (part.virtual_base != nullptr && (field_plan = wrap_virtual_member(part, field_plan)) == nullptr)
            return nullptr;
        if (plan_.opcode != Opcode::record) return nullptr;
        FieldPlan &field = plan_.fields[plan_.fields.size++];
        field = {.offset = part.virtual_base != nullptr ? 0 : part.offset,
                 .plan = field_plan,
                 .name = name,
                 .name_size = static_cast<uint32_t>(__builtin_strlen(name)),
                 .flags = part.flags,
                 .is_uneven = part.is_uneven,
                 .union_case = part.union_case,
                 .qualifier = part.base_name,
                 .holder_offset = top_->offset,
                 .holder_id = top_->type.id,
                 .member_index = index,
                 .owner_id = top_->owner_id,
                 .base_depth = part.base_depth};
        // Two copies of one base are told apart by the direct bases that hold them.
        for (const Subobject *outer = top_; part.base_depth > 1 && outer->base_depth != 0; outer = outer->parent)
            if (outer->base_depth == 1 && is_repeated_base(*top_, field)) field.qualifier = outer->base_name;
        return &field;
    }

    [[nodiscard]] bool is_repeated_base(const Subobject &holder, const FieldPlan &field) const {
        if ((alvis_type_flags(plan_.type) & ALVIS_TYPE_DISTINCT_NAMES) != 0) return false;
        for (const FieldPlan *other = plan_.fields.begin(); other != &field; other++)
            if (other->holder_id == holder.type.id && other->member_index == field.member_index) return true;
        return false;
    }

    // Its address depends on the object's vtable, so it is a wrapper around the whole object.
    const TypePlan *wrap_virtual_member(const Subobject &part, const TypePlan *member_plan) {
        if (member_plan == nullptr) return nullptr;
        static constexpr MemberContext unshared{};
        auto *wrapper = const_cast<TypePlan *>(compiler_.request_plan(member_plan->key, &unshared));
        if (wrapper == nullptr) return nullptr;
        wrapper->element_plan = member_plan;
        wrapper->virtual_base = part.virtual_base;
        wrapper->layout.data_offset = part.offset;
        return wrapper;
    }

    // Of the fields with one name, only the one in the most derived class goes without its base's name.
    void qualify_hidden_fields() {
        for (FieldPlan &field : plan_.fields) {
            bool is_hidden = false;
            for (const FieldPlan &other : plan_.fields)
                is_hidden |= &other != &field && other.base_depth <= field.base_depth &&
                             other.name_size == field.name_size && __builtin_strcmp(other.name, field.name) == 0;
            if (!is_hidden) field.qualifier = nullptr;
        }
    }

    PlanCompiler &compiler_;
    TypePlan &plan_;
    Subobject *top_ = nullptr;
    const Subobject *last_virtual_ = nullptr;
    size_t field_capacity_ = 0;
    size_t steps_left_;
};

} // namespace

void compile_record(PlanCompiler &compiler, TypePlan &plan) { RecordCompiler(compiler, plan).run(); }

} // namespace alvis::runtime
