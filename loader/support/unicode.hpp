// Converts between UTF-8 and the UTF-16 or UTF-32 of wide strings.
#pragma once

#include "loader/support/bytes.hpp"

namespace alvis::runtime {

constexpr bool is_surrogate(uint32_t unit) { return (unit & ~0x7ffU) == 0xd800; }
constexpr bool is_code_point(uint32_t value) { return value <= 0x10ffff && !is_surrogate(value); }
constexpr uint32_t join_surrogates(uint32_t high, uint32_t low) {
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

// Moves `units` past one character of a wide string. A unit that is not valid is returned as it is.
inline uint32_t take_code_point(const Byte *&units, const Byte *end, size_t unit_size) {
    const uint32_t first = unit_size == 2 ? load<uint16_t>(units) : load<uint32_t>(units);
    units += unit_size;
    if (unit_size != 2 || (first & 0xfc00) != 0xd800 || units == end || (load<uint16_t>(units) & 0xfc00) != 0xdc00)
        return first;
    units += unit_size;
    return join_surrogates(first, load<uint16_t>(units - unit_size));
}

// Writes at most four bytes, and returns their end.
inline char *encode_utf8(char *position, uint32_t code_point) {
    const unsigned tail_size =
        (code_point >= 0x80 ? 1U : 0U) + (code_point >= 0x800 ? 1U : 0U) + (code_point >= 0x10000 ? 1U : 0U);
    *position++ = static_cast<char>((tail_size != 0 ? 0xff80U >> tail_size : 0) | code_point >> (6 * tail_size));
    for (unsigned index = tail_size; index-- != 0;)
        *position++ = static_cast<char>(0x80 | (code_point >> (6 * index) & 0x3f));
    return position;
}

// `text` must be valid UTF-8, and `units` must hold as many units as it has bytes. Returns the number of units.
inline size_t widen_utf8(Text text, Byte *units, size_t unit_size) {
    size_t count = 0;
    const auto append = [&](uint32_t unit) {
        Byte *target = units + (count++ * unit_size);
        unit_size == 2 ? store(target, static_cast<uint16_t>(unit)) : store(target, unit);
    };
    while (!text.empty()) {
        uint32_t code_point = static_cast<Byte>(*text.begin++);
        const auto length = static_cast<unsigned>(__builtin_clz(~(code_point << 24)));
        code_point &= 0x7fU >> length;
        for (unsigned index = 1; index < length; index++)
            code_point = code_point << 6 | (static_cast<Byte>(*text.begin++) & 0x3fU);
        if (unit_size == 2 && code_point >= 0x10000) {
            append(0xd800 | (code_point - 0x10000) >> 10);
            code_point = 0xdc00 | (code_point & 0x3ff);
        }
        append(code_point);
    }
    return count;
}

} // namespace alvis::runtime
