// Numbers as text. No locale applies.
#pragma once

#include "loader/support/number.hpp"
#include "loader/support/output_buffer.hpp"

namespace alvis::runtime {

// The bytes that the format_ functions may write, which is more than they keep.
constexpr size_t max_number_size = 64;
// Of an integer that is wider than 128 bits.
constexpr size_t max_big_integer_size = 512;

// Eight digits as values, the first in the low byte. Each step divides every lane at once, and so doubles the lanes.
[[gnu::always_inline]] inline uint64_t split_eight_digits(uint32_t number) {
    const uint64_t fours = number / 10000 | uint64_t{number % 10000} << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x7f'0000'007f;
    const uint64_t twos = hundreds | (fours - (hundreds * 100)) << 16;
    const uint64_t tens = twos * 103 >> 10 & 0x000f'000f'000f'000f;
    return tens | (twos - (tens * 10)) << 8;
}

[[gnu::always_inline]] inline void store_eight_digits(char *position, uint64_t digits) {
    digits |= 0x3030'3030'3030'3030;
    store(position, host_is_big_endian ? __builtin_bswap64(digits) : digits);
}

// Each format_ function returns the end of its text.
char *format_long_unsigned(char *position, uint64_t number);

[[gnu::always_inline]] inline char *format_unsigned(char *position, uint64_t number) {
    if (number < 100) {
        // The second store overwrites the first if there is one digit.
        const uint64_t tens = number * 103 >> 10;
        *position = static_cast<char>('0' + tens);
        position += tens != 0 ? 1 : 0;
        *position = static_cast<char>('0' + number - (tens * 10));
        return position + 1;
    }
    if (number >= 100'000'000) return format_long_unsigned(position, number);
    const uint64_t digits = split_eight_digits(static_cast<uint32_t>(number));
    const unsigned zero_bits = static_cast<unsigned>(__builtin_ctzll(digits | uint64_t{1} << 56)) & 56;
    store_eight_digits(position, digits >> zero_bits);
    return position + 8 - (zero_bits / 8);
}

// `digits` * 10^exponent, always with a point or an exponent, so that C reads a float.
char *format_decimal(char *position, Text digits, int exponent);

void write_unsigned(OutputBuffer &out, uint64_t number);
void write_integer(OutputBuffer &out, const Integer &number);
void write_hexadecimal(OutputBuffer &out, UInt128 number);
void write_big_integer(OutputBuffer &out, const NumberLayout &layout, Span<const Byte> bytes, size_t value_bits);
// The shortest decimal that reads back as the same float, or one of `digit_count` significant digits. It writes only
// a finite number.
Float::Class write_float(OutputBuffer &out, UInt128 bits, FloatFormat format, unsigned digit_count = 0);

} // namespace alvis::runtime
