// Floats as decimals. Dragonbox finds the shortest for float and double. It knows no other format and no fixed
// precision, and printf depends on the locale, so those are computed exactly here.
#include <dragonbox/dragonbox.h>

#include "loader/support/big_unsigned.hpp"
#include "loader/support/number_format.hpp"

namespace alvis::runtime {
namespace {

// 0.digits * 10^point, which is not 0.
struct Decimal {
    static constexpr int capacity = 52;

    char digits[capacity];
    int size = 0;
    int point = 0;
    bool is_inexact = false; // a digit other than 0 follows

    void trim_zeros() {
        while (size > 1 && digits[size - 1] == '0') size--;
    }
    [[nodiscard]] bool is_less(const Decimal &other) const {
        if (point != other.point) return point < other.point;
        for (int index = 0; index < size && index < other.size; index++)
            if (digits[index] != other.digits[index]) return digits[index] < other.digits[index];
        return size < other.size || (size == other.size && !is_inexact && other.is_inexact);
    }
};

// The first 46 to 50 digits of significand * 2^exponent. Not inlined, so that only this needs its stack.
[[gnu::noinline]] void convert_to_decimal(UInt128 significand, int exponent, Decimal &result) {
    uint32_t limbs[372]; // the least binary128 is scaled by 5^5014
    BigUnsigned value(limbs);
    value.assign(significand);
    const int dropped_digits = ((static_cast<int>(significand.bit_width()) + exponent) * 30103 / 100000) - 48;
    result.is_inexact = value.scale(exponent - dropped_digits, -dropped_digits);
    int first = Decimal::capacity;
    while (!value.is_zero()) result.digits[--first] = static_cast<char>('0' + value.divide(10));
    result.size = Decimal::capacity - first;
    result.point = result.size + dropped_digits;
    __builtin_memmove(result.digits, result.digits + first, static_cast<size_t>(result.size));
    if (!result.is_inexact) result.trim_zeros();
}

// To the nearest, and a tie to even.
void round_decimal(Decimal &number, int size) {
    if (size >= number.size) return;
    const bool rounds_half_up = number.is_inexact || number.size > size + 1 || (number.digits[size - 1] & 1) != 0;
    bool has_carry = number.digits[size] > '5' || (number.digits[size] == '5' && rounds_half_up);
    number.size = size;
    number.is_inexact = false;
    for (int index = size; has_carry && index-- != 0;) {
        has_carry = number.digits[index] == '9';
        number.digits[index] = has_carry ? '0' : static_cast<char>(number.digits[index] + 1);
    }
    if (has_carry) {
        number.digits[0] = '1';
        number.point++;
    }
    number.trim_zeros();
}

// The fewest digits of `exact` that lie strictly between the midpoints to the float's neighbours.
int find_shortest_size(const Float &number, FloatFormat format, const Decimal &exact) {
    const bool has_nearer_neighbour =
        number.significand.has_single_bit() && number.exponent > format.get_min_exponent();
    const UInt128 scaled = number.significand << 2;
    Decimal low;
    Decimal high;
    convert_to_decimal(scaled + -UInt128{has_nearer_neighbour ? 1U : 2U}, number.exponent - 2, low);
    convert_to_decimal(scaled + UInt128{2}, number.exponent - 2, high);
    for (int size = 1;; size++) {
        Decimal rounded = exact;
        round_decimal(rounded, size);
        if (size >= exact.size || (low.is_less(rounded) && rounded.is_less(high))) return size;
    }
}

[[gnu::cold, gnu::noinline]] Float::Class write_exactly(OutputBuffer &out, UInt128 bits, FloatFormat format,
                                                        unsigned digit_count) {
    constexpr unsigned max_digit_count = 40;
    const Float number = unpack_float(bits, format);
    if (number.kind != Float::Class::finite) return number.kind;
    if (number.is_negative) out.write('-');
    Decimal decimal{"0", 1, 1};
    if (number.significand) {
        convert_to_decimal(number.significand, number.exponent, decimal);
        round_decimal(decimal, digit_count != 0 ? static_cast<int>(min(digit_count, max_digit_count))
                                                : find_shortest_size(number, format, decimal));
    }
    out.set_position(format_decimal(out.reserve(max_number_size), {decimal.digits, decimal.digits + decimal.size},
                                    decimal.point - decimal.size));
    return number.kind;
}

// False for zero, and for a number that is not finite.
template <class Native, class Bits>
bool write_shortest(OutputBuffer &out, Bits bits) {
    namespace policy = jkj::dragonbox::policy;
    const jkj::dragonbox::float_bits<Native> parts(bits);
    if (!parts.is_finite() || !parts.is_nonzero()) return false;
    if (parts.is_negative()) out.write('-');
    const auto decimal =
        jkj::dragonbox::to_decimal(__builtin_bit_cast(Native, bits), policy::sign::ignore, policy::cache::compact);
    char digits[max_number_size];
    const char *end = format_unsigned(digits, decimal.significand);
    out.set_position(format_decimal(out.reserve(max_number_size), {digits, end}, decimal.exponent));
    return true;
}

} // namespace

[[gnu::noinline]] char *format_decimal(char *position, Text digits, int exponent) {
    const auto size = static_cast<int>(digits.size());
    const int magnitude = size + exponent;
    const bool is_positional = magnitude > -4 && magnitude <= 16;
    const int point = is_positional ? magnitude : 1;
    if (is_positional && point > 0 && point < size) {
        __builtin_memmove(position + 1, digits.begin, digits.size());
        for (int index = 0; index < point; index++) position[index] = digits.begin[index];
        position[point] = '.';
        return position + size + 1;
    }
    const int end = is_positional ? max(size, point + 1) : size;
    for (int index = min(point - 1, 0); index < end; index++) {
        if (index == point) *position++ = '.';
        *position++ = index >= 0 && index < size ? digits.begin[index] : '0';
    }
    if (is_positional) return position;
    *position++ = 'e';
    if (magnitude <= 0) *position++ = '-';
    return format_unsigned(position, static_cast<unsigned>(magnitude > 0 ? magnitude - 1 : 1 - magnitude));
}

Float::Class write_float(OutputBuffer &out, UInt128 bits, FloatFormat format, unsigned digit_count) {
    if (digit_count == 0) {
        if (format.fraction_bits == binary64.fraction_bits && write_shortest<double>(out, bits.low))
            return Float::Class::finite;
        if (format.fraction_bits == binary32.fraction_bits &&
            write_shortest<float>(out, static_cast<uint32_t>(bits.low)))
            return Float::Class::finite;
    }
    return write_exactly(out, bits, format, digit_count);
}

} // namespace alvis::runtime
