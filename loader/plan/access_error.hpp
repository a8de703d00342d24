// Reports why a value cannot be read or followed.
#pragma once

#include "loader/plan/type_plan.hpp"
#include "loader/support/error.hpp"

namespace alvis::runtime {

alvis_status get_status(AccessError access_error);

// Sets the message, to which the caller adds the path. If an annotation would help, it also lists every member that
// `root` reaches and that needs one, as lines to paste. `subject` is the plan that was refused.
alvis_status report_access_error(alvis_error *error, AccessError access_error, const TypePlan &subject,
                                 const TypePlan &root, const alvis_allocator &allocator);

// missing_annotations.cpp
void append_missing_annotations(alvis_error *error, const TypePlan &root, const alvis_allocator &allocator);

} // namespace alvis::runtime
