// Reads numbers of any width, byte order and float format that a target has, on any host.
#pragma once

#include "loader/support/bytes.hpp"
#include "loader/support/uint128.hpp"

namespace alvis::runtime {

struct FloatFormat {
    uint8_t fraction_bits; // without the leading one
    uint8_t exponent_bits; // 0 for an integer
    bool stores_leading_one;

    [[nodiscard]] int get_min_exponent() const { return 2 - (1 << (exponent_bits - 1)) - fraction_bits; }
};
constexpr FloatFormat bfloat16{7, 8}, binary16{10, 5}, binary32{23, 8}, binary64{52, 11}, binary128{112, 15},
    x87_extended{63, 15, true};

// How a number of at most 128 bits is stored.
struct NumberLayout {
    uint8_t size;        // of its type, in bytes
    uint8_t bit_offset;  // below 8
    uint8_t stored_bits; // those that a write replaces
    uint8_t value_bits;
    bool is_signed;
    bool is_big_endian;
    bool is_volatile; // or atomic
    bool is_native;   // 1, 2, 4 or 8 whole bytes in this host's order, and not volatile
    FloatFormat float_format;

    [[nodiscard]] bool is_float() const { return float_format.exponent_bits != 0; }
    [[nodiscard]] size_t get_stored_size() const { return (size_t{bit_offset} + stored_bits + 7) / 8; }
};

struct Integer {
    UInt128 magnitude;
    bool is_negative = false;

    static Integer from_bits(UInt128 bits, bool is_signed) {
        const bool is_negative = is_signed && bits.high >> 63 != 0;
        return {is_negative ? -bits : bits, is_negative};
    }
    static Integer from_signed(int64_t number) { return from_bits(UInt128::sign_extend(number), true); }
    [[nodiscard]] UInt128 to_bits() const { return is_negative ? -magnitude : magnitude; }
    [[nodiscard]] bool fits(unsigned width, bool is_signed) const {
        if (!is_signed) return (!is_negative || !magnitude) && magnitude.bit_width() <= width;
        return (is_negative && magnitude ? magnitude + ~UInt128{} : magnitude).bit_width() < width;
    }
};

// significand * 2^exponent
struct Float {
    enum class Class : uint8_t { finite, infinite, not_a_number };

    UInt128 significand;
    int exponent = 0;
    bool is_negative = false;
    Class kind = Class::finite;
};

// The bytes of a number, or a copy of them. A volatile number is copied with one access of its type's width.
class NumberBytes {
public:
    // With `is_overwritten`, the old value is not read, since reading a device register may change it.
    NumberBytes(const NumberLayout &layout, const void *address, bool is_overwritten = false);

    [[nodiscard]] Byte *data() const { return data_; }
    // Stores a changed copy, again with one access.
    void write_back() const;

private:
    Byte *data_;
    Byte *unit_ = nullptr;
    size_t unit_size_;
    Byte copy_[8] = {};
};

// Calls `visit` with each byte of a number: the byte, the shift and mask of its bits, and their position in the value.
template <class Visit>
void for_each_byte(const NumberLayout &layout, Byte *bytes, Visit visit) {
    const unsigned first = layout.bit_offset;
    const unsigned end = first + layout.stored_bits;
    for (unsigned bit = first; bit < end;) {
        const unsigned stop = min((bit | 7) + 1, end);
        const unsigned shift = layout.is_big_endian ? (8 - (stop % 8)) % 8 : bit % 8;
        visit(bytes[bit / 8], shift, (1U << (stop - bit)) - 1, layout.is_big_endian ? end - stop : bit - first);
        bit = stop;
    }
}

// For a native layout. A signed value is extended to 64 bits.
[[gnu::always_inline]] inline uint64_t read_native_bits(const NumberLayout &layout, const void *address) {
    const auto extend = [&]<class Signed, class Unsigned>(Signed, Unsigned) {
        return layout.is_signed ? static_cast<uint64_t>(int64_t{load<Signed>(address)}) : load<Unsigned>(address);
    };
    if (layout.size == 4) return extend(int32_t{}, uint32_t{});
    if (layout.size == 8) return load<uint64_t>(address);
    return layout.size == 1 ? extend(int8_t{}, uint8_t{}) : extend(int16_t{}, uint16_t{});
}

// A signed value is extended to 128 bits.
UInt128 read_bits(const NumberLayout &layout, const void *address);
inline Integer read_integer(const NumberLayout &layout, const void *address) {
    return Integer::from_bits(read_bits(layout, address), layout.is_signed);
}
Float unpack_float(UInt128 bits, FloatFormat format);
inline Float read_float(const NumberLayout &layout, const void *address) {
    return unpack_float(read_bits(layout, address), layout.float_format);
}

} // namespace alvis::runtime
