#include "loader/plan/address_space.hpp"

#include "loader/core/platform.hpp"

namespace alvis::runtime {

bool ProbedAddressSpace::is_readable(const void *address, size_t size) {
    using loader::min_page_size;
    if (size == 0) return true;
    const uintptr_t last = to_integer(address) + size - 1;
    if (last < to_integer(address)) return false;
    for (uintptr_t page = to_integer(address) / min_page_size; page <= last / min_page_size; page++) {
        uintptr_t &cached = readable_pages_[page % cache_size];
        if (cached == page + 1) continue;
        if (!loader::is_page_readable(to_address(page * min_page_size))) return false;
        cached = page + 1;
    }
    return true;
}

} // namespace alvis::runtime
