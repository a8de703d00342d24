#pragma once

#include <stdint.h>

namespace alvis::runtime {

// 32-bit compilers have no __int128.
struct UInt128 {
    uint64_t low = 0;
    uint64_t high = 0;

    bool operator==(const UInt128 &) const = default;
    explicit operator bool() const { return (low | high) != 0; }
    UInt128 operator~() const { return {~low, ~high}; }
    UInt128 operator|(UInt128 other) const { return {low | other.low, high | other.high}; }
    UInt128 operator&(UInt128 other) const { return {low & other.low, high & other.high}; }
    UInt128 operator+(UInt128 other) const {
        return {low + other.low, high + other.high + (low + other.low < low ? 1 : 0)};
    }
    UInt128 operator-() const { return ~*this + UInt128{1}; }
    [[gnu::noinline]] UInt128 operator<<(unsigned shift) const {
        if (shift == 0 || shift >= 128) return shift == 0 ? *this : UInt128{};
        return shift >= 64 ? UInt128{0, low << (shift - 64)}
                           : UInt128{low << shift, high << shift | low >> (64 - shift)};
    }
    [[gnu::noinline]] UInt128 operator>>(unsigned shift) const {
        if (shift == 0 || shift >= 128) return shift == 0 ? *this : UInt128{};
        return shift >= 64 ? UInt128{high >> (shift - 64), 0}
                           : UInt128{low >> shift | high << (64 - shift), high >> shift};
    }
    [[nodiscard]] unsigned bit_width() const {
        if (high != 0) return 128 - static_cast<unsigned>(__builtin_clzll(high));
        return low != 0 ? 64 - static_cast<unsigned>(__builtin_clzll(low)) : 0;
    }
    [[nodiscard]] bool has_single_bit() const { return *this && !(*this & (*this + ~UInt128{})); }

    static UInt128 make_mask(unsigned bit_count) { return ~(~UInt128{} << bit_count); }
    static UInt128 sign_extend(int64_t number) { return {static_cast<uint64_t>(number), number < 0 ? UINT64_MAX : 0}; }
};

} // namespace alvis::runtime
