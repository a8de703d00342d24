#pragma once

#include "converter/object/elf_file.hpp"

namespace alvis {

struct Relocation {
    uint64_t offset;
    uint64_t symbol;
    uint32_t type;
    std::optional<uint64_t> addend;
};

Relocation read_relocation(ByteReader &reader, const ElfFile &file, bool has_addend);

// Applies a SHT_REL or SHT_RELA section to the debug section that it belongs to. Without this, an object's DWARF
// parses well and has the wrong names.
void apply_relocations(const ElfFile &file, const Elf64_Shdr &table, std::span<const Elf64_Sym> symbols,
                       std::span<uint8_t> contents, Jobs jobs);

} // namespace alvis
