// Finds a binary's DWARF wherever its platform keeps it, and reads it.
#pragma once

#include "converter/dwarf/reader.hpp"

namespace alvis {

// Nothing if the binary has no DWARF and leads to none.
std::optional<Input> read_dwarf_of(Graph &graph, const std::shared_ptr<const ObjectFile> &binary,
                                   const dwarf::ReadOptions &options);

} // namespace alvis
