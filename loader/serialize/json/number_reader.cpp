// JSON's grammar is stricter than fast_float's, so the digits are read here, and fast_float converts them.
#include "loader/serialize/json/number_reader.hpp"

#include <float.h>

#include <fast_float/fast_float.h>

namespace alvis::runtime::json {
namespace {

template <class Native>
[[gnu::noinline]] const char *convert_text(const char *begin, const char *end, Byte *address) {
    Native number = 0;
    // Versions differ in how they report a number that is out of range, so that is left to the general path.
    fast_float::from_chars(begin, end, number);
    if (!__builtin_isfinite(number) || number == 0) return nullptr;
    store(address, number);
    return end;
}

template <class Native>
[[gnu::always_inline]] inline const char *try_read_native(const char *start, const char *end, Byte *address) {
    using Format = fast_float::binary_format<Native>;
    const bool is_negative = start != end && *start == '-';
    const char *digits = start + (is_negative ? 1 : 0);
    uint64_t significand = 0;
    const char *in = accumulate_digits(digits, end, significand);
    ptrdiff_t digit_count = in - digits;
    if (digit_count == 0 || (*digits == '0' && digit_count > 1)) return nullptr;
    int64_t exponent = 0;
    if (in != end && *in == '.') {
        const char *fraction = in + 1;
        in = accumulate_digits(fraction, end, significand);
        if (in == fraction) return nullptr;
        exponent = fraction - in;
        digit_count += in - fraction;
    }
    if (in != end && (*in | 0x20) >= 'a' && (*in | 0x20) <= 'z') {
        if ((*in++ | 0x20) != 'e') return nullptr;
        const bool is_exponent_negative = in != end && *in == '-';
        const char *exponent_digits = in + (is_exponent_negative || (in != end && *in == '+') ? 1 : 0);
        uint64_t magnitude = 0;
        in = accumulate_digits(exponent_digits, end, magnitude);
        if (in == exponent_digits || in - exponent_digits > 8) return nullptr;
        exponent += is_exponent_negative ? -static_cast<int64_t>(magnitude) : static_cast<int64_t>(magnitude);
    }
    if (digit_count > 19) return convert_text<Native>(start, in, address);
    Native number;
    // One operation on exact operands rounds correctly, unless the processor keeps more bits.
    using Wide = fast_float::binary_format<double>;
    if (FLT_EVAL_METHOD == 0 && exponent <= 0 && exponent >= -Wide::max_exponent_fast_path() &&
        significand <= uint64_t{1} << Wide::mantissa_explicit_bits()) {
        const double quotient =
            static_cast<double>(static_cast<int64_t>(significand)) / Wide::exact_power_of_ten(-exponent);
        // Rounding twice is wrong only if the double lies halfway between two floats.
        if (sizeof(Native) == sizeof(float) && (__builtin_bit_cast(uint64_t, quotient) & 0x1fff'ffff) == 0x1000'0000)
            return convert_text<Native>(start, in, address);
        number = static_cast<Native>(quotient);
        static constexpr Native signs[] = {1, -1};
        number *= signs[is_negative ? 1 : 0];
    } else {
        const fast_float::adjusted_mantissa binary = fast_float::compute_float<Format>(exponent, significand);
        if (binary.power2 < 0) return convert_text<Native>(start, in, address);
        if (binary.power2 == Format::infinite_power()) return nullptr;
        fast_float::to_float(is_negative, binary, number);
    }
    store(address, number);
    return in;
}

} // namespace

const char *try_read_double(const char *in, const char *end, Byte *address) {
    return try_read_native<double>(in, end, address);
}
const char *try_read_float(const char *in, const char *end, Byte *address) {
    return try_read_native<float>(in, end, address);
}

} // namespace alvis::runtime::json
