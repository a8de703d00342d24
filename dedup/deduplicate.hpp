#pragma once

#include "dedup/minimize.hpp"
#include "dedup/unit.hpp"

namespace alvis {

// Turns what readers made into one graph with no two equal types (spec/equivalence.md). Rewrites the units'
// roots, and adds a unit of its own at the end.
Minimized deduplicate(Graph &graph, std::vector<Unit> &units, Jobs jobs);

} // namespace alvis
