#include "converter/target.hpp"

#include <elf.h>

namespace alvis {

bool Target::is_x86() const { return machine == EM_X86_64 || machine == EM_386; }

alvis_encoding float_format(std::string_view name, uint64_t size, const Target &target, bool has_ieee_long_double) {
    const auto mentions = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    if (mentions("bf16")) return ALVIS_ENCODING_FLOAT_BRAIN;
    if (mentions("ibm128")) return ALVIS_ENCODING_FLOAT_DOUBLE_DOUBLE;
    const bool is_long_double = mentions("long double");
    if (size <= 8 || mentions("128") || (is_long_double && has_ieee_long_double)) return ALVIS_ENCODING_FLOAT;
    if (target.is_x86()) return ALVIS_ENCODING_FLOAT_X87;
    if (target.machine == 0) return ALVIS_ENCODING_FLOAT_UNKNOWN;
    const bool is_power = target.machine == EM_PPC64 || target.machine == EM_PPC;
    return is_power && is_long_double ? ALVIS_ENCODING_FLOAT_DOUBLE_DOUBLE : ALVIS_ENCODING_FLOAT;
}

} // namespace alvis
