// Memory from an alvis_allocator. Running out is a result, not an exception.
#pragma once

#include <alvis/alvis.h>

namespace alvis::runtime {

const alvis_allocator &get_allocator(const alvis_allocator *allocator_or_null);
// Whole pages from the operating system: it takes no lock, so a signal handler may use it.
extern const alvis_allocator page_allocator;

inline void *allocate(const alvis_allocator &allocator, size_t size, size_t alignment) {
    constexpr size_t max_alignment = size_t{1} << 28; // gcc's limit; only damaged data asks for more
    if (alignment > max_alignment) return nullptr;
    return allocator.allocate(allocator.context, size != 0 ? size : 1, alignment != 0 ? alignment : 1);
}

inline void deallocate(const alvis_allocator &allocator, void *memory) {
    if (memory != nullptr) allocator.release(allocator.context, memory);
}

} // namespace alvis::runtime
