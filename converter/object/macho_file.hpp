// A 64-bit Mach-O program, library, bundle, object or dSYM.
#pragma once

#include "converter/object/macho_layout.hpp"
#include "converter/object/object_file.hpp"

namespace alvis {

struct MachOSection {
    std::string_view segment;
    Bytes header;
    Section section;

    [[nodiscard]] uint64_t type() const { return get(header, macho::section::type); }
};

struct MachOSymbol {
    std::string_view name; // as the linker spells it
    uint8_t type;
    uint8_t section; // counted from 1
    uint64_t value;

    [[nodiscard]] bool is_debugging() const { return (type & macho::symbol::debugging) != 0; }
    [[nodiscard]] bool is_external() const { return !is_debugging() && (type & macho::symbol::external) != 0; }
    [[nodiscard]] bool is(macho::symbol::Kind kind) const {
        return !is_debugging() && (type & macho::symbol::kind_mask) == kind;
    }
};

inline macho::Command kind_of(Bytes command) { return static_cast<macho::Command>(get(command, macho::command::kind)); }
// Empty for any other command than a segment's.
std::string_view segment_name(Bytes command);

class MachOFile : public ObjectFile {
public:
    static bool recognizes(Bytes bytes);
    explicit MachOFile(const FilePart &part);

    [[nodiscard]] Target target() const override;
    [[nodiscard]] bool is_relocatable() const override { return file_type() == macho::FileType::object; }
    [[nodiscard]] bool is_debug_file() const override { return file_type() == macho::FileType::dsym; }
    [[nodiscard]] uint64_t image_base() const override { return image_base_; }
    // A thread-local is known by the address of its descriptor.
    [[nodiscard]] uint64_t thread_local_base() const override { return image_base_; }
    [[nodiscard]] Bytes build_id() const override;
    [[nodiscard]] std::vector<Section> sections() const override;
    [[nodiscard]] std::vector<LinkerSymbol> symbols() const override;
    [[nodiscard]] bool has_section(std::string_view name) const override { return dwarf_section(name) != nullptr; }
    [[nodiscard]] SectionContents contents(std::string_view name) const override;
    [[nodiscard]] std::string missing_dwarf_advice() const override;

    [[nodiscard]] macho::FileType file_type() const;
    [[nodiscard]] const std::vector<Bytes> &commands() const { return commands_; }
    // Empty if there is none.
    [[nodiscard]] Bytes command(macho::Command kind) const;
    [[nodiscard]] const std::vector<MachOSection> &section_headers() const { return sections_; }
    [[nodiscard]] const MachOSection *dwarf_section(std::string_view elf_name) const;
    [[nodiscard]] Bytes symbol_table() const { return symbols_; }
    [[nodiscard]] Bytes string_table() const { return strings_; }
    [[nodiscard]] uint64_t symbol_count() const { return symbols_.size() / macho::symbol::size; }
    [[nodiscard]] MachOSymbol symbol(uint64_t index) const;

private:
    void read_sections(Bytes segment);

    std::vector<Bytes> commands_;
    std::vector<MachOSection> sections_;
    uint64_t image_base_ = 0;
    Bytes symbols_;
    Bytes strings_;
};

} // namespace alvis
