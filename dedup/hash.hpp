#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>

namespace alvis {

// Folds one more word into a hash. The order of the words matters.
constexpr uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e37'79b9'7f4a'7c15;
    return hash ^ (hash >> 29);
}

// For open-addressing tables: std::hash leaves an integer as it is.
struct MixHash {
    template <class Key>
    std::size_t operator()(Key key) const {
        return mix(0, static_cast<uint64_t>(key));
    }
    template <class Object>
    std::size_t operator()(const Object *key) const {
        return mix(0, reinterpret_cast<uintptr_t>(key));
    }
};

} // namespace alvis
