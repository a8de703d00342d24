// A record's fields as runs, for the operations that need no names: neighbouring integers are one run of bytes, and a
// nested record of such leaves is spliced in.
#pragma once

#include "loader/plan/type_plan.hpp"

namespace alvis::runtime {

struct Run {
    enum class Kind : uint8_t { bytes, float32, float64, string, field };

    Kind kind;            // `field` if the field must be visited; the table ends with one
    uint32_t field_index; // the first field that it covers, or the number of fields
    size_t offset;
    size_t size;
    const TypePlan *plan;
};

const Run *build_run_table(const TypePlan &record, unsigned depth = 0);

// Null if memory ran out.
[[gnu::always_inline]] inline const Run *get_run_table(const TypePlan &record) {
    const Run *runs = record.get_table<Run>(TableSlot::runs);
    return runs != nullptr ? runs : build_run_table(record);
}

// The first run after those of the field at which `run` starts.
inline const Run *skip_field_runs(const Run *run) {
    const uint32_t field_index = run->field_index;
    while (run->field_index == field_index) run++;
    return run;
}

} // namespace alvis::runtime
