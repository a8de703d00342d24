#pragma once

#include "converter/dwarf/abbreviations.hpp"

namespace alvis::dwarf {

// Works out where an abbreviation's fields can be loaded from without decoding the ones before them.
void add_shortcuts(Abbreviation &abbreviation, FormSizes sizes);

} // namespace alvis::dwarf
