#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "format/layout.hpp"

namespace alvis::format {

// `size` covers at least the header.
inline uint64_t checksum_of(const void *data, size_t size) {
    return XXH3_64bits(static_cast<const unsigned char *>(data) + header::size, size - header::size);
}

} // namespace alvis::format
