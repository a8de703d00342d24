// Sorts the entries of an unordered container, so that the output does not depend on the library or on the history.
#pragma once

#include "loader/plan/value_cursor.hpp"
#include "loader/support/small_vector.hpp"

namespace alvis::runtime {

struct SortedEntry {
    uint64_t rank;
    Byte *key;
    Byte *element;
};
using SortedEntries = SmallVector<SortedEntry, 16>;

// Appends them to `entries`: numbers and strings in their natural order, and other keys by their hashes.
alvis_status append_sorted_entries(const TypePlan &plan, const Byte *object, ElementCursor &cursor,
                                   SortedEntries &entries, const alvis_allocator &allocator, const TypePlan &root_plan,
                                   alvis_error *error);

} // namespace alvis::runtime
