#pragma once

#include "converter/object/elf_codec.hpp"
#include "converter/object/object_file.hpp"

namespace alvis {

struct ElfNote {
    std::string_view owner;
    uint32_t type;
    Bytes contents;
};
// Up to the first that is cut short.
std::vector<ElfNote> notes_in(Bytes bytes, std::endian order);

class ElfFile : public ObjectFile {
public:
    static bool recognizes(Bytes bytes) { return as_text(bytes).starts_with(ELFMAG); }
    explicit ElfFile(const FilePart &part);

    [[nodiscard]] Target target() const override;
    [[nodiscard]] bool is_relocatable() const override { return header_.e_type == ET_REL; }
    [[nodiscard]] Bytes build_id() const override;
    [[nodiscard]] std::vector<Section> sections() const override;
    [[nodiscard]] std::vector<LinkerSymbol> symbols() const override;
    [[nodiscard]] std::vector<Redirection> redirections() const override;
    [[nodiscard]] bool has_section(std::string_view name) const override;
    [[nodiscard]] SectionContents contents(std::string_view name) const override {
        return contents_using(Jobs{1}, name);
    }
    [[nodiscard]] SectionContents contents_using(Jobs jobs, std::string_view name) const override;
    [[nodiscard]] std::string missing_dwarf_advice() const override;

    [[nodiscard]] const ElfCodec &codec() const { return codec_; }
    [[nodiscard]] const Elf64_Ehdr &header() const { return header_; }
    [[nodiscard]] const std::vector<Elf64_Phdr> &segments() const { return segments_; }
    [[nodiscard]] const std::vector<Elf64_Shdr> &section_headers() const { return sections_; }
    [[nodiscard]] std::size_t names_index() const { return names_index_; }
    [[nodiscard]] std::string_view name_of(const Elf64_Shdr &section) const;
    // As it stands in the file.
    [[nodiscard]] Bytes bytes_of(const Elf64_Shdr &section) const;
    [[nodiscard]] Bytes bytes_of(const Elf64_Phdr &segment) const;
    // With `st_value` as an address, in a relocatable object too.
    [[nodiscard]] std::vector<Elf64_Sym> read_symbols(const Elf64_Shdr &table) const;

private:
    void read_section_headers();
    void place_sections();
    [[nodiscard]] bool is_called(const Elf64_Shdr &section, std::string_view name) const;
    void add_symbols(const Elf64_Shdr &table, bool takes_defined, bool takes_undefined,
                     std::vector<LinkerSymbol> &symbols) const;

    ElfCodec codec_;
    Elf64_Ehdr header_{};
    std::vector<Elf64_Phdr> segments_;
    std::vector<Elf64_Shdr> sections_;
    std::size_t names_index_ = 0;
    Bytes names_;

    // Only in a relocatable object. There `sh_addr` is made up: an address for a loaded section, and for any other its
    // offset among the sections of its name.
    std::vector<Elf64_Sym> relocation_symbols_;
    std::vector<uint32_t> relocations_of_;
};

} // namespace alvis
