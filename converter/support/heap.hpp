#pragma once

namespace alvis {

// Has malloc keep what is freed, and grow in large steps. Each stage then works in the pages that the one before has
// left, and page faults are a tenth of a conversion's time. For a program's `main`.
void keep_freed_memory();

} // namespace alvis
