// Checks what the macros of <alvis/annotate.h> and btf_decl_tag say, and stores it with the members that it is about.
//
// Needs: an assembled program. Guarantees: no type of a note is left in it.
#pragma once

#include "converter/program.hpp"
#include "dedup/parallel.hpp"

namespace alvis {

void annotate(Program &program, Jobs jobs);

} // namespace alvis
