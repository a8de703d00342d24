// Converts and stores numbers, with range checks. A failure changes nothing.
#pragma once

#include <alvis/alvis.h>

#include "loader/support/number.hpp"

namespace alvis::runtime {

// Rounds to the nearest. False if `number` is too large for the format.
bool pack_float(Float number, FloatFormat format, UInt128 &bits);
// False if `number` has a fraction, or more than 128 bits.
bool convert_to_integer(const Float &number, Integer &integer);
inline Float convert_to_float(const Integer &number) { return {number.magnitude, 0, number.is_negative}; }

// For a native layout.
[[gnu::always_inline]] inline void write_native_bits(const NumberLayout &layout, void *address, uint64_t bits) {
    if (layout.size == 4) return store(address, static_cast<uint32_t>(bits));
    if (layout.size == 8) return store(address, bits);
    layout.size == 1 ? store(address, static_cast<uint8_t>(bits)) : store(address, static_cast<uint16_t>(bits));
}

// With no range check.
alvis_status write_bits(const NumberLayout &layout, void *address, UInt128 bits);
alvis_status store_number(const NumberLayout &layout, void *address, const Integer &number);
alvis_status store_number(const NumberLayout &layout, void *address, const Float &number);

} // namespace alvis::runtime
