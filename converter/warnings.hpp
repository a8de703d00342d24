#pragma once

#include "converter/read_inputs.hpp"

namespace alvis {

// One line for each kind of thing that the output lacks.
std::vector<std::string> warnings_about(const Program &program, const ReadInputs &read, std::string_view name);

} // namespace alvis
