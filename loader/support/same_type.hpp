// Only the public API is used here, since the call library shares it.
#pragma once

#include <alvis/fingerprint.h>

namespace alvis::runtime {

// Whether an object of one type can stand for one of the other. Each module has a copy of its own of every type.
inline bool is_interchangeable(alvis_type one, alvis_type other) {
    one = alvis_type_resolve(one);
    other = alvis_type_resolve(other);
    if (one.data == other.data && one.id == other.id) return true;
    // A module may know a handle only by its name.
    if (alvis_type_kind(one) == ALVIS_KIND_FORWARD || alvis_type_kind(other) == ALVIS_KIND_FORWARD)
        return one.data != other.data && __builtin_strcmp(alvis_type_name(one), alvis_type_name(other)) == 0;
    uint64_t first = 0;
    uint64_t second = 0;
    return one.data != other.data && alvis_type_fingerprint(one, ALVIS_BY_VALUE, &first) == ALVIS_OK &&
           alvis_type_fingerprint(other, ALVIS_BY_VALUE, &second) == ALVIS_OK && first == second;
}

} // namespace alvis::runtime
