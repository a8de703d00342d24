#pragma once

#include "converter/btf/piece.hpp"
#include "converter/input.hpp"

namespace alvis::btf {

// `bytes` may hold several pieces of BTF in a row, as a linker leaves them. `base` is what split BTF builds on, or
// empty. Raw BTF names no target; then `target` is empty.
Input read(Graph &graph, Bytes bytes, Bytes base, std::optional<Target> target);

} // namespace alvis::btf
