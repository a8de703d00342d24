// A PE image (EXE or DLL) or a COFF object.
#pragma once

#include "converter/object/object_file.hpp"
#include "converter/object/pe_layout.hpp"

namespace alvis {

struct PeSection {
    std::string_view name;
    Bytes header;
    // From the image base. In an object it is made up, as in ElfFile: DWARF's is its offset among those of its name.
    uint64_t address = 0;
    uint64_t size = 0;
    Bytes contents; // without the padding to the file alignment

    [[nodiscard]] bool has(uint64_t flags) const { return (get(header, pe::section::flags) & flags) != 0; }
    [[nodiscard]] bool is_debugging() const;
    // The linker joins `.text$a` and `.text$b` into `.text`.
    [[nodiscard]] std::string_view group() const { return name.substr(0, name.find('$')); }
};

struct PeRange {
    uint64_t address = 0;
    uint64_t size = 0;

    [[nodiscard]] bool contains(uint64_t other) const { return other - address < size; }
};

class PeFile : public ObjectFile {
public:
    static constexpr std::string_view data_section = ".alvis";

    static bool recognizes(Bytes bytes);
    explicit PeFile(const FilePart &part);

    [[nodiscard]] Target target() const override;
    [[nodiscard]] bool is_relocatable() const override { return optional_header_.empty(); }
    [[nodiscard]] uint64_t image_base() const override;
    [[nodiscard]] uint64_t thread_local_base() const override;
    [[nodiscard]] Bytes build_id() const override;
    [[nodiscard]] std::vector<Section> sections() const override;
    [[nodiscard]] std::vector<LinkerSymbol> symbols() const override;
    [[nodiscard]] bool has_section(std::string_view name) const override;
    [[nodiscard]] SectionContents contents(std::string_view name) const override;
    [[nodiscard]] bool is_lto_object() const override;
    [[nodiscard]] std::string missing_dwarf_advice() const override;

    // All of these lie in the file.
    [[nodiscard]] Bytes file_header() const { return file_header_; }
    [[nodiscard]] Bytes optional_header() const { return optional_header_; }
    [[nodiscard]] Bytes section_table() const { return section_table_; }
    [[nodiscard]] Bytes symbol_table() const { return symbols_; }
    [[nodiscard]] Bytes string_table() const { return strings_; }
    [[nodiscard]] Bytes directory_entry(pe::Directory directory) const; // empty if the header has none
    [[nodiscard]] Bytes debug_directory() const;

    [[nodiscard]] const std::vector<PeSection> &section_headers() const { return sections_; }
    [[nodiscard]] PeRange directory(pe::Directory directory) const;
    [[nodiscard]] uint64_t symbol_size() const { return 16U + layout_->section_number_size; }

private:
    void read_symbol_table();
    void read_sections();
    void place_sections();
    [[nodiscard]] bool is_64() const;
    [[nodiscard]] std::string_view section_name(Bytes header) const;
    // Empty unless the file holds all of the range.
    [[nodiscard]] Bytes bytes_at(PeRange range) const;
    // The record that names the build and its PDB, past its signature.
    [[nodiscard]] Bytes codeview_record() const;
    [[nodiscard]] uint64_t section_number(Bytes symbol) const;
    [[nodiscard]] const PeSection *section_of(Bytes symbol) const;
    [[nodiscard]] std::string_view stored_name(Bytes name) const;
    [[nodiscard]] std::string_view source_name(std::string_view linker_name) const;
    void relocate(const PeSection &section, std::span<uint8_t> contents) const;

    const pe::FileHeader *layout_ = &pe::plain_header;
    Bytes file_header_;
    Bytes optional_header_;
    Bytes section_table_;
    Bytes symbols_;
    Bytes strings_;
    std::vector<PeSection> sections_;
};

} // namespace alvis
