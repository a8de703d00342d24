// What the loader needs from an operating system. loader/platform/ has one file for each.
#pragma once

#include "loader/core/open.hpp"

namespace alvis::loader {

// A loaded module is named by the address of its first header.
struct LoadedModule {
    Region data;             // empty if nothing is embedded
    uintptr_t load_bias = 0; // turns an address in the data into one in this process
    uintptr_t end = 0;
    uintptr_t text_size = 0; // of Mach-O's __TEXT
};

LoadedModule inspect_module(const void *module);
const void *module_holding(const void *address); // null if there is none
bool is_read_only_data(const void *address);     // of a loaded module
void *thread_local_address(const void *module, uintptr_t offset);

// On failure errno says why. An empty file maps to an empty region.
bool map_file(const char *path, Region &file);
void unmap_file(Region file);

// Zeroed pages, or null. These three take no lock in this process.
void *map_pages(size_t size);
void unmap_pages(void *pages, size_t size);
constexpr size_t min_page_size = 4096;
bool is_page_readable(const void *page);

// The value runtime sets this once it keeps plans, so that alvis_close can release them without linking it.
extern void (*release_plans_hook)(const void *data);

} // namespace alvis::loader
