// Whether a derived class has ALVIS_TYPE_DISTINCT_NAMES. Knowing it spares the loader a search for each inherited
// member.
#pragma once

#include "dedup/graph.hpp"

namespace alvis {

class DistinctNames {
public:
    explicit DistinctNames(const Graph &graph) : graph_(graph) {}

    // All calls together take time in proportion to the records' own sizes, so it may give up and say no.
    bool holds_for(NodeId record);

private:
    const Graph &graph_;
    std::vector<uint32_t> last_calls_; // by name
    uint32_t call_ = 0;
    std::vector<NodeId> parts_;
    uint64_t steps_left_ = 1 << 20;
};

} // namespace alvis
