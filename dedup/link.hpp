// Decides what each slot (unit.hpp) stands for, at each place where it is used. The rules are spec/equivalence.md.
//
// Needs: a graph whose nodes are all interned.
// Guarantees: once every reference is followed through `meanings`, a unit's root unfolds to the tree that the unit
// described, except that declarations may have become definitions. Equal types may remain, for minimize.hpp.
#pragma once

#include "dedup/parallel.hpp"
#include "dedup/unit.hpp"

namespace alvis {

struct Linked {
    NodeMap<NodeId> meanings;  // a slot's definition; any other node means itself
    std::vector<NodeId> roots; // every definition and every unit's roots, each once
};

// Rewrites those of the units' roots whose meaning depends on their unit.
Linked link(Graph &graph, std::span<Unit> units, Jobs jobs);

} // namespace alvis
