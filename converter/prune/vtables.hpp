// Finds the class of each vtable in the symbol table, by its demangled name (spec/pruning.md, rules V1 to V3).
//
// Needs: an assembled program. Guarantees: `program.vtables` has every class that a vtable may belong to, and an
// address only where no object of another class can have that vtable.
#pragma once

#include "converter/input.hpp"

namespace alvis {

void find_vtables(Program &program, std::span<const Input> inputs);

} // namespace alvis
