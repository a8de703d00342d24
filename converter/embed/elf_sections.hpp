// The sections of an ELF file that is embedded in: which of them stripping keeps, and their new names, numbers and
// symbols. The system looks at none of this; elf_injector.cpp has the segments.
#pragma once

#include "converter/embed/injector.hpp"
#include "converter/object/elf_file.hpp"

namespace alvis {

class ElfSections {
public:
    static constexpr std::string_view data_name = ".alvis";
    static constexpr uint64_t data_alignment = 8;

    // `headers` are the file's, with the loaded sections in their new places. The others get theirs there.
    ElfSections(const ElfFile &file, const Injection &injection, std::vector<Elf64_Shdr> &headers);

    // Of the sections that lay at or after `loaded_end`. The image already holds the others.
    void append_contents(FileImage &image, uint64_t loaded_end);
    // `segment` starts with the data. The file's `header` is made to point to them.
    void append_headers(FileImage &image, const Elf64_Phdr &segment, Elf64_Ehdr &header) const;

private:
    [[nodiscard]] bool is_stripped(std::size_t index) const;
    [[nodiscard]] uint32_t renumbered(uint32_t index) const;
    [[nodiscard]] ByteVector updated_symbols(const Elf64_Shdr &table) const;
    ByteVector section_names();

    const ElfFile &file_;
    const ElfCodec &codec_;
    const Injection &injection_;
    std::vector<Elf64_Shdr> &sections_;
    std::vector<std::size_t> kept_;
    std::vector<uint32_t> new_indexes_; // 0 for a section that goes
    uint32_t data_name_offset_ = 0;
};

} // namespace alvis
