// The first step of every deep operation.
#pragma once

#include "loader/plan/access_error.hpp"
#include "loader/plan/value_cursor.hpp"
#include "loader/support/allocator.hpp"

namespace alvis::runtime {

// Finds the value's plan, and with `resolves_dynamic_type` its most derived object.
[[gnu::always_inline]] inline alvis_status open_root(const alvis_value &value, ValueCursor &root, alvis_error *error,
                                                     bool resolves_dynamic_type = true) {
    if (value.type.data == nullptr) return report_error(error, alvis_type_status(value.type));
    root = {get_plan(value), static_cast<Byte *>(value.address)};
    if (root.plan == nullptr) return report_error(error, ALVIS_NO_MEMORY);
    if (!root.plan->is_polymorphic || (value.flags & ALVIS_VALUE_INDIRECT) == 0 || !resolves_dynamic_type)
        return ALVIS_OK;
    const AccessError access_error = resolve_dynamic_type(root);
    return access_error == AccessError::none
               ? ALVIS_OK
               : report_access_error(error, access_error, *root.plan, *root.plan, get_allocator(nullptr));
}

// For operations on the object's bytes.
inline alvis_status open_whole_object(const alvis_value &value, ValueCursor &root, alvis_error *error) {
    if (const alvis_status status = open_root(value, root, error)) return status;
    if ((value.bit_size | value.bit_offset) != 0) return report_error(error, ALVIS_NO_ADDRESS);
    // A flexible array in a view may claim more than the buffer holds.
    if (value.end_ != nullptr && root.plan->has(property::has_flexible_array))
        return report_error(error, ALVIS_UNSAFE, {"a view that has a flexible array can be neither copied nor freed"});
    return ALVIS_OK;
}

} // namespace alvis::runtime
