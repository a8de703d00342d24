#include "loader/support/number.hpp"

namespace alvis::runtime {
namespace {

template <class Word>
void copy_word(Byte *target, const Byte *source, bool is_store) {
    // A wider atomic would need libatomic.
    if constexpr (__atomic_always_lock_free(sizeof(Word), nullptr)) {
        if (is_store) return __atomic_store_n(reinterpret_cast<Word *>(target), load<Word>(source), __ATOMIC_SEQ_CST);
        store(target, __atomic_load_n(reinterpret_cast<const Word *>(source), __ATOMIC_SEQ_CST));
    } else if (is_store) {
        *reinterpret_cast<volatile Word *>(target) = load<Word>(source);
    } else {
        store<Word>(target, *reinterpret_cast<const volatile Word *>(source));
    }
}

[[gnu::always_inline]] inline void copy_unit(Byte *target, const Byte *source, size_t size, bool is_store) {
    if (size == 1) copy_word<uint8_t>(target, source, is_store);
    if (size == 2) copy_word<uint16_t>(target, source, is_store);
    if (size == 4) copy_word<uint32_t>(target, source, is_store);
    if (size == 8) copy_word<uint64_t>(target, source, is_store);
}

[[gnu::cold, gnu::noinline]] UInt128 read_unusual_bits(const NumberLayout &layout, const void *address) {
    const NumberBytes bytes(layout, address);
    UInt128 bits;
    for_each_byte(layout, bytes.data(), [&](Byte byte, unsigned shift, unsigned mask, unsigned position) {
        bits = bits | UInt128{unsigned{byte} >> shift & mask} << position;
    });
    const UInt128 mask = UInt128::make_mask(layout.value_bits);
    return layout.is_signed && ((bits >> (layout.value_bits - 1U)).low & 1) != 0 ? bits | ~mask : bits & mask;
}

} // namespace

NumberBytes::NumberBytes(const NumberLayout &layout, const void *address, bool is_overwritten)
    : data_(add_offset(address, 0)), unit_size_(layout.size) {
    if (!layout.is_volatile || unit_size_ > sizeof copy_ || (unit_size_ & (unit_size_ - 1)) != 0) return;
    // A bit-field lies within an aligned unit of its type, unless its struct is packed.
    const size_t offset = to_integer(address) & (unit_size_ - 1);
    if (offset + layout.get_stored_size() > unit_size_) return;
    unit_ = data_ - offset;
    data_ = copy_ + offset;
    if (!is_overwritten) copy_unit(copy_, unit_, unit_size_, false);
}

void NumberBytes::write_back() const {
    if (unit_ != nullptr) copy_unit(unit_, copy_, unit_size_, true);
}

UInt128 read_bits(const NumberLayout &layout, const void *address) {
    if (!layout.is_native) return read_unusual_bits(layout, address);
    const uint64_t bits = read_native_bits(layout, address);
    return layout.is_signed ? UInt128::sign_extend(static_cast<int64_t>(bits)) : UInt128{bits};
}

Float unpack_float(UInt128 bits, FloatFormat format) {
    const unsigned stored_bits = format.fraction_bits + (format.stores_leading_one ? 1U : 0U);
    const unsigned max_biased = (1U << format.exponent_bits) - 1;
    const auto top = static_cast<unsigned>((bits >> stored_bits).low);
    const unsigned biased = top & max_biased;
    Float number{bits & UInt128::make_mask(format.fraction_bits), format.get_min_exponent(),
                 (top >> format.exponent_bits & 1) != 0};
    if (biased == max_biased) {
        number.kind = number.significand ? Float::Class::not_a_number : Float::Class::infinite;
    } else if (biased != 0) {
        number.significand = number.significand | UInt128{1} << format.fraction_bits;
        number.exponent += static_cast<int>(biased) - 1;
    }
    return number;
}

} // namespace alvis::runtime
