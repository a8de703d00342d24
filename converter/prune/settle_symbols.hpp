#pragma once

#include "converter/prune/mentions.hpp"

namespace alvis {

// Gives the program one symbol for each function or variable that the units mention, and finds where it is. `located`
// is the input whose addresses count, if any.
void settle_symbols(Program &program, std::span<const Mention> mentions, std::span<const ReadUnit> units,
                    std::span<const Input> inputs, const Input *located, Jobs jobs);

} // namespace alvis
