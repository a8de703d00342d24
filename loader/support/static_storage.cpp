#include "loader/support/static_storage.hpp"

#include "loader/core/platform.hpp"

namespace alvis::runtime {

bool StaticStorage::holds(const void *address) {
    const uintptr_t page = reinterpret_cast<uintptr_t>(address) / page_size;
    uintptr_t &known = heap_pages_[page % remembered];
    if (known == page) return false;
    if (loader::module_holding(address) != nullptr) return true;
    // The heap may start in a program's last page.
    if (loader::module_holding(reinterpret_cast<const void *>(page * page_size)) == nullptr) known = page;
    return false;
}

} // namespace alvis::runtime
