// Constructs, copies, moves and destroys objects: by their type operations, or else member by member from the layout. A
// plan's properties say which of these it lacks. They recurse as deeply as the type's own copy constructor would.
#pragma once

#include "loader/plan/value_cursor.hpp"
#include "loader/support/error.hpp"

namespace alvis::runtime {

// Each returns false, with nothing constructed, if memory ran out or a constructor threw.
bool construct_object(const TypePlan &plan, Byte *target);
bool copy_object(const TypePlan &plan, Byte *target, const Byte *source);
bool move_object(const TypePlan &plan, Byte *target, Byte *source);
void destroy_object(const TypePlan &plan, Byte *object);

// Whether a new object gets its members' default initialisers. Without that, its members are zero or empty.
inline bool has_constructor(const TypePlan &plan) { return plan.type_ops->construct != nullptr; }

// The alignment of new storage for it, which is never less than the type's.
size_t get_alignment(const TypePlan &plan);

// Names the part of `plan` that has `missing_property`, and the line that would give it type operations.
alvis_status report_missing_ops(alvis_error *error, const char *verb, const TypePlan &plan, unsigned missing_property);

// The rest is for containers: by their type operations, or for a plain std::vector from the layout.

inline bool can_clear(const TypePlan &plan) {
    return plan.type_ops->clear != nullptr ||
           ((plan.is_plain_vector || (plan.opcode == Opcode::optional && plan.storage == Storage::in_place)) &&
            !plan.has(property::lacks_destructor));
}
void clear_container(const TypePlan &plan, Byte *object);

inline bool can_append_from_layout(const TypePlan &plan) {
    return plan.is_plain_vector && can_clear(plan) &&
           !plan.element_plan->has(property::lacks_constructor | property::lacks_move);
}
bool reserve_from_layout(const TypePlan &plan, Byte *vector, size_t capacity);
// The first of `count` new elements, or null. With `source`, they are copies of those numbers.
Byte *append_from_layout(const TypePlan &plan, Byte *vector, size_t count, const void *source);

// For an optional, a variant or a smart pointer.
bool can_emplace(const TypePlan &plan);
// An optional must be empty. Returns the new value, or null.
Byte *emplace_alternative(const TypePlan &plan, Byte *object, size_t index);

} // namespace alvis::runtime
