// The usual forms of JSON numbers. Each returns null, with nothing stored, for any other form and for any error.
#pragma once

#include "loader/support/bytes.hpp"

namespace alvis::runtime::json {

// Appends the digits at `in` to `value`, which may overflow, and returns their end.
[[gnu::always_inline]] inline const char *accumulate_digits(const char *in, const char *end, uint64_t &value) {
    static constexpr uint32_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    // Up to eight at a time, with no branch that depends on their number.
    while (!host_is_big_endian && end - in >= 8) {
        const uint64_t digits = load<uint64_t>(in) ^ 0x3030'3030'3030'3030;
        const uint64_t non_digits = (digits | (digits + 0x7676'7676'7676'7676)) & 0x8080'8080'8080'8080;
        const unsigned count = non_digits != 0 ? static_cast<unsigned>(__builtin_ctzll(non_digits)) / 8 : 8;
        if (count == 0) return in;
        uint64_t lanes = digits << (64 - (count * 8));
        lanes = (lanes * ((10 << 8) + 1)) >> 8 & 0x00ff'00ff'00ff'00ff;
        lanes = (lanes * ((100 << 16) + 1)) >> 16 & 0x0000'ffff'0000'ffff;
        value = (value * powers[count]) + ((lanes * ((uint64_t{10000} << 32) + 1)) >> 32);
        in += count;
        if (count < 8) return in;
    }
    for (; in != end && format::is_digit(*in); in++) value = (value * 10) + static_cast<uint64_t>(*in - '0');
    return in;
}

template <class Number>
[[gnu::always_inline]] inline const char *try_read_integer(const char *in, const char *end, Byte *address) {
    constexpr bool is_signed = Number(-1) < 0;
    constexpr uint64_t max_value = UINT64_MAX >> (64 - (8 * sizeof(Number)) + (is_signed ? 1 : 0));
    const uint64_t sign = is_signed && in != end && *in == '-' ? 1 : 0;
    const char *digits = in + sign;
    uint64_t value = 0;
    in = accumulate_digits(digits, end, value);
    const auto count = static_cast<size_t>(in - digits);
    // Twenty digits fit only if they start with 1, and then an overflow leaves fewer than twenty.
    const bool fits = count - 1 < 19 || (count == 20 && *digits == '1' && value >= 10'000'000'000'000'000'000U);
    if (!fits || value > max_value + sign || (*digits == '0' && count > 1)) return nullptr;
    if (in != end && (*in == '.' || (*in | 0x20) == 'e' || *in == 'x')) return nullptr;
    store(address, static_cast<Number>((value ^ (0 - sign)) + sign));
    return in;
}

const char *try_read_double(const char *in, const char *end, Byte *address);
const char *try_read_float(const char *in, const char *end, Byte *address);

} // namespace alvis::runtime::json
