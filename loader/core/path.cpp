// Paths such as `net.ports[1].mode`.
#include "format/member_path.hpp"
#include "loader/core/lists.hpp"

namespace alvis::loader {
namespace {

// Name lookup as C and C++ do it: the record's own members and those of its unnamed ones, then its bases.
class MemberSearch {
public:
    MemberSearch(Text name, alvis_member &result) : name_(name), result_(result) {}

    alvis_status search_record(alvis_type record, uint64_t bit_offset, unsigned depth) {
        uint32_t part_count = 0;
        if (const alvis_status status = count_parts(record, ListKind::members, part_count))
            return depth == 0 ? status : ALVIS_NOT_FOUND;
        if (depth > max_depth) return ALVIS_TOO_DEEP;
        for (uint32_t index = 0; index < part_count; index++) {
            if (++steps_ > max_steps) return ALVIS_TOO_DEEP;
            if (!load_part(record, ListKind::members, index, bit_offset)) continue;
            if (*part_.name != 0) {
                result_ = part_;
                return ALVIS_OK;
            }
            const alvis_status status = search_record(part_.type, part_.bit_offset, depth + 1);
            if (status != ALVIS_NOT_FOUND) return status;
        }
        alvis_status result = ALVIS_NOT_FOUND;
        count_parts(record, ListKind::bases, part_count);
        for (uint32_t index = 0; index < part_count; index++) {
            if (++steps_ > max_steps) return ALVIS_TOO_DEEP;
            load_part(record, ListKind::bases, index, bit_offset);
            const bool is_virtual = (part_.flags & ALVIS_MEMBER_VIRTUAL) != 0;
            const uint64_t previous_offset = result_.bit_offset;
            const alvis_status status = search_record(part_.type, part_.bit_offset, depth + 1);
            if (status == ALVIS_NOT_FOUND) continue;
            if (status != ALVIS_OK) return status;
            if (is_virtual) return ALVIS_NO_ADDRESS;
            if (result == ALVIS_OK && result_.bit_offset != previous_offset) return ALVIS_AMBIGUOUS;
            result = ALVIS_OK;
        }
        return result;
    }

private:
    // These two are not inlined, so that the recursion has a small frame: standard types have many levels of bases.
    [[gnu::noinline]] static alvis_status count_parts(alvis_type record, ListKind kind, uint32_t &count) {
        const List parts = list_of(record, kind);
        count = parts.count;
        return parts.status;
    }

    // False for a member that has another name.
    [[gnu::noinline]] bool load_part(alvis_type record, ListKind kind, uint32_t index, uint64_t bit_offset) {
        const List parts = list_of(record, kind);
        const char *name =
            kind == ListKind::members ? string_cell(parts.data, format::members::name, parts.first + index) : "";
        if (*name != 0 && (*name != *name_.begin || !name_.equals(name))) return false;
        part_ = member_in(parts, index);
        part_.bit_offset += bit_offset;
        return true;
    }

    Text name_;
    alvis_member &result_;
    alvis_member part_;
    uint32_t steps_ = 0;
};

alvis_status take_index(Text subscript, alvis_member &at) {
    uint64_t index = 0;
    if (!format::parse_index(subscript, index)) return ALVIS_NOT_FOUND;
    const alvis_type array = alvis_type_resolve(at.type);
    const alvis_kind kind = alvis_type_kind(array);
    if (array.data == nullptr) return alvis_type_status(array);
    if (kind != ALVIS_KIND_ARRAY && kind != ALVIS_KIND_VECTOR) return ALVIS_WRONG_KIND;
    // A length of 0 is the old way to write a flexible array.
    if (const uint64_t length = alvis_type_length(array); length != 0 && index >= length) return ALVIS_OUT_OF_RANGE;
    at.type = alvis_type_target(array);
    if ((alvis_type_flags(at.type) & ALVIS_TYPE_UNSIZED) != 0) return ALVIS_NO_ADDRESS;
    const bool overflows = __builtin_mul_overflow(index, alvis_type_size(at.type) * 8, &index) ||
                           __builtin_add_overflow(at.bit_offset, index, &at.bit_offset);
    return overflows ? ALVIS_OUT_OF_RANGE : ALVIS_OK;
}

} // namespace

alvis_status find_member(alvis_type record, const char *&path, alvis_member &member) {
    member = {"", record, 0, 0, 0, 0};
    alvis_status status = alvis_type_status(record);
    while (status == ALVIS_OK) {
        const format::PathStep step = format::take_path_step(path);
        if (step.kind == format::PathStep::Kind::invalid) return ALVIS_NOT_FOUND;
        status = step.kind == format::PathStep::Kind::member
                     ? MemberSearch(step.text, member).search_record(member.type, member.bit_offset, 0)
                     : take_index(step.text, member);
        if (*path == 0 || *path == ' ') break;
    }
    return status;
}

} // namespace alvis::loader

using namespace alvis::loader;

alvis_status alvis_find_member(alvis_type record, const char *path, alvis_member *member) {
    alvis_status status = find_member(record, path, *member);
    if (status == ALVIS_OK && *path != 0) status = ALVIS_NOT_FOUND;
    if (status != ALVIS_OK) *member = {"", failed_type(status), 0, 0, 0, 0};
    return status;
}
