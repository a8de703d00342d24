// PE and Mach-O headers are edited, not rebuilt, so that what Alvis does not know in them is kept.
#pragma once

#include "converter/support/bytes.hpp"
#include "converter/support/error.hpp"

namespace alvis {

// A number at a fixed place in a record. Every access is checked against the record's size.
struct Field {
    uint64_t offset;
    uint8_t size;
    std::endian order = std::endian::little;

    [[nodiscard]] constexpr Field after(uint64_t start) const { return {start + offset, size, order}; }
};

inline uint64_t get(Bytes record, Field field) {
    return load_number(slice(record, field.offset, field.size, "a header"), field.order);
}

inline void set(std::span<uint8_t> record, Field field, uint64_t value) {
    slice(record, field.offset, field.size, "a header");
    if (field.size < sizeof value && value >> (8 * field.size) != 0)
        fail("with the data, it would pass its format's limit of 4 GiB; add --strip, or keep fewer types");
    store_number(record.subspan(field.offset, field.size), value, field.order);
}

} // namespace alvis
