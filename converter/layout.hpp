// Sizes and alignments, which DWARF and BTF mostly leave to be worked out.
#pragma once

#include "converter/target.hpp"
#include "dedup/graph.hpp"

namespace alvis {

struct Layout {
    uint64_t size = 0;
    uint32_t alignment = 0; // 0 if unknown
    bool is_sized = false;
    bool is_packed = false;
    bool is_done = false;
};
using Layouts = NodeMap<Layout>;

// Of these types, and of all that they hold by value.
Layouts compute_layouts(const Graph &graph, std::span<const NodeId> types, const Target &target);

} // namespace alvis
