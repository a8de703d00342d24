// One level of a traversal's explicit stack, and the path that such a stack spells.
#pragma once

#include "loader/plan/value_cursor.hpp"
#include "loader/support/error.hpp"

namespace alvis::runtime {

// For a record, `cursor.index` is the index of the next field.
struct TraversalFrame {
    const TypePlan *plan;
    Byte *address;
    ElementCursor cursor;
};

// Adds the step to the part that the frame is visiting.
void prepend_step(PathText &path, const TraversalFrame &frame);

inline bool is_in_redacted_field(const TraversalFrame &frame) {
    return frame.plan->opcode == Opcode::record && frame.cursor.index != 0 &&
           (frame.plan->fields[frame.cursor.index - 1].flags & ALVIS_VALUE_REDACTED) != 0;
}

// `end` must not be past the first frame that is in a redacted field, since a path into a secret tells of the secret.
template <class Frame>
PathText make_path(const Frame *begin, const Frame *end) {
    PathText path;
    while (end != begin && !path.is_full()) prepend_step(path, *--end);
    return path;
}

// Puts the path in front of an error's message, and returns `status`.
template <class Frame>
[[gnu::cold, gnu::noinline]] alvis_status add_error_path(alvis_error *error, alvis_status status, const Frame *begin,
                                                         const Frame *end) {
    const Frame *last = begin;
    while (last != end && !is_in_redacted_field(*last++)) continue;
    if (error != nullptr) locate_error(error, make_path(begin, last));
    return status;
}

} // namespace alvis::runtime
