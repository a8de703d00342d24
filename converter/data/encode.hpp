#pragma once

#include "converter/program.hpp"
#include "dedup/parallel.hpp"

namespace alvis {

// As Alvis data (spec/format.md). The same program gives the same bytes.
ByteVector encode(const Program &program, Jobs jobs);

} // namespace alvis
