// Compilers describe one type differently from unit to unit, by the accident of which header came first. Left alone,
// one such difference low in a program would duplicate every class above it. This makes those descriptions the same
// (spec/equivalence.md, rules E6 to E8), and changes no size, offset or value.
//
// Needs: a graph that only readers have written to. Guarantees: the result does not depend on the order of the units.
#pragma once

#include "dedup/parallel.hpp"
#include "dedup/unit.hpp"

namespace alvis {

// Returns one more unit, which keeps the typedefs that nothing leads through any more.
Unit harmonize(Graph &graph, std::span<Unit> units, Jobs jobs);

} // namespace alvis
