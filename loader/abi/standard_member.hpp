// Finds the internal members of libstdc++ and libc++ by name. Every offset comes from the data, so a layout that is not
// known here is simply not recognised. Of each pair of names, libstdc++'s is first.
#pragma once

#include <initializer_list>

#include "loader/plan/plan_compiler.hpp"

namespace alvis::runtime {

struct StandardMember {
    alvis_type type{};
    uint64_t bit_offset = 0; // from the outermost object
    uint64_t bit_size = 0;

    explicit operator bool() const { return type.data != nullptr; }
    // The first of these paths that exists. libc++'s compressed pair stands for its first element.
    [[nodiscard]] StandardMember find(std::initializer_list<const char *> paths) const;
    [[nodiscard]] StandardMember get_base(uint32_t index) const;
    [[nodiscard]] size_t get_offset() const { return static_cast<size_t>(bit_offset / 8); }
    [[nodiscard]] bool is_pointer() const { return alvis_type_kind(alvis_type_resolve(type)) == ALVIS_KIND_POINTER; }
    [[nodiscard]] bool is_word() const { return *this && alvis_type_size(type) == sizeof(size_t) && bit_size == 0; }
    [[nodiscard]] alvis_type get_pointee() const { return alvis_type_target(alvis_type_resolve(type)); }
    [[nodiscard]] bool describe(Operand &operand) const {
        operand.offset = get_offset();
        return describe_number(type, bit_offset, bit_size, operand.layout);
    }
};

// A template argument that is a type. g++ may omit a class's arguments, and keep those of its first base.
alvis_type get_type_argument(alvis_type type, uint32_t index);
// The number after the last `prefix` in a type's name, or UINT64_MAX. A name has its arguments even when the data does
// not.
uint64_t parse_name_argument(alvis_type type, const char *prefix);

// Each returns false if it does not know the layout.
using LayoutResolver = bool(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object);
// standard_sequences.cpp
LayoutResolver resolve_string_layout, resolve_string_view_layout, resolve_span_layout, resolve_vector_layout,
    resolve_array_layout, resolve_deque_layout, resolve_bitset_layout;
// standard_nodes.cpp
LayoutResolver resolve_list_layout, resolve_forward_list_layout, resolve_tree_layout, resolve_hash_table_layout;
// standard_wrappers.cpp
LayoutResolver resolve_optional_layout, resolve_variant_layout, resolve_expected_layout, resolve_pair_layout,
    resolve_tuple_layout, resolve_complex_layout, resolve_error_code_layout, resolve_duration_layout,
    resolve_time_point_layout, resolve_atomic_layout, resolve_path_layout, resolve_adaptor_layout,
    resolve_pointer_layout;

} // namespace alvis::runtime
