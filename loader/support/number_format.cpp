#include "loader/support/number_format.hpp"

#include "loader/support/big_unsigned.hpp"

namespace alvis::runtime {
namespace {

// Consumes `magnitude`.
[[gnu::cold]] void write_magnitude(OutputBuffer &out, BigUnsigned &magnitude) {
    constexpr uint32_t group_base = 100'000'000;
    uint32_t groups[(max_big_integer_size * 8 / 26) + 1];
    size_t count = 0;
    do groups[count++] = magnitude.divide(group_base);
    while (!magnitude.is_zero());
    write_unsigned(out, groups[--count]);
    while (count != 0) {
        char *position = out.reserve(8);
        store_eight_digits(position, split_eight_digits(groups[--count]));
        out.set_position(position + 8);
    }
}

} // namespace

char *format_long_unsigned(char *position, uint64_t number) {
    constexpr uint32_t base = 100'000'000;
    position = format_unsigned(position, number / base);
    store_eight_digits(position, split_eight_digits(static_cast<uint32_t>(number % base)));
    return position + 8;
}

[[gnu::noinline]] void write_unsigned(OutputBuffer &out, uint64_t number) {
    out.set_position(format_unsigned(out.reserve(max_number_size), number));
}

void write_integer(OutputBuffer &out, const Integer &number) {
    if (number.is_negative) out.write('-');
    if (number.magnitude.high == 0) return write_unsigned(out, number.magnitude.low);
    uint32_t limbs[4];
    BigUnsigned magnitude(limbs);
    magnitude.assign(number.magnitude);
    write_magnitude(out, magnitude);
}

[[gnu::cold]] void write_hexadecimal(OutputBuffer &out, UInt128 number) {
    out.write("0x");
    for (unsigned digit = ((number | UInt128{1}).bit_width() + 3) / 4; digit-- != 0;)
        out.write("0123456789abcdef"[(number >> (digit * 4)).low & 15]);
}

[[gnu::cold]] void write_big_integer(OutputBuffer &out, const NumberLayout &layout, Span<const Byte> bytes,
                                     size_t value_bits) {
    const auto get_bit = [&](size_t bit) {
        return bytes[layout.is_big_endian ? bytes.size - 1 - (bit / 8) : bit / 8] >> (bit % 8) & 1U;
    };
    const unsigned sign = layout.is_signed ? get_bit(value_bits - 1) : 0;
    uint32_t limbs[max_big_integer_size / 4];
    BigUnsigned magnitude(limbs);
    for (size_t bit = value_bits; bit-- != 0;) magnitude.multiply_add(2, get_bit(bit) ^ sign);
    magnitude.multiply_add(1, sign);
    if (sign != 0) out.write('-');
    write_magnitude(out, magnitude);
}

} // namespace alvis::runtime
