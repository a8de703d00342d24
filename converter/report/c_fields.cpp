#include "converter/report/c_fields.hpp"

#include <algorithm>

#include "converter/report/c_names.hpp"

namespace alvis {
namespace {

bool is_empty_class(alvis_type type, unsigned depth = 0) {
    if (alvis_type_size(type) != 1 || !loader::is_record(alvis_type_kind(type)) || alvis_member_count(type) != 0)
        return false;
    constexpr unsigned deep_enough = 4; // either answer gives the same layout
    return depth == deep_enough || std::ranges::all_of(bases_of(type), [&](const alvis_member &base) {
               return is_empty_class(alvis_type_resolve(base.type), depth + 1);
           });
}

bool overlaps_neighbour(const Field &field, std::span<const Field> all) {
    return (&field != &all.front() && (&field - 1)->end > field.member.bit_offset) ||
           (&field != &all.back() && field.end > (&field + 1)->member.bit_offset);
}

bool is_beyond_c(const Field &field) {
    const alvis_member &member = field.member;
    if (*member.name == 0 && !field.is_base && !field.is_unnamed_record()) return true;
    if (member.bit_size != 0)
        return is_inexpressible_in_c(field.resolved()) || member.bit_size > alvis_type_size(field.resolved()) * 8;
    if (field.end != member.bit_offset) return false;
    const alvis_type type = field.resolved();
    return has_flag(has_flag(type, ALVIS_TYPE_UNBOUNDED) ? alvis_type_target(type) : type, ALVIS_TYPE_UNSIZED);
}

} // namespace

std::vector<Field> fields_of(alvis_type record) {
    const auto members = members_of(record);
    std::vector<Field> all;
    all.reserve(members.size());
    for (const alvis_member &base : bases_of(record))
        if ((base.flags & ALVIS_MEMBER_VIRTUAL) == 0 && !is_empty_class(alvis_type_resolve(base.type)))
            all.push_back({base, true, end_of(base)});
    for (const alvis_member &member : members) all.push_back({member, false, end_of(member)});
    const auto offset = [](const Field &field) { return field.member.bit_offset; };
    if (!std::ranges::is_sorted(all, {}, offset)) std::ranges::stable_sort(all, {}, offset);
    const bool is_union = alvis_type_kind(record) == ALVIS_KIND_UNION;
    const uint64_t size = alvis_type_size(record) * 8;
    std::vector<Field> fields;
    fields.reserve(all.size());
    for (const Field &field : all) {
        if (field.end > size || is_beyond_c(field)) continue;
        if (!is_union && overlaps_neighbour(field, all) && is_empty_class(field.resolved())) continue;
        // What is overlapped is a class whose tail padding was reused.
        if (!is_union && !fields.empty() && fields.back().end > offset(field)) fields.pop_back();
        if (is_union ? offset(field) == 0 : fields.empty() || fields.back().end <= offset(field))
            fields.push_back(field);
    }
    return fields;
}

bool is_natural(alvis_type record, std::span<const Field> fields) {
    const bool is_union = alvis_type_kind(record) == ALVIS_KIND_UNION;
    uint64_t end = 0;
    uint64_t alignment = 1;
    for (const auto &[member, is_base, member_end] : fields) {
        const uint64_t own_alignment = alignment_of(member.type);
        // An unnamed member takes no attribute.
        const uint64_t unit = std::max(own_alignment, *member.name != 0 ? member.alignment : 0) * 8;
        uint64_t next = is_union ? 0 : end;
        if (member.bit_size == 0 || member.alignment > own_alignment ||
            (next % unit) + member.bit_size > alvis_type_size(member.type) * 8)
            next = align_up(next, unit);
        if (next != member.bit_offset) return false;
        end = std::max(end, member_end);
        alignment = std::max(alignment, unit / 8);
    }
    const bool is_alignment_right =
        has_flag(record, ALVIS_TYPE_ALIGNED) ? alignment <= alignment_of(record) : alignment == alignment_of(record);
    return is_alignment_right && align_up(end, alignment_of(record) * 8) == alvis_type_size(record) * 8;
}

} // namespace alvis
