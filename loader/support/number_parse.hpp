// Numbers from text, in C's or JSON's spelling. No locale applies.
#pragma once

#include "loader/support/number_store.hpp"

namespace alvis::runtime {

Text trim_whitespace(Text text);
bool equals_ignoring_case(Text text, const char *lower_case);

// Each returns ALVIS_BAD_TEXT if `text` is no number, and parse_integer ALVIS_WRONG_KIND if it has a fraction.
alvis_status parse_integer(Text text, Integer &number);
// The result is exact, or has a sticky last bit, so that pack_float rounds it correctly.
alvis_status parse_float(Text text, Float &number);
// For an integer of more than 128 bits, in decimal.
alvis_status parse_big_integer(Text text, const NumberLayout &layout, Span<Byte> bytes, size_t value_bits);

} // namespace alvis::runtime
