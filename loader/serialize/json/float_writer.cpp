// The shortest decimals of float and double, as support/float_format.cpp writes them, with a larger table and no loops.
#include <float.h>

#include <dragonbox/dragonbox.h>

#include "loader/serialize/json/json_writer.hpp"

namespace alvis::runtime::json {
namespace {

constexpr uint64_t ascii_zeros = 0x3030'3030'3030'3030;

[[gnu::always_inline]] inline void store_little_endian(char *out, uint64_t bytes) {
    store(out, host_is_big_endian ? __builtin_bswap64(bytes) : bytes);
}

[[gnu::noinline]] char *format_any_decimal(char *out, uint64_t significand, int exponent) {
    for (; significand != 0 && significand % 10 == 0; exponent++) significand /= 10;
    char digits[max_number_size];
    return format_decimal(out, {digits, format_unsigned(digits, significand)}, exponent);
}

// The digits are `first`, the eight of `high` and the eight of `low`. `magnitude` of them come before the point.
[[gnu::always_inline]] inline char *format_digits(char *out, uint64_t first, uint64_t high, uint64_t low,
                                                  int magnitude) {
    const auto count_digits = [](uint64_t digits) { return 8 - (__builtin_clzll(digits | 1) / 8); };
    const int size = low != 0 ? 9 + count_digits(low) : 1 + (high != 0 ? count_digits(high) : 0);
    const auto store_digits = [&](char *position) {
        *position = static_cast<char>('0' + first);
        store_eight_digits(position + 1, high);
        store_eight_digits(position + 9, low);
    };
    if (magnitude <= 0 && magnitude > -4) {
        __builtin_memcpy(out, "0.000000", 8);
        store_digits(out + 2 - magnitude);
        return out + 2 - magnitude + size;
    }
    const bool is_positional = magnitude > 0 && magnitude <= 16;
    const int point = is_positional ? magnitude : 1;
    store_digits(out + 1);
    if (point < 8) {
        // The digits before the point move one byte to the left.
        const uint64_t leading = (first | high << 8) | ascii_zeros;
        const uint64_t mask = (uint64_t{1} << (point * 8)) - 1;
        store_little_endian(out, (leading & mask) | (leading << 8 & ~mask));
    } else {
        __builtin_memmove(out, out + 1, static_cast<size_t>(point));
    }
    out[point] = '.';
    if (is_positional) return out + max(size, point + 1) + 1;
    out += size > 1 ? size + 1 : 1;
    __builtin_memcpy(out, "e-", 2);
    return format_unsigned(out + (magnitude > 0 ? 1 : 2),
                           static_cast<unsigned>(magnitude > 0 ? magnitude - 1 : 1 - magnitude));
}

struct Decimal {
    uint64_t significand; // 0 if it was not found
    int exponent;
};

// The two searches below need arithmetic that rounds to double.
constexpr bool has_exact_doubles = FLT_EVAL_METHOD == 0;

// Most doubles were once short decimals. A decimal of 15 digits or fewer that reads back as `number` is the only one.
[[gnu::always_inline]] inline char *try_format_short_decimal(char *out, double number) {
    constexpr uint64_t scale = 100'000'000;
    if (!has_exact_doubles || !(number >= 1e-4 && number < 1e7)) return nullptr;
    const int64_t scaled = (static_cast<int64_t>(number * (2 * scale)) + 1) >> 1;
    if (static_cast<double>(scaled) / scale != number) return nullptr;
    out = format_unsigned(out, static_cast<uint64_t>(scaled) / scale);
    const uint64_t fraction = split_eight_digits(static_cast<uint32_t>(static_cast<uint64_t>(scaled) % scale));
    *out = '.';
    store_eight_digits(out + 1, fraction);
    return out + 9 - (__builtin_clzll(fraction | 1) / 8);
}

// The float is scaled, in a double, until half the distance to its neighbours is from 0.5 to 5. The shortest decimal is
// then the multiple of ten within that distance, or else the nearest integer. A near tie is left to Dragonbox.
[[gnu::always_inline]] inline Decimal find_float_decimal(uint32_t bits) {
    static constexpr double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                        1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const int exponent = static_cast<int>(bits >> 23) - 150;
    const uint32_t fraction = bits & 0x7f'ffff;
    if (!has_exact_doubles || exponent > 0 || exponent < -49 || fraction == 0) return {};
    const int decimal_exponent = (exponent * 315'653) >> 20;
    const double unit =
        __builtin_bit_cast(double, static_cast<uint64_t>(exponent + 1023 + 24) << 52) * powers[-decimal_exponent];
    // In fixed point, with 24 bits after the point.
    constexpr int64_t one = 1 << 24;
    const auto scaled = static_cast<int64_t>(unit * (fraction | 0x80'0000));
    const int64_t radius = static_cast<int64_t>(unit) / 2;
    const int64_t nearest_ten = int64_t{static_cast<uint32_t>((scaled + (5 * one)) >> 24) / 10} * 10;
    const int64_t excess = __builtin_llabs(scaled - (nearest_ten * one)) - radius;
    if (__builtin_llabs(excess) < 4 || ((scaled + (one / 2) + 4) & (one - 1)) < 8) return {};
    const int64_t nearest = (scaled + (one / 2)) >> 24;
    return {static_cast<uint64_t>(nearest + ((nearest_ten - nearest) & (excess >> 63))), decimal_exponent};
}

template <class Native>
[[gnu::always_inline]] inline char *format_native(char *out, Native number) {
    namespace policy = jkj::dragonbox::policy;
    if (!__builtin_isfinite(number)) return nullptr;
    *out = '-';
    out += __builtin_signbit(number) != 0 ? 1 : 0;
    if (number == 0) return format_any_decimal(out, 0, 0);
    Decimal decimal{};
    if constexpr (sizeof(Native) == sizeof(float))
        decimal = find_float_decimal(__builtin_bit_cast(uint32_t, number) & INT32_MAX);
    else if (char *end = try_format_short_decimal(out, __builtin_fabs(number)))
        return end;
    if (decimal.significand == 0) {
        const auto found = jkj::dragonbox::to_decimal(number, policy::sign::ignore, policy::trailing_zero::ignore);
        decimal = {found.significand, found.exponent};
    }
    // Scaled to the most digits that the type needs. Only a subnormal number lacks more than three of them.
    constexpr int digit_count = sizeof(Native) == sizeof(double) ? 17 : 9;
    constexpr uint64_t leading_unit = sizeof(Native) == sizeof(double) ? 10'000'000'000'000'000 : 100'000'000;
    const uint64_t significand = decimal.significand;
    if (significand < leading_unit / 1000) return format_any_decimal(out, significand, decimal.exponent);
    static constexpr uint16_t scales[] = {1, 10, 100, 1000};
    const int missing_count = (significand < leading_unit ? 1 : 0) + (significand < leading_unit / 10 ? 1 : 0) +
                              (significand < leading_unit / 100 ? 1 : 0);
    const uint64_t scaled = significand * scales[missing_count];
    const int magnitude = digit_count - missing_count + decimal.exponent;
    const auto upper = static_cast<uint32_t>(sizeof(Native) == sizeof(double) ? scaled / 100'000'000 : scaled);
    const uint64_t low =
        sizeof(Native) == sizeof(double) ? split_eight_digits(static_cast<uint32_t>(scaled % 100'000'000)) : 0;
    return format_digits(out, upper / 100'000'000, split_eight_digits(upper % 100'000'000), low, magnitude);
}

} // namespace

char *format_double(char *out, double number) { return format_native(out, number); }
char *format_float(char *out, float number) { return format_native(out, number); }

} // namespace alvis::runtime::json
