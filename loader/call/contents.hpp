// What a calling convention asks about a struct or a union: which kinds of number lie where in it.
#pragma once

#include <alvis/alvis.h>

namespace alvis::call {

struct Contents {
    // No convention here looks at the members of anything larger.
    static constexpr unsigned register_bytes = 16;

    const char *refusal = nullptr; // why no convention can pass it
    // A bit for each of the first bytes. Pointers and bit-fields are integers.
    uint32_t integer_bytes = 0;
    uint32_t float_bytes = 0;
    bool has_float = false;
    bool has_x87 = false;
    bool has_other_wide_float = false;
    bool has_misaligned_number = false;
    // A misaligned struct, or a misaligned number after an array's first element. Only clang minds these.
    bool has_disputed_part = false;
};

Contents contents_of(alvis_type record);
// A record's bases, and then its members.
inline uint32_t part_count(alvis_type record) { return alvis_base_count(record) + alvis_member_count(record); }
alvis_member part_at(alvis_type record, uint32_t index);

} // namespace alvis::call
