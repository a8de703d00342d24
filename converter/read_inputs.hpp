// Gives each file, or each member of an archive, to the reader of its format.
#pragma once

#include "converter/convert.hpp"
#include "converter/input.hpp"

namespace alvis {

struct ReadInputs {
    std::vector<Input> inputs; // at least one
    std::size_t members_without_types = 0;
};

ReadInputs read_inputs(Graph &graph, std::span<const FilePart> files, const ConvertOptions &options);

} // namespace alvis
