#include "loader/support/number_parse.hpp"

#include "loader/support/big_unsigned.hpp"
#include "loader/support/number_format.hpp"

namespace alvis::runtime {
namespace {

bool take_sign(Text &text) {
    const bool is_negative = !text.empty() && *text.begin == '-';
    if (is_negative || (!text.empty() && *text.begin == '+')) text.begin++;
    return is_negative;
}

// digits * 10^exponent, where the digits may include a decimal point.
struct Numeral {
    Text digits;
    int64_t exponent = 0;
};

bool split_numeral(Text text, Numeral &numeral) {
    bool has_point = false;
    const char *position = text.begin;
    for (; position != text.end && (format::is_digit(*position) || (*position == '.' && !has_point)); position++) {
        numeral.exponent -= has_point ? 1 : 0;
        has_point |= *position == '.';
    }
    numeral.digits = {text.begin, position};
    if (numeral.digits.size() == (has_point ? 1 : 0)) return false;
    if (position == text.end || (*position | 0x20) != 'e') return position == text.end;
    Text rest{position + 1, text.end};
    const bool is_negative = take_sign(rest);
    int64_t exponent = 0;
    for (position = rest.begin; position != rest.end && format::is_digit(*position); position++)
        if (exponent < INT64_MAX / 100) exponent = (exponent * 10) + (*position - '0');
    numeral.exponent += is_negative ? -exponent : exponent;
    return position == text.end && !rest.empty();
}

// False on overflow.
bool multiply_add(UInt128 &number, unsigned factor, uint64_t carry) {
    const auto multiply_half = [&](uint64_t half) {
        const uint64_t low = ((half & UINT32_MAX) * factor) + carry;
        const uint64_t high = ((half >> 32) * factor) + (low >> 32);
        carry = high >> 32;
        return high << 32 | (low & UINT32_MAX);
    };
    number.low = multiply_half(number.low);
    number.high = multiply_half(number.high);
    return carry == 0;
}

alvis_status parse_with_radix(Text digits, unsigned radix, UInt128 &number) {
    for (const char *position = digits.begin; position != digits.end; position++) {
        unsigned digit = radix;
        if (format::is_digit(*position)) digit = static_cast<unsigned>(*position - '0');
        if (*position >= 'A') digit = static_cast<unsigned>((*position | 0x20) - 'a' + 10);
        if (digit >= radix) return ALVIS_BAD_TEXT;
        if (!multiply_add(number, radix, digit)) return ALVIS_OUT_OF_RANGE;
    }
    return ALVIS_OK;
}

alvis_status convert_numeral(const Numeral &numeral, Float &number) {
    constexpr int max_digits = 2000;      // later digits only set the sticky bit
    constexpr int max_magnitude = 4970;   // of the decimal exponent of any format
    constexpr int significand_bits = 120; // enough to round binary128
    uint32_t limbs[(((max_digits + max_magnitude) * 7 / 3) + 256) / 32];
    BigUnsigned value(limbs);
    int digit_count = 0;
    int64_t exponent = numeral.exponent;
    bool is_inexact = false;
    for (const char *position = numeral.digits.begin; position != numeral.digits.end; position++) {
        if (*position == '.' || (digit_count == 0 && *position == '0')) continue;
        if (digit_count == max_digits) {
            is_inexact |= *position != '0';
            exponent++;
        } else {
            value.multiply_add(10, static_cast<uint32_t>(*position - '0'));
            digit_count++;
        }
    }
    if (digit_count == 0 || exponent + digit_count < -max_magnitude) return ALVIS_OK;
    if (exponent + digit_count > max_magnitude) return ALVIS_OUT_OF_RANGE;
    const auto fives = static_cast<int>(exponent);
    // 2378 / 1024 is log2(5), to within 3 bits over the whole range.
    const int twos = significand_bits - static_cast<int>(value.bit_width()) - (fives * 2378 / 1024);
    is_inexact |= value.scale(twos, fives);
    for (unsigned shift = 0; !value.is_zero(); shift += 16)
        number.significand = number.significand | UInt128{value.divide(1U << 16)} << shift;
    number.significand.low |= is_inexact ? 1 : 0;
    number.exponent = fives - twos;
    return ALVIS_OK;
}

} // namespace

Text trim_whitespace(Text text) {
    const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && is_space(*text.begin)) text.begin++;
    while (!text.empty() && is_space(text.end[-1])) text.end--;
    return text;
}

bool equals_ignoring_case(Text text, const char *lower_case) {
    for (; !text.empty() && (*text.begin | 0x20) == *lower_case; text.begin++) lower_case++;
    return text.empty() && *lower_case == 0;
}

alvis_status parse_integer(Text text, Integer &number) {
    number = {{}, take_sign(text)};
    if (text.size() >= 2 && *text.begin == '0') {
        const Text digits{text.begin + 2, text.end};
        const int letter = digits.empty() ? 0 : text.begin[1] | 0x20;
        if (letter == 'x') return parse_with_radix(digits, 16, number.magnitude);
        if (letter == 'o') return parse_with_radix(digits, 8, number.magnitude);
        if (letter == 'b') return parse_with_radix(digits, 2, number.magnitude);
        // C would read 0755 as octal, and most other languages as decimal.
        if (format::is_digit(text.begin[1]) && (text.size() > 2 || text.begin[1] > '7')) return ALVIS_BAD_TEXT;
    }
    Numeral numeral;
    if (!split_numeral(text, numeral)) return ALVIS_BAD_TEXT;
    for (Text &digits = numeral.digits; numeral.exponent < 0 && !digits.empty(); digits.end--) {
        if (digits.end[-1] > '0') return ALVIS_WRONG_KIND;
        if (digits.end[-1] == '0') numeral.exponent++;
    }
    for (const char *position = numeral.digits.begin; position != numeral.digits.end; position++)
        if (*position != '.' && !multiply_add(number.magnitude, 10, static_cast<uint64_t>(*position - '0')))
            return ALVIS_OUT_OF_RANGE;
    for (; numeral.exponent > 0 && number.magnitude; numeral.exponent--)
        if (!multiply_add(number.magnitude, 10, 0)) return ALVIS_OUT_OF_RANGE;
    return ALVIS_OK;
}

alvis_status parse_float(Text text, Float &number) {
    number = {.is_negative = take_sign(text)};
    if (equals_ignoring_case(text, "nan")) number.kind = Float::Class::not_a_number;
    if (equals_ignoring_case(text, "inf") || equals_ignoring_case(text, "infinity"))
        number.kind = Float::Class::infinite;
    if (number.kind != Float::Class::finite) return ALVIS_OK;
    if (!text.empty() && (text.end[-1] == 'L' || text.end[-1] == 'f')) text.end--;
    Numeral numeral;
    return split_numeral(text, numeral) ? convert_numeral(numeral, number) : ALVIS_BAD_TEXT;
}

alvis_status parse_big_integer(Text text, const NumberLayout &layout, Span<Byte> bytes, size_t value_bits) {
    uint32_t limbs[(max_big_integer_size / 4) + 1];
    BigUnsigned magnitude(limbs);
    const bool has_minus = take_sign(text);
    if (text.empty()) return ALVIS_BAD_TEXT;
    for (const char *position = text.begin; position != text.end; position++) {
        if (!format::is_digit(*position)) return ALVIS_BAD_TEXT;
        magnitude.multiply_add(10, static_cast<uint32_t>(*position - '0'));
        if (magnitude.bit_width() > value_bits) return ALVIS_OUT_OF_RANGE;
    }
    const bool is_negative = has_minus && !magnitude.is_zero();
    // The two's complement of a magnitude is the inversion of its predecessor.
    if (is_negative) magnitude.decrement();
    if (layout.is_signed ? magnitude.bit_width() == value_bits : is_negative) return ALVIS_OUT_OF_RANGE;
    for (size_t index = 0; index < bytes.size; index++)
        bytes[layout.is_big_endian ? bytes.size - 1 - index : index] =
            static_cast<Byte>(magnitude.divide(256) ^ (is_negative ? 0xff : 0));
    return ALVIS_OK;
}

} // namespace alvis::runtime
