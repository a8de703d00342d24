#include "loader/support/allocator.hpp"

#include <stdlib.h>

namespace alvis::runtime {
namespace {

void *allocate_from_heap(void *, size_t size, size_t alignment) {
    if (alignment <= alignof(max_align_t)) return malloc(size);
#ifdef _WIN32
    return nullptr; // free cannot release what _aligned_malloc returns
#else
    void *memory = nullptr;
    return posix_memalign(&memory, alignment, size) == 0 ? memory : nullptr;
#endif
}

constexpr alvis_allocator heap_allocator{allocate_from_heap, [](void *, void *memory) { free(memory); }, nullptr};

} // namespace

const alvis_allocator &get_allocator(const alvis_allocator *allocator_or_null) {
    return allocator_or_null != nullptr ? *allocator_or_null : heap_allocator;
}

} // namespace alvis::runtime

const alvis_allocator *alvis_default_allocator(void) { return &alvis::runtime::heap_allocator; }
