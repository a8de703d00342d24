#include "loader/plan/enum_text.hpp"

#include "loader/plan/value_cursor.hpp"
#include "loader/support/number_format.hpp"

namespace alvis::runtime {

UInt128 get_flag_bits(const TypePlan &plan) {
    UInt128 bits;
    for (const Enumerator &enumerator : plan.enumerators)
        if (plan.style == Style::flags && enumerator.bits.has_single_bit()) bits = bits | enumerator.bits;
    return bits;
}

bool write_enumerators(OutputBuffer &out, const TypePlan &plan, UInt128 bits, const char *quote) {
    const size_t index = find_enumerator(plan, bits);
    const bool is_named = index != plan.enumerators.size;
    if (!is_named && (plan.style != Style::flags || bits.high >> 63 != 0 || !(bits & get_flag_bits(plan))))
        return false;
    out.write(quote);
    if (is_named) {
        out.write(plan.enumerators[index].name);
    } else {
        for (const Enumerator &enumerator : plan.enumerators) {
            if (!enumerator.bits.has_single_bit() || !(bits & enumerator.bits)) continue;
            out.write(enumerator.name);
            bits = bits & ~enumerator.bits;
            if (bits) out.write(" | ");
        }
        if (bits) write_hexadecimal(out, bits);
    }
    out.write(quote);
    return true;
}

} // namespace alvis::runtime
