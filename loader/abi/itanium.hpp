#pragma once

#include "loader/plan/value_cursor.hpp"

namespace alvis::runtime {

// The implementation of resolve_dynamic_type. On ELF, a static C program goes without it.
AccessError find_dynamic_type(ValueCursor &cursor, bool may_lock);

// Whether `base` is `derived` or one of its bases.
bool is_derived_from(alvis_type derived, alvis_type base, unsigned depth = 0);
// The subobject of that type in a constructed object. Null unless there is exactly one.
Byte *locate_base(alvis_type derived, Byte *object, alvis_type base, unsigned depth = 0);

} // namespace alvis::runtime
