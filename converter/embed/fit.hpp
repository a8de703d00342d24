#pragma once

#include "converter/data/database.hpp"
#include "converter/object/object_file.hpp"

namespace alvis {

// Throws if the data is from another build, or lacks one of the binary's ALVIS_TYPE_OF markers.
void require_fit(const Database &data, const ObjectFile &binary);

// Throws if the binary uses the loader, and lacks the layer that reads compressed data.
void require_unpacker(const ObjectFile &binary);

} // namespace alvis
