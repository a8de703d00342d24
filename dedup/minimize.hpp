// Merges the types that are structurally equal all the way down, cycles included, and no others.
//
// Needs: nothing of the graph's form. Its depth is not limited, as nothing here recurses.
// Guarantees: no two nodes that the roots reach are equal, and `keys` depends on no node's number. O(n log n).
#pragma once

#include <span>
#include <vector>

#include "dedup/graph.hpp"
#include "dedup/parallel.hpp"

namespace alvis {

struct Minimized {
    std::vector<NodeId> nodes; // all that the roots reach, in no fixed order
    NodeMap<NodeId> meanings;  // the one of `nodes` that a root, or anything that it reached, has become
    NodeMap<uint64_t> keys;    // a hash of each of `nodes`, to break ties in a canonical order
};

// First follows each reference, and each root, through `meanings`. Rewrites references in place.
Minimized minimize(Graph &graph, std::span<const NodeId> roots, NodeMap<NodeId> meanings, Jobs jobs);

} // namespace alvis
