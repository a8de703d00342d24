#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "loader/core/platform.hpp"

namespace alvis::loader {

void *map_pages(size_t size) { return VirtualAlloc(nullptr, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE); }

void unmap_pages(void *pages, size_t) { VirtualFree(pages, 0, MEM_RELEASE); }

bool is_page_readable(const void *page) {
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery(page, &region, sizeof region) != 0 && region.State == MEM_COMMIT &&
           (region.Protect & (PAGE_NOACCESS | PAGE_GUARD | PAGE_EXECUTE)) == 0;
}

} // namespace alvis::loader
