// What a reader hands on for one input. Until dedup is done, a node is named by its index among its unit's roots.
#pragma once

#include "converter/description_table.hpp"
#include "converter/program.hpp"
#include "converter/prune/linker_view.hpp"
#include "dedup/parallel.hpp"
#include "dedup/unit.hpp"

namespace alvis {

// What DWARF says of where a function or a variable is.
struct Claim {
    enum class Form : uint8_t {
        nowhere, // a static with no location, which the linker may still know
        code,
        inlinable_code, // an out-of-line copy of an inlined function, or a clone of it
        plain,
        merged,      // at an offset from another variable's address
        transformed, // in pieces, or in another representation than its type's
        thread_offset,
    };

    uint32_t root;
    Form form;
    uint32_t first_range;
    uint32_t range_count;
};

struct Mark {
    uint32_t root;
    std::optional<uint64_t> address;
};

// A symbol is named by the root that is its type.
struct UnitFacts {
    [[nodiscard]] bool is_of_symbol(uint32_t root) const {
        return root < described.size() && described[root] != DescriptionId::none;
    }

    std::shared_ptr<DescriptionTable> descriptions;
    std::vector<DescriptionId> described; // by root
    NameId source = NameId::none;         // the base name of its source file
    std::vector<Claim> claims;
    std::vector<Extent> ranges;
    std::vector<std::pair<uint32_t, Symbol>> symbols; // from data that needs no linker's word; they may share roots
    std::vector<Mark> marks;
    std::vector<Mark> vtables;                      // from Alvis data; those of a binary are found in its symbol table
    std::vector<std::pair<uint32_t, NameId>> notes; // each root with the scope of its variable
    std::vector<NameId> virtual_function_scopes;    // the class of each virtual function that the unit defines
    std::vector<uint32_t> of_chosen_source;
    std::vector<NameId> inline_namespaces;
    uint64_t opaque_types = 0;
    uint64_t foreign_units = 0;
    uint64_t typeless_units = 0;
    bool is_cxx = false;
    bool is_from_clang = false;
    bool has_symbol_tags = false;
};

struct Input {
    std::string name;
    Target target;
    ByteVector build_id;
    bool has_addresses = false;
    std::vector<DataSection> sections;
    std::vector<Redirection> redirections;
    // Only with DWARF. The view is made from the two files while types are deduplicated, which keeps one thread busy.
    std::shared_ptr<const ObjectFile> binary;
    std::shared_ptr<const ObjectFile> debug;
    std::unique_ptr<LinkerView> linker;
    std::vector<Unit> units;
    std::vector<UnitFacts> facts; // one for each unit
};

} // namespace alvis
