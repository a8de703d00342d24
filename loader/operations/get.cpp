#include "loader/operations/access.hpp"
#include "loader/support/number_store.hpp"

namespace alvis::runtime {
namespace {

// A raw pointer counts as its address.
[[gnu::always_inline]] inline alvis_status find_number(const alvis_value &value, const char *path,
                                                       ValueCursor &number) {
    Location location;
    if (const alvis_status status = find_location(value, path, location)) return status;
    if (!is_number(location.cursor.plan->opcode)) unwrap_location(location);
    number = location.cursor;
    return is_number(number.plan->opcode) || number.plan->opcode == Opcode::address || number.plan->is_raw_pointer()
               ? ALVIS_OK
               : ALVIS_WRONG_KIND;
}

[[gnu::noinline]] alvis_status convert_integer(const NumberLayout &layout, const Byte *address, bool is_signed,
                                               uint64_t &bits) {
    Integer number;
    if (!layout.is_float())
        number = read_integer(layout, address);
    else if (!convert_to_integer(read_float(layout, address), number))
        return ALVIS_OUT_OF_RANGE;
    if (!number.fits(64, is_signed)) return ALVIS_OUT_OF_RANGE;
    bits = number.to_bits().low;
    return ALVIS_OK;
}

} // namespace
} // namespace alvis::runtime

using namespace alvis::runtime;

alvis_status alvis_get_integer_(const alvis_value *value, const char *path, int is_signed, uint64_t *bits) {
    *bits = 0;
    ValueCursor number;
    if (const alvis_status status = find_number(*value, path, number)) return status;
    const NumberLayout &layout = number.plan->number;
    if (!layout.is_native || layout.is_float()) return convert_integer(layout, number.address, is_signed != 0, *bits);
    const uint64_t native = read_native_bits(layout, number.address);
    if (native >> 63 != 0 && layout.is_signed != (is_signed != 0)) return ALVIS_OUT_OF_RANGE;
    *bits = native;
    return ALVIS_OK;
}

alvis_status alvis_get_int(alvis_value value, const char *path, int64_t *number) {
    return alvis_get_integer_(&value, path, 1, reinterpret_cast<uint64_t *>(number));
}

alvis_status alvis_get_uint(alvis_value value, const char *path, uint64_t *number) {
    return alvis_get_integer_(&value, path, 0, number);
}

alvis_status alvis_get_double(alvis_value value, const char *path, double *number) {
    *number = 0;
    ValueCursor source;
    if (const alvis_status status = find_number(value, path, source)) return status;
    if (!is_number(source.plan->opcode)) return ALVIS_WRONG_KIND;
    const NumberLayout &layout = source.plan->number;
    UInt128 bits;
    if (layout.is_float() && layout.size == sizeof(double))
        bits = read_bits(layout, source.address);
    else if (!pack_float(layout.is_float() ? read_float(layout, source.address)
                                           : convert_to_float(read_integer(layout, source.address)),
                         binary64, bits))
        return ALVIS_OUT_OF_RANGE;
    *number = __builtin_bit_cast(double, bits.low);
    return ALVIS_OK;
}
