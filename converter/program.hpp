// What the converter knows of a program once its types are deduplicated. Pruning shrinks it, and writers read it.
#pragma once

#include <ranges>

#include "converter/layout.hpp"
#include "converter/support/bytes.hpp"
#include "converter/symbol.hpp"
#include "converter/target.hpp"
#include "dedup/parallel.hpp"

namespace alvis {

struct Marker {
    uint64_t address;
    NodeId type;
};

// A class whose vtable is defined in the program.
struct Vtable {
    NodeId type;
    std::optional<uint64_t> address; // only if it identifies `type` for certain
};

// The static that an annotation macro declares.
struct NoteVariable {
    NodeId type;
    NameId scope;
};

struct DataSection {
    NameId name;
    uint64_t size;
};

struct Program {
    [[nodiscard]] auto all_symbols() const { return symbols | std::views::join; }
    // Replaces each type by its meaning, keeps what the roots and the symbols then reach, and merges what is now equal.
    void replace_types(std::vector<NodeId> roots, NodeMap<NodeId> meanings, Jobs jobs);

    std::unique_ptr<Graph> graph = std::make_unique<Graph>();
    Target target;
    ByteVector build_id;

    std::vector<NodeId> types; // closed under references; void among them
    NodeMap<uint64_t> keys;    // see Minimized
    Layouts layouts;
    std::vector<std::vector<Symbol>> symbols; // in parts, for threads to share
    std::vector<Marker> markers;
    std::vector<Vtable> vtables; // pruning turns them into markers
    std::vector<Redirection> redirections;
    std::vector<NodeId> marked; // by ALVIS_KEEP or ALVIS_TYPE_OF
    std::vector<NoteVariable> notes;
    std::vector<NodeId> of_chosen_source; // types that --only-source matched
    std::vector<NameId> inline_namespaces;
    std::vector<DataSection> sections;
    bool has_tags = false; // some type or symbol came with an annotation
    // Sections go into Alvis data only when nothing else, such as an address, says where a symbol is.
    bool has_addresses = false;
};

} // namespace alvis
