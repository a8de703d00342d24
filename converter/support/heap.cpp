#include "converter/support/heap.hpp"

#include <malloc.h>

namespace alvis {

void keep_freed_memory() {
    constexpr int step = 32 << 20; // the most that glibc takes for a threshold
    mallopt(M_MMAP_THRESHOLD, step);
    mallopt(M_TOP_PAD, step);
    mallopt(M_TRIM_THRESHOLD, -1);
}

} // namespace alvis
