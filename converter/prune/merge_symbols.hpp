#pragma once

#include "converter/prune/placement.hpp"

namespace alvis {

// What tells overloads apart. Alvis data has no linkage names, so there it is the type.
using Linkage = std::pair<NameId, NodeId>;
inline Linkage linkage_of(const Description &symbol) {
    if (!symbol.has(ALVIS_SYMBOL_OVERLOADABLE)) return {};
    return {symbol.linkage_name, symbol.linkage_name == NameId::none ? symbol.type : NodeId::void_type};
}

// Adds one symbol for each function or variable, however many units define, inline or declare it (spec/pruning.md,
// rule P9). The candidates all have one name, and their order does not matter.
void merge_symbols(const Graph &graph, const NodeMap<uint64_t> &keys, std::span<Candidate> candidates,
                   std::vector<Symbol> &symbols);

} // namespace alvis
