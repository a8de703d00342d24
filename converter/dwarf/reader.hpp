// Reads a binary's DWARF into the graph, on all cores.
#pragma once

#include "converter/input.hpp"
#include "converter/object/debug_file.hpp"
#include "converter/support/globs.hpp"
#include "converter/support/progress.hpp"

namespace alvis::dwarf {

struct ReadOptions {
    const DebugSearch &search;
    const Globs &sources;
    Progress &progress;
    Jobs jobs;
};

// `debug` is the file that holds the DWARF: `binary` itself, or its separate debug file.
Input read(Graph &graph, std::shared_ptr<const ObjectFile> binary, std::shared_ptr<const ObjectFile> debug,
           const ReadOptions &options);

} // namespace alvis::dwarf
