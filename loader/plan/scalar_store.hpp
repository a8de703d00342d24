// Stores numbers and counts as their plans describe them. A failure changes nothing.
#pragma once

#include "loader/plan/type_plan.hpp"

namespace alvis::runtime {

alvis_status store_scalar(const TypePlan &plan, void *address, const Integer &number);
alvis_status store_scalar(const TypePlan &plan, void *address, const Float &number);
// A number in C's or JSON's spelling, `true`, `false`, or enumerators. A fraction for an integer is ALVIS_WRONG_KIND.
alvis_status store_parsed_scalar(const TypePlan &plan, void *address, Text text);

// The index of the enumerator, or the number of enumerators.
size_t find_enumerator(const TypePlan &plan, Text name);

// The member through which a count can be set: the count itself, or `end` in `end - begin`. Null for other expressions.
const Operand *get_count_operand(const TypePlan &plan);
inline bool has_end_pointer(const TypePlan &plan) {
    return plan.count_expression.size > 1 && get_count_operand(plan) != nullptr;
}
// The plan must have a count operand.
alvis_status store_count(const TypePlan &plan, Byte *object, size_t count);

} // namespace alvis::runtime
