// How a traversal reads memory that it reached through a pointer.
#pragma once

#include "loader/support/bytes.hpp"

namespace alvis::runtime {

// This process, whose pointers are taken to be valid. It costs nothing.
struct LocalAddressSpace {
    static bool is_readable(const void *, size_t) { return true; }
    static Byte *load_pointer(const void *address) { return load<Byte *>(address); }
};

// This process, whose pointers may be wild. Each page is checked before it is read.
class ProbedAddressSpace {
public:
    bool is_readable(const void *address, size_t size);
    // Null if `address` is unreadable.
    Byte *load_pointer(const void *address) {
        return is_readable(address, sizeof(Byte *)) ? load<Byte *>(address) : nullptr;
    }

private:
    static constexpr size_t cache_size = 16;

    uintptr_t readable_pages_[cache_size] = {};
};

} // namespace alvis::runtime
