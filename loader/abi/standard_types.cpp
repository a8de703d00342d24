// The standard types that Alvis knows. Any other is refused, unless it has type operations or no state.
#define ALVIS_C_NAMES_
#include "loader/abi/itanium.hpp"
#include "loader/abi/standard_member.hpp"

namespace alvis::runtime {
namespace {

enum class Reach : uint8_t {
    bytes,   // any bytes are a value of it
    state,   // a discriminant says which bytes are its value
    pointers // its value is elsewhere in the process
};

struct StandardType {
    char stem[24];
    Reach reach;
    LayoutResolver *resolve_layout; // null if it is no part of a value
};

constexpr StandardType standard_types[] = {
    {"basic_string", Reach::pointers, resolve_string_layout},
    {"vector", Reach::pointers, resolve_vector_layout},
    {"optional", Reach::state, resolve_optional_layout},
    {"basic_string_view", Reach::pointers, resolve_string_view_layout},
    {"span", Reach::pointers, resolve_span_layout},
    {"array", Reach::bytes, resolve_array_layout},
    {"deque", Reach::pointers, resolve_deque_layout},
    {"bitset", Reach::bytes, resolve_bitset_layout},
    {"list", Reach::pointers, resolve_list_layout},
    {"forward_list", Reach::pointers, resolve_forward_list_layout},
    {"set", Reach::pointers, resolve_tree_layout},
    {"multiset", Reach::pointers, resolve_tree_layout},
    {"map", Reach::pointers, resolve_tree_layout},
    {"multimap", Reach::pointers, resolve_tree_layout},
    {"unordered_set", Reach::pointers, resolve_hash_table_layout},
    {"unordered_multiset", Reach::pointers, resolve_hash_table_layout},
    {"unordered_map", Reach::pointers, resolve_hash_table_layout},
    {"unordered_multimap", Reach::pointers, resolve_hash_table_layout},
    {"stack", Reach::pointers, resolve_adaptor_layout},
    {"queue", Reach::pointers, resolve_adaptor_layout},
    {"priority_queue", Reach::pointers, resolve_adaptor_layout},
    {"variant", Reach::state, resolve_variant_layout},
    {"expected", Reach::state, resolve_expected_layout},
    {"pair", Reach::bytes, resolve_pair_layout},
    {"tuple", Reach::bytes, resolve_tuple_layout},
    {"complex", Reach::bytes, resolve_complex_layout},
    {"error_code", Reach::bytes, resolve_error_code_layout},
    {"error_condition", Reach::bytes, resolve_error_code_layout},
    {"duration", Reach::bytes, resolve_duration_layout},
    {"time_point", Reach::bytes, resolve_time_point_layout},
    {"atomic", Reach::bytes, resolve_atomic_layout},
    {"path", Reach::pointers, resolve_path_layout},
    {"unique_ptr", Reach::pointers, resolve_pointer_layout},
    {"shared_ptr", Reach::pointers, resolve_pointer_layout},
    {"weak_ptr", Reach::pointers, resolve_pointer_layout},
    {"reference_wrapper", Reach::pointers, resolve_pointer_layout},
    {"mutex"},
    {"recursive_mutex"},
    {"timed_mutex"},
    {"recursive_timed_mutex"},
    {"shared_mutex"},
    {"shared_timed_mutex"},
    {"condition_variable"},
    {"condition_variable_any"},
    {"once_flag"},
    {"function"},
    {"move_only_function"},
    {"copyable_function"},
    {"enable_shared_from_this"},
};

// Such as std::monostate, std::less or std::allocator.
bool is_stateless(alvis_type type, unsigned depth = 0) {
    constexpr unsigned max_depth = 8;
    if (alvis_type_size(type) != 1 || alvis_member_count(type) != 0 || depth == max_depth) return false;
    for (uint32_t index = 0; index < alvis_base_count(type); index++)
        if (!is_stateless(StandardMember{type}.get_base(index).type, depth + 1)) return false;
    return true;
}

const StandardType *find_standard_type(alvis_type type) {
    for (const StandardType &known : standard_types)
        if (is_instance_of(type, known.stem)) return &known;
    return nullptr;
}

} // namespace

void compile_standard_type(PlanCompiler &compiler, TypePlan &plan) {
    const AccessError error = plan.error;
    const StandardType *known = find_standard_type(plan.type);
    plan.error = AccessError::none;
    if (known != nullptr && known->resolve_layout == nullptr) {
        plan.opcode = Opcode::ignored;
        plan.declares_copy = true;
        return;
    }
    if (known != nullptr && known->reach != Reach::bytes && plan.has_context(context::uncertain))
        return mark_unsupported(plan, AccessError::unknown_union_member);
    if (known != nullptr && known->reach == Reach::pointers && plan.has_context(context::foreign))
        return mark_unsupported(plan, AccessError::foreign_pointer);
    if (known != nullptr && known->resolve_layout(compiler, plan, {plan.type})) return;

    mark_unsupported(plan, error);
    plan.layout = {};
    plan.style = Style::plain;
    plan.length = Length::fixed;
    if (!compiler.compile_from_ops(plan) && is_stateless(plan.type)) {
        plan.opcode = Opcode::record;
        plan.error = AccessError::none;
    }
}

} // namespace alvis::runtime

#ifdef __ELF__
// value.h sends C++ callers here, which links this directory into their programs.
extern "C" ALVIS_API alvis_value alvis_value_of_in_cxx(alvis_type type, const volatile void *address) {
    __asm__("" : : "r"(alvis::runtime::find_dynamic_type), "r"(alvis::runtime::compile_standard_type));
    return alvis_value_of(type, address);
}
extern "C" ALVIS_API alvis_value alvis_value_view_in_cxx(alvis_type type, const void *bytes, size_t size) {
    return alvis_value_view(type, bytes, size);
}
extern "C" ALVIS_API alvis_value alvis_symbol_value_in_cxx(const alvis_db *db, alvis_symbol variable) {
    return alvis_symbol_value(db, variable);
}
#endif
