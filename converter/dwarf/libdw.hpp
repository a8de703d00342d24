// All use of libdw. It finds the units and reads the tables of source files. Abbreviations and entries are read by
// abbreviations.hpp and entry.hpp, ten times as fast as by libdw's calls.
#pragma once

#include <memory>
#include <string>

#include "converter/dwarf/sections.hpp"

struct Dwarf;
struct Elf;

namespace alvis::dwarf {

struct UnitHeader {
    Bytes bytes;     // the whole unit
    uint64_t offset; // in its section
    uint64_t abbreviation_offset;
    uint64_t id;          // a type unit's signature, or what pairs a DWARF 5 skeleton with its split unit
    uint64_t type_offset; // in a type unit
    uint32_t header_size;
    uint16_t version;
    uint8_t unit_type; // DW_UT_*; before DWARF 5, only DW_UT_compile or DW_UT_type
    uint8_t address_size;
    uint8_t offset_size;
};

// libdw over sections that are anywhere in memory, from a file of any format.
class Libdw {
public:
    explicit Libdw(const Sections &sections);

    [[nodiscard]] std::vector<UnitHeader> units(SectionId section) const;

    // The paths that DW_AT_decl_file counts, for the unit at the start of .debug_info. Its abbreviations must have been
    // read before, since libdw 0.188 crashes on one that runs into the end of its section.
    [[nodiscard]] std::vector<std::string> source_files(const UnitHeader &unit);
    [[nodiscard]] Dwarf *handle() const { return dwarf_.get(); }

private:
    Sections sections_;
    ByteVector facade_;
    std::unique_ptr<Elf, int (*)(Elf *)> elf_;
    std::unique_ptr<Dwarf, int (*)(Dwarf *)> dwarf_;
};

} // namespace alvis::dwarf
