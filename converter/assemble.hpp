#pragma once

#include "converter/input.hpp"

namespace alvis {

// Fills `program`, whose graph the inputs were read into: deduplicates their types, and places and merges their
// symbols.
void assemble(Program &program, std::span<Input> inputs, Jobs jobs);

// Addresses and sections mean something within one module only. Null if no single input has them.
const Input *input_with_locations(std::span<const Input> inputs);

} // namespace alvis
