#pragma once

#include <stddef.h>
#include <stdint.h>

namespace alvis::runtime {

// Tells the literals and other statics of every loaded module from what was allocated.
class StaticStorage {
public:
    [[nodiscard]] bool holds(const void *address);

private:
    static constexpr uintptr_t page_size = 4096;
    static constexpr size_t remembered = 64;

    // Asking the dynamic linker takes its lock, so pages that are in no module are remembered.
    uintptr_t heap_pages_[remembered] = {};
};

} // namespace alvis::runtime
