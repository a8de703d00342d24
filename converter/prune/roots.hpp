#pragma once

#include "converter/prune/prune.hpp"

namespace alvis {

struct Roots {
    std::vector<NodeId> types;
    std::vector<NodeId> excluded_types;
    std::vector<NodeId> dynamic_classes; // roots by their vtables; `types` may have them too
};

// Also drops the symbols that are no roots (spec/pruning.md, rules R1 to R8).
Roots choose_roots(Program &program, const Selection &selection, Jobs jobs);

} // namespace alvis
