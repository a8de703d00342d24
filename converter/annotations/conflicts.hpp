// Checks annotations against each other, whether they came from macros or from tags.
#pragma once

#include "converter/program.hpp"

namespace alvis::annotations {

// Throws if two annotations on a member contradict each other, or if a type has two members with one key.
void check_conflicts(const Program &program);

} // namespace alvis::annotations
