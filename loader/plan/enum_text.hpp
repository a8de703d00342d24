#pragma once

#include "loader/plan/type_plan.hpp"
#include "loader/support/output_buffer.hpp"

namespace alvis::runtime {

// The bits of a flags enum that its single-bit enumerators name.
UInt128 get_flag_bits(const TypePlan &plan);
// Writes `READ`, or `READ | WRITE`. False, with nothing written, if the value has no name.
bool write_enumerators(OutputBuffer &out, const TypePlan &plan, UInt128 bits, const char *quote = "");

} // namespace alvis::runtime
