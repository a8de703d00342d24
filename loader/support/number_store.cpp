#include "loader/support/number_store.hpp"

namespace alvis::runtime {
namespace {

// Shifts right, and rounds a tie to even.
UInt128 round_significand(UInt128 significand, unsigned shift) {
    const bool has_half = ((significand >> (shift - 1)).low & 1) != 0;
    const bool has_more = static_cast<bool>(significand & UInt128::make_mask(shift - 1));
    significand = significand >> shift;
    return has_half && (has_more || (significand.low & 1) != 0) ? significand + UInt128{1} : significand;
}

} // namespace

alvis_status write_bits(const NumberLayout &layout, void *address, UInt128 bits) {
    if (layout.is_native) {
        write_native_bits(layout, address, bits.low);
        return ALVIS_OK;
    }
    // No instruction that every processor has stores more than 8 bytes at once.
    if (layout.is_volatile && layout.size > sizeof(uint64_t)) return ALVIS_UNSAFE;
    const NumberBytes bytes(layout, address, layout.stored_bits == layout.size * 8);
    for_each_byte(layout, bytes.data(), [&](Byte &byte, unsigned shift, unsigned mask, unsigned position) {
        const auto part = static_cast<unsigned>((bits >> position).low & mask);
        byte = static_cast<Byte>(mask == 0xff ? part : (byte & ~(mask << shift)) | part << shift);
    });
    bytes.write_back();
    return ALVIS_OK;
}

bool pack_float(Float number, FloatFormat format, UInt128 &bits) {
    const unsigned max_biased = (1U << format.exponent_bits) - 1;
    const UInt128 leading_one = UInt128{1} << format.fraction_bits;
    UInt128 &significand = number.significand;
    unsigned biased = 0;
    if (number.kind != Float::Class::finite) {
        biased = max_biased;
        significand = number.kind == Float::Class::infinite ? leading_one : leading_one | leading_one >> 1;
    } else if (significand) {
        const int excess = max(static_cast<int>(significand.bit_width()) - (format.fraction_bits + 1),
                               format.get_min_exponent() - number.exponent);
        number.exponent += excess;
        significand = excess > 0 ? round_significand(significand, static_cast<unsigned>(excess))
                                 : significand << static_cast<unsigned>(-excess);
        if (significand == leading_one << 1) {
            significand = leading_one;
            number.exponent++;
        }
        if (significand & leading_one) biased = static_cast<unsigned>(number.exponent - format.get_min_exponent() + 1);
        if (biased >= max_biased) return false;
    }
    const unsigned stored_bits = format.fraction_bits + (format.stores_leading_one ? 1U : 0U);
    bits = (significand & UInt128::make_mask(stored_bits)) | UInt128{biased | (number.is_negative ? max_biased + 1 : 0)}
                                                                 << stored_bits;
    return true;
}

bool convert_to_integer(const Float &number, Integer &integer) {
    if (number.kind != Float::Class::finite) return false;
    const auto shift = static_cast<unsigned>(number.exponent < 0 ? -number.exponent : number.exponent);
    integer = {number.exponent < 0 ? number.significand >> shift : number.significand << shift, number.is_negative};
    return (number.exponent < 0 ? integer.magnitude << shift : integer.magnitude >> shift) == number.significand;
}

alvis_status store_number(const NumberLayout &layout, void *address, const Integer &number) {
    if (layout.is_float()) return store_number(layout, address, convert_to_float(number));
    if (!number.fits(layout.value_bits, layout.is_signed)) return ALVIS_OUT_OF_RANGE;
    return write_bits(layout, address, number.to_bits());
}

alvis_status store_number(const NumberLayout &layout, void *address, const Float &number) {
    if (Integer integer; !layout.is_float())
        return convert_to_integer(number, integer) ? store_number(layout, address, integer) : ALVIS_OUT_OF_RANGE;
    UInt128 bits;
    return pack_float(number, layout.float_format, bits) ? write_bits(layout, address, bits) : ALVIS_OUT_OF_RANGE;
}

} // namespace alvis::runtime
