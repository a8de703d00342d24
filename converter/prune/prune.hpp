// Keeps the roots that the selection names, and all that they reach. The rules are spec/pruning.md.
#pragma once

#include <string>

#include "converter/program.hpp"
#include "dedup/parallel.hpp"

namespace alvis {

enum class PruneLevel : uint8_t { source, final_program };
enum class Pointees : uint8_t { by_target, full, forward };

struct Selection {
    PruneLevel level = PruneLevel::final_program;
    Pointees pointees = Pointees::by_target;
    bool only_marked = false;
    bool allows_unmatched = false; // one pattern serves all the programs of a build
    std::vector<std::string> keep;
    std::vector<std::string> only;
    std::vector<std::string> exclude;
    std::vector<std::string> only_sources;
};

void prune(Program &program, const Selection &selection, Jobs jobs);

} // namespace alvis
