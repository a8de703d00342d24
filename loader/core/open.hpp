#pragma once

#include "loader/core/data.hpp"

namespace alvis::loader {

struct Region {
    const unsigned char *begin = nullptr;
    size_t size = 0;
};

bool starts_with_magic(Region region);
// Checks the header and directory of the data at the start of `region`, and fills all of `db`.
alvis_status open_data(alvis_db *db, Region region, bool is_resident);

// The zstd layer. `is_resident` asks for data that stays until the process ends; otherwise `release` frees it.
struct Unpacker {
    alvis_status (*unpack)(Region packed, bool is_resident, Region &unpacked);
    void (*release)(const void *unpacked);
};
// Null unless the layer is linked. It sets this once, before any other constructor runs.
extern const Unpacker *unpacker;

alvis_status fail_to_open(alvis_db *db, alvis_status status);

} // namespace alvis::loader
