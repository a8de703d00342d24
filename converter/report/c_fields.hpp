// Which parts of a record a C struct can hold, and whether a compiler would lay them out as recorded.
#pragma once

#include <span>

#include "converter/data/queries.hpp"

namespace alvis {

struct Field {
    alvis_member member;
    bool is_base;
    uint64_t end; // in bits

    [[nodiscard]] alvis_type resolved() const { return alvis_type_resolve(member.type); }
    [[nodiscard]] bool is_unnamed_record() const {
        return *member.name == 0 && !is_base && loader::is_record(alvis_type_kind(resolved()));
    }
};

// By offset. What C cannot hold, such as a base whose tail padding is reused, is left out and becomes a gap.
std::vector<Field> fields_of(alvis_type record);
bool is_natural(alvis_type record, std::span<const Field> fields);

inline uint64_t alignment_of(alvis_type type) { return std::max<uint64_t>(alvis_type_alignment(type), 1); }

} // namespace alvis
