#pragma once

#include <span>
#include <vector>

#include "dedup/graph.hpp"
#include "dedup/parallel.hpp"

namespace alvis {

struct HashedNodes {
    std::vector<NodeId> nodes;
    NodeMap<uint64_t> hashes;
};

// Finds all that the roots reach, rewriting each reference through `meanings`, and hashes each node down to the names
// of the definitions that it uses. Equal types get equal hashes, in every run.
HashedNodes hash_contents(Graph &graph, std::span<const NodeId> roots, const NodeMap<NodeId> &meanings, Jobs jobs);

} // namespace alvis
