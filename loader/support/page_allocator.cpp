#include "loader/core/platform.hpp"
#include "loader/support/allocator.hpp"
#include "loader/support/bytes.hpp"

namespace alvis::runtime {
namespace {

// The mapping's size is stored in front of the block, since unmapping needs it.
constexpr size_t header_size = 16;

void *allocate_block(void *, size_t size, size_t) {
    void *pages = size < SIZE_MAX - header_size ? loader::map_pages(size + header_size) : nullptr;
    if (pages == nullptr) return nullptr;
    store(pages, size + header_size);
    return add_offset(pages, header_size);
}

void release_block(void *, void *block) {
    void *pages = add_offset(block, 0 - header_size);
    loader::unmap_pages(pages, load<size_t>(pages));
}

} // namespace

const alvis_allocator page_allocator{allocate_block, release_block, nullptr};

} // namespace alvis::runtime
