// The standard types that hold one value or a few: optional, variant, tuple, the chrono types and the smart pointers.
#include "loader/abi/standard_member.hpp"

namespace alvis::runtime {
namespace {

bool set_wrapped(PlanCompiler &compiler, TypePlan &plan, const StandardMember &held) {
    plan.opcode = Opcode::wrapper;
    plan.layout.data_offset = held.get_offset();
    return held && compiler.set_element(plan, held.type) &&
           held.get_offset() + plan.stride <= max(plan.size, plan.stride);
}

bool set_fields(PlanCompiler &compiler, TypePlan &plan, Style style, std::initializer_list<StandardMember> members) {
    plan.opcode = style == Style::expected ? Opcode::variant : Opcode::record;
    plan.style = style;
    plan.fields.data = compiler.allocate<FieldPlan>(members.size());
    for (const StandardMember &member : members) {
        if (!member || plan.fields.data == nullptr || member.get_offset() + alvis_type_size(member.type) > plan.size)
            return false;
        compiler.add_field(plan, "", member.type, member.get_offset());
    }
    return true;
}

void set_name(FieldPlan &field, const char *name) {
    field.name = name;
    field.name_size = static_cast<uint32_t>(__builtin_strlen(name));
}

// Both libraries keep an element in a base that has its index as the first template argument. libstdc++ chains the
// bases.
StandardMember find_tuple_element(StandardMember tuple, uint64_t element_index) {
    for (unsigned depth = 0; tuple && depth < loader::max_depth; depth++) {
        StandardMember rest;
        for (uint32_t index = 0; const StandardMember base = tuple.get_base(index); index++) {
            if (!is_instance_of(base.type, "_Head_base") && !is_instance_of(base.type, "__tuple_leaf")) {
                rest = base;
                continue;
            }
            alvis_argument position;
            if (alvis_argument_at(base.type, 0, &position) != ALVIS_OK ||
                static_cast<uint64_t>(position.value) != element_index)
                continue;
            return alvis_member_count(base.type) != 0 ? base.find({"_M_head_impl", "__value_"}) : base.get_base(0);
        }
        tuple = rest;
    }
    return {};
}

// By the members, since g++ may leave a pack out of the template arguments.
StandardMember find_variant_alternative(const StandardMember &storage) {
    const StandardMember first = storage.find({"_M_first"});
    return first ? StandardMember{get_type_argument(first.type, 0), first.bit_offset}
                 : storage.find({"__head.__value"});
}

bool set_period(TypePlan &plan, alvis_type duration) {
    const char *ratio = __builtin_strstr(alvis_type_name(duration), "ratio<");
    plan.period_numerator = parse_name_argument(duration, "ratio<");
    plan.period_denominator = parse_name_argument(duration, ", ");
    return ratio != nullptr && plan.period_numerator - 1 < INT64_MAX && plan.period_denominator - 1 < INT64_MAX;
}

} // namespace

bool resolve_optional_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember flag = object.find({"_M_payload._M_engaged", "__engaged_"});
    if (!set_wrapped(compiler, plan, object.find({"_M_payload._M_payload._M_value", "__val_"}))) return false;
    plan.opcode = Opcode::optional;
    return flag.describe(plan.layout.discriminant) && flag.get_offset() < plan.size;
}

bool resolve_variant_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember first = object.find({"_M_u", "__impl_.__data"});
    const auto get_rest = [](const StandardMember &storage) { return storage.find({"_M_rest", "__tail"}); };
    size_t count = 0;
    for (StandardMember rest = first; count < loader::max_depth * 4 && find_variant_alternative(rest);
         rest = get_rest(rest))
        count++;
    plan.opcode = Opcode::variant;
    plan.fields.data = compiler.allocate<FieldPlan>(count);
    for (StandardMember rest = first; plan.fields.data != nullptr && plan.fields.size < count; rest = get_rest(rest)) {
        const StandardMember alternative = find_variant_alternative(rest);
        if (alternative.get_offset() + alvis_type_size(alternative.type) > plan.size) return false;
        // libc++ declares it through a typedef of its own, which a diff would show.
        const bool is_internal = Text::of("__value_type").equals(alvis_type_name(alternative.type)) &&
                                 alvis_type_kind(alternative.type) == ALVIS_KIND_TYPEDEF;
        compiler.add_field(plan, "", is_internal ? alvis_type_target(alternative.type) : alternative.type,
                           alternative.get_offset());
    }
    const StandardMember index = object.find({"_M_index", "__impl_.__index"});
    return count != 0 && index.describe(plan.layout.discriminant) &&
           index.get_offset() + alvis_type_size(index.type) <= plan.size;
}

bool resolve_expected_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember error = object.find({"_M_unex", "__repr_.__v.__union_.__v.__unex_"});
    const StandardMember value =
        object.find({"_M_val", "_M_void", "__repr_.__v.__union_.__v.__val_", "__repr_.__v.__union_.__v.__empty_"});
    const StandardMember flag = object.find({"_M_has_value", "__repr_.__v.__has_val_"});
    if (!set_fields(compiler, plan, Style::expected, {value, error})) return false;
    set_name(plan.fields[0], "value");
    set_name(plan.fields[1], "error");
    return flag.describe(plan.layout.discriminant) && flag.get_offset() < plan.size;
}

bool resolve_pair_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    if (!set_fields(compiler, plan, Style::tuple, {object.find({"first"}), object.find({"second"})})) return false;
    set_name(plan.fields[0], "first");
    set_name(plan.fields[1], "second");
    return true;
}

bool resolve_tuple_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember base = object.find({"__base_"});
    const StandardMember tuple = base ? base : object;
    size_t count = 0;
    while (count < loader::max_depth && find_tuple_element(tuple, count)) count++;
    plan.opcode = Opcode::record;
    plan.style = Style::tuple;
    plan.fields.data = compiler.allocate<FieldPlan>(count);
    while (plan.fields.data != nullptr && plan.fields.size < count) {
        const StandardMember element = find_tuple_element(tuple, plan.fields.size);
        if (element.get_offset() + alvis_type_size(element.type) > plan.size + 1) return false;
        compiler.add_field(plan, "", element.type, element.get_offset());
    }
    return count != 0 || __builtin_strcmp(alvis_type_name(plan.type), "tuple<>") == 0;
}

bool resolve_complex_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    if (const StandardMember value = object.find({"_M_value"})) return set_wrapped(compiler, plan, value);
    return set_fields(compiler, plan, Style::complex,
                      {object.find({"_M_real", "__re_"}), object.find({"_M_imag", "__im_"})});
}

// Categories are singletons, so their addresses identify them.
bool resolve_error_code_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember category = object.find({"_M_cat", "__cat_"});
    if (!set_fields(compiler, plan, Style::error_code, {object.find({"_M_value", "__val_"}), category})) return false;
    plan.fields[1].plan =
        compiler.request_child(plan, category.type, 1, (plan.key.context & context::foreign) | context::borrowed);
    set_name(plan.fields[0], "value");
    set_name(plan.fields[1], "category");
    return true;
}

bool resolve_duration_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    plan.style = Style::duration;
    return set_wrapped(compiler, plan, object.find({"__r", "__rep_"})) && set_period(plan, plan.type);
}

bool resolve_time_point_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember duration = object.find({"__d", "__d_"});
    const char *name = alvis_type_name(plan.type);
    if (__builtin_strstr(name, "::system_clock,") != nullptr) plan.style = Style::system_time;
    if (__builtin_strstr(name, "file_clock,") != nullptr || __builtin_strstr(name, "_FilesystemClock,") != nullptr)
        plan.style = Style::library_time;
    return set_wrapped(compiler, plan, duration.find({"__r", "__rep_"})) &&
           set_period(plan, alvis_type_resolve(duration.type));
}

bool resolve_atomic_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember held = object.find({"_M_i", "_M_base._M_i", "_M_fp", "_M_b._M_p", "__a_.__a_value"});
    NumberLayout number;
    if (!describe_number(held.type, 0, 0, number) || number.size != plan.size) return false;
    plan.opcode = Opcode::wrapper;
    plan.element_plan = compiler.request_child(plan, held.type, 0, plan.key.context | context::is_volatile);
    return true;
}

bool resolve_path_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    // libstdc++ keeps the components too, so only the path's own operations may change it.
    plan.declares_copy = true;
    plan.has_const_elements = true;
    return plan.type_ops->kind == ALVIS_OPS_OBJECT &&
           set_wrapped(compiler, plan, object.find({"_M_pathname", "__pn_"}));
}

bool resolve_adaptor_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember container = object.find({"c"});
    if (!is_instance_of(plan.type, "priority_queue")) return set_wrapped(compiler, plan, container);
    // The order of a heap is the library's own, so it is read as a multiset.
    const alvis_type outer = plan.type;
    plan.type = alvis_type_resolve(container.type);
    const bool is_known =
        container &&
        (is_instance_of(plan.type, "deque") ? resolve_deque_layout : resolve_vector_layout)(compiler, plan, container);
    plan.type = outer;
    plan.is_plain_vector = false;
    plan.has_const_elements = plan.is_unordered = plan.has_duplicate_keys = true;
    return is_known;
}

bool resolve_pointer_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember pair = object.find({"_M_t._M_t"});
    const StandardMember pointer =
        pair ? find_tuple_element(pair, 0) : object.find({"_M_ptr", "__ptr_", "_M_data", "__f_"});
    if (!pointer.is_pointer()) return false;
    plan.opcode = Opcode::pointer;
    plan.storage = Storage::smart_pointer;
    plan.layout.data_offset = pointer.get_offset();
    plan.target_type = pointer.get_pointee();
    plan.ownership = Ownership::borrowed;
    if (is_instance_of(plan.type, "reference_wrapper")) plan.style = Style::view;
    if (is_instance_of(plan.type, "unique_ptr")) plan.ownership = Ownership::unique;
    if (is_instance_of(plan.type, "shared_ptr")) plan.ownership = Ownership::shared;
    if (plan.has_context(context::borrowed)) plan.ownership = Ownership::borrowed;

    // A deleter such as `free` suggests an array, unless the target is a class.
    const alvis_type deleter = alvis_type_resolve(get_type_argument(plan.type, 1));
    const bool is_class = loader::is_record(alvis_type_kind(alvis_type_resolve(plan.target_type)));
    const bool may_be_array =
        __builtin_strstr(alvis_type_name(plan.type), "[]") != nullptr &&
        !is_same_type(alvis_type_resolve(get_type_argument(plan.type, 0)), alvis_type_resolve(plan.target_type));
    if (may_be_array || alvis_type_kind(alvis_type_resolve(get_type_argument(plan.type, 0))) == ALVIS_KIND_ARRAY ||
        (plan.ownership == Ownership::unique && !is_class && !is_instance_of(deleter, "default_delete") &&
         alvis_type_size(plan.target_type) != 0))
        plan.error = AccessError::unknown_length;
    else if (get_object_size(plan.target_type) == 0)
        plan.error = AccessError::incomplete_type;
    else if (plan.ownership != Ownership::borrowed)
        compiler.set_element(plan, plan.target_type);
    plan.stride = get_object_size(plan.target_type);
    return true;
}

} // namespace alvis::runtime
