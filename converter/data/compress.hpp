#pragma once

#include "converter/data/database.hpp"
#include "dedup/parallel.hpp"

namespace alvis {

// The data compressed (spec/format.md, "Compression"), or as it is where that gains nothing.
ByteVector compress(const Database &database, Jobs jobs);

} // namespace alvis
