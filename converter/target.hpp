#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <string_view>

#include <alvis/kinds.h>

namespace alvis {

struct Target {
    uint16_t machine = 0; // an EM_* number of ELF, whatever the file's format; 0 if unknown
    uint8_t pointer_size = 8;
    std::endian byte_order = std::endian::little;
    // On x86, Windows aligns eight-byte scalars to eight bytes, and System V to four.
    bool is_windows = false;

    [[nodiscard]] bool is_x86() const;
};

// A library's exported variable may live in the program instead, by a copy relocation, or in another library. The
// library's code then finds it through a slot of its global offset table.
struct Redirection {
    uint64_t address;
    uint64_t slot;

    auto operator<=>(const Redirection &) const = default;
};

// DWARF and BTF have one encoding for all binary floats. Only the name, the size and the target tell them apart.
alvis_encoding float_format(std::string_view name, uint64_t size, const Target &target, bool has_ieee_long_double);

} // namespace alvis
