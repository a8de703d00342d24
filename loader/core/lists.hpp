// The runs of rows that belong to a type: its members, bases, template arguments, enumerators or parameters.
#pragma once

#include "loader/core/data.hpp"

namespace alvis::loader {

enum class ListKind : uint8_t { members, bases, arguments, enumerators, parameters };

struct List {
    const void *data;
    uint32_t first;
    uint32_t count;
    alvis_status status; // why the type has no such list

    [[nodiscard]] alvis_status check(uint32_t index) const {
        return status != ALVIS_OK || index < count ? status : ALVIS_OUT_OF_RANGE;
    }
};

List list_of(alvis_type type, ListKind kind);
alvis_member member_in(const List &list, uint32_t index);
alvis_enumerator enumerator_in(const List &list, uint32_t index);
// As alvis_find_member, for a path that may also end at a space. It moves `path` to that end.
alvis_status find_member(alvis_type record, const char *&path, alvis_member &member);

} // namespace alvis::loader
