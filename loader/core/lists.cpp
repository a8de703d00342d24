#include "loader/core/lists.hpp"

using namespace alvis;
using namespace alvis::loader;
namespace traits = format::traits;

namespace alvis::loader {

List list_of(alvis_type type, ListKind kind) {
    type = alvis_type_resolve(type);
    if (type.data == nullptr) return {nullptr, 0, 0, alvis_type_status(type)};
    const alvis_kind type_kind = alvis_type_kind(type);
    uint64_t first = link_of(type);
    uint64_t count = trait(type, traits::count);
    Table table = Table::members;
    bool fits = is_record(type_kind);
    if (kind == ListKind::enumerators) {
        table = Table::enumerators;
        fits = type_kind == ALVIS_KIND_ENUM;
    } else if (kind == ListKind::parameters) {
        table = Table::signatures;
        fits = type_kind == ALVIS_KIND_FUNCTION;
        first++; // past the result
    } else if (kind != ListKind::members) {
        first += count;
        count = trait(type, traits::extra);
        if (kind == ListKind::arguments) {
            first += count;
            count = trait(type, traits::arguments);
        }
    }
    if (!fits) return {nullptr, 0, 0, ALVIS_WRONG_KIND};
    const uint32_t available = rows(type.data, table);
    if (first > available || count > available - first) return {nullptr, 0, 0, ALVIS_DAMAGED};
    return {type.data, static_cast<uint32_t>(first), static_cast<uint32_t>(count), ALVIS_OK};
}

alvis_member member_in(const List &list, uint32_t index) {
    const uint32_t row = list.first + index;
    const uint64_t place = cell(list.data, format::members::place, row);
    return {string_cell(list.data, format::members::name, row),
            type_cell(list.data, format::members::type, row),
            cell(list.data, format::places::offset, place),
            cell(list.data, format::places::bit_size, place),
            format::alignment_from_code(cell(list.data, format::places::alignment, place)),
            static_cast<unsigned>(cell(list.data, format::places::flags, place))};
}

alvis_enumerator enumerator_in(const List &list, uint32_t index) {
    const uint32_t row = list.first + index;
    const uint64_t value = cell(list.data, format::enumerators::value, row);
    const uint64_t flip = cell(list.data, format::values::inverted, value) != 0 ? ~uint64_t{0} : 0;
    return {string_cell(list.data, format::enumerators::name, row),
            static_cast<int64_t>(cell(list.data, format::values::low, value) ^ flip),
            static_cast<int64_t>(cell(list.data, format::values::high, value) ^ flip)};
}

} // namespace alvis::loader

namespace {

alvis_status read_member(alvis_type record, ListKind kind, uint32_t index, alvis_member *member) {
    const List list = list_of(record, kind);
    const alvis_status status = list.check(index);
    *member = status == ALVIS_OK ? member_in(list, index) : alvis_member{"", failed_type(status), 0, 0, 0, 0};
    return status;
}

// By name, or by value if there is no name.
alvis_status find_enumerator(alvis_type enumeration, const char *name, int64_t value, alvis_enumerator *found) {
    const List list = list_of(enumeration, ListKind::enumerators);
    const int64_t high = value < 0 && alvis_type_encoding(enumeration) == ALVIS_ENCODING_SIGNED ? -1 : 0;
    for (uint32_t index = 0; index < list.count; index++) {
        *found = enumerator_in(list, index);
        if (name != nullptr ? __builtin_strcmp(found->name, name) == 0 : found->value == value && found->high == high)
            return ALVIS_OK;
    }
    *found = {"", 0, 0};
    return list.status != ALVIS_OK ? list.status : ALVIS_NOT_FOUND;
}

} // namespace

uint32_t alvis_member_count(alvis_type record) { return list_of(record, ListKind::members).count; }
uint32_t alvis_base_count(alvis_type record) { return list_of(record, ListKind::bases).count; }
uint32_t alvis_argument_count(alvis_type record) { return list_of(record, ListKind::arguments).count; }
uint32_t alvis_enumerator_count(alvis_type enumeration) { return list_of(enumeration, ListKind::enumerators).count; }
uint32_t alvis_parameter_count(alvis_type function) { return list_of(function, ListKind::parameters).count; }

alvis_status alvis_member_at(alvis_type record, uint32_t index, alvis_member *member) {
    return read_member(record, ListKind::members, index, member);
}

alvis_status alvis_base_at(alvis_type record, uint32_t index, alvis_member *base) {
    return read_member(record, ListKind::bases, index, base);
}

alvis_status alvis_argument_at(alvis_type record, uint32_t index, alvis_argument *argument) {
    alvis_member row;
    const alvis_status status = read_member(record, ListKind::arguments, index, &row);
    *argument = {row.type, static_cast<int64_t>(row.bit_offset), row.flags};
    return status;
}

alvis_status alvis_enumerator_at(alvis_type enumeration, uint32_t index, alvis_enumerator *enumerator) {
    const List list = list_of(enumeration, ListKind::enumerators);
    const alvis_status status = list.check(index);
    *enumerator = status == ALVIS_OK ? enumerator_in(list, index) : alvis_enumerator{"", 0, 0};
    return status;
}

alvis_status alvis_find_enumerator(alvis_type enumeration, const char *name, alvis_enumerator *enumerator) {
    return find_enumerator(enumeration, name, 0, enumerator);
}

alvis_status alvis_find_enumerator_by_value(alvis_type enumeration, int64_t value, alvis_enumerator *enumerator) {
    return find_enumerator(enumeration, nullptr, value, enumerator);
}

alvis_status alvis_parameter_at(alvis_type function, uint32_t index, alvis_type *parameter) {
    const List list = list_of(function, ListKind::parameters);
    const alvis_status status = list.check(index);
    *parameter =
        status == ALVIS_OK ? type_cell(list.data, format::signatures::type, list.first + index) : failed_type(status);
    return alvis_type_status(*parameter);
}
