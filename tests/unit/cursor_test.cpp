// Holds the entry cursor to libdw's own walk, on this project's sources as both compilers describe them.
#include <elfutils/libdw.h>

#include <cstdlib>

#include <fmt/format.h>

#include "converter/dwarf/unit_index.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/scratch_folder.hpp"

using namespace alvis;
using namespace alvis::dwarf;

namespace {

struct Tally {
    uint64_t entries = 0;
    uint64_t differences = 0;
};

bool has_same_attributes(const Entry &entry, Dwarf_Die &die) {
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr(&die, DW_AT_name, &attribute));
    bool is_same = entry.text(Attribute::name) == (name != nullptr ? name : "");
    for (const auto &[ours, theirs] : {std::pair(Attribute::byte_size, DW_AT_byte_size),
                                       {Attribute::data_bit_offset, DW_AT_data_bit_offset},
                                       {Attribute::upper_bound, DW_AT_upper_bound},
                                       {Attribute::decl_file, DW_AT_decl_file},
                                       {Attribute::const_value, DW_AT_const_value}}) {
        is_same &= entry.has(ours) == (dwarf_hasattr(&die, theirs) != 0);
        Dwarf_Word number = 0;
        if (const std::optional<uint64_t> constant = entry.constant(ours))
            is_same &= dwarf_formudata(dwarf_attr(&die, theirs, &attribute), &number) == 0 && number == *constant;
    }
    if (Dwarf_Die type; entry.has(Attribute::type))
        is_same &= dwarf_formref_die(dwarf_attr(&die, DW_AT_type, &attribute), &type) != nullptr &&
                   dwarf_cuoffset(&type) == entry.number(Attribute::type);
    return is_same;
}

void compare(const UnitIndex &index, const Entry &entry, Dwarf_Die die, Tally &tally) {
    tally.entries++;
    if (entry.offset() != dwarf_cuoffset(&die) || static_cast<int>(entry.tag()) != dwarf_tag(&die) ||
        !has_same_attributes(entry, die))
        tally.differences++;
    if (const uint32_t row = index.row_at(entry.offset());
        entry.tag() == DW_TAG_typedef && (row == UnitIndex::none || index.rows()[row].offset != entry.offset()))
        tally.differences++;
    Dwarf_Die child;
    bool has_more = dwarf_child(&die, &child) == 0;
    for (const Entry &ours : Children(entry)) {
        REQUIRE(has_more);
        compare(index, ours, child, tally);
        has_more = dwarf_siblingof(&child, &child) == 0;
    }
    if (has_more) tally.differences++;
}

} // namespace

TEST_CASE("The cursor sees the entries and the values that libdw sees") {
    const ScratchFolder folder;
    for (const char *compiler :
         {"g++ -gdwarf-2", "g++ -gdwarf-5 -gdwarf64 -O2", "clang++-19 -gdwarf-4 -O2", "clang++-19 -gdwarf-5"}) {
        INFO(compiler);
        const std::filesystem::path library = folder.path() / "library.so";
        const std::string command = fmt::format("cd '{}' && {} -g -std=c++20 -fPIC -shared -I. -Iinclude "
                                                "loader/names/cxx_names.cpp format/text_order.cpp -o '{}'",
                                                ALVIS_SOURCE_DIR, compiler, library.string());
        REQUIRE(std::system(command.c_str()) == 0);
        const File file(open_object(FilePart::open(library)), {});
        const Libdw reference(file.sections());
        AbbreviationCompiler abbreviations;
        Tally tally;
        for (const dwarf::Unit &unit : file.units()) {
            UnitIndex index;
            index.open(unit, abbreviations);
            index.scan(UnitIndex::Depth::thorough);
            Dwarf_Die root;
            REQUIRE(dwarf_offdie(reference.handle(), unit.offset + unit.header_size, &root) != nullptr);
            compare(index, index.root(), root, tally);
        }
        CHECK(tally.entries > 5000);
        CHECK(tally.differences == 0);
    }
}
