#pragma once

#include "converter/data/database.hpp"
#include "converter/input.hpp"

namespace alvis {

// Reads Alvis data back into the graph, to be merged, pruned again or written as BTF.
Input decode(Graph &graph, const Database &database);

} // namespace alvis
