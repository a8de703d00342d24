// std::chrono's time points and durations as ISO 8601 text.
#pragma once

#include "loader/plan/type_plan.hpp"
#include "loader/support/output_buffer.hpp"

namespace alvis::runtime::json {

// Whether its ticks are an integer, and each is whole seconds or a decimal fraction of a second.
bool has_iso8601_form(const TypePlan &plan);
// In quotes and in UTC. False, with nothing written, if it has no such form or its year is not from 0 to 9999.
bool write_time_point(OutputBuffer &out, const TypePlan &plan, const Byte *ticks);
// A time point needs a time zone, unless it is only a date. ALVIS_OUT_OF_RANGE if it is no whole number of ticks.
alvis_status parse_time_point(Text text, const TypePlan &plan, Integer &ticks);
// Weeks, days, hours, minutes and seconds: "PT1H30M". Months and years have no fixed length.
alvis_status parse_duration(Text text, const TypePlan &plan, Integer &ticks);

} // namespace alvis::runtime::json
