// The loader's queries as ranges and values. They throw where the data is damaged.
#pragma once

#include "converter/data/database.hpp"
#include "loader/core/lists.hpp"

namespace alvis {

inline alvis_type checked(alvis_type type) {
    if (type.data == nullptr) require(alvis_type_status(type));
    return type;
}

// Each row is read when it is asked for. A type of another kind has none.
template <class Read>
auto rows_of(alvis_type type, loader::ListKind kind, Read read) {
    const loader::List list = loader::list_of(type, kind);
    if (list.status == ALVIS_DAMAGED) require(ALVIS_DAMAGED);
    return std::views::iota(0U, list.count) |
           std::views::transform([list, read](uint32_t index) { return read(list, index); });
}

// Only the types of a list's rows, which takes one cell of each.
inline auto types_of(alvis_type type, loader::ListKind kind) {
    const format::Column column =
        kind == loader::ListKind::parameters ? format::signatures::type : format::members::type;
    return rows_of(type, kind, [column](const loader::List &list, uint32_t index) {
        return checked(loader::type_cell(list.data, column, list.first + index));
    });
}

inline auto members_of(alvis_type record) { return rows_of(record, loader::ListKind::members, loader::member_in); }
inline auto bases_of(alvis_type record) { return rows_of(record, loader::ListKind::bases, loader::member_in); }
inline auto parameters_of(alvis_type function) { return types_of(function, loader::ListKind::parameters); }
inline auto arguments_of(alvis_type record) {
    return rows_of(record, loader::ListKind::arguments, [record](const loader::List &, uint32_t index) {
        alvis_argument argument;
        require(alvis_argument_at(record, index, &argument));
        return argument;
    });
}
inline auto enumerators_of(alvis_type enumeration) {
    return rows_of(enumeration, loader::ListKind::enumerators, [enumeration](const loader::List &, uint32_t index) {
        alvis_enumerator enumerator;
        require(alvis_enumerator_at(enumeration, index, &enumerator));
        return enumerator;
    });
}

std::vector<alvis_annotation> annotations_of(alvis_type type);
std::vector<alvis_annotation> annotations_of(alvis_symbol symbol);

// Calls `visit` with every type that a type refers to.
template <class Visit>
void for_each_reference(alvis_type type, Visit visit) {
    using enum loader::ListKind;
    const alvis_kind kind = alvis_type_kind(type);
    if (loader::is_record(kind)) {
        for (const loader::ListKind list : {bases, members, arguments})
            for (const alvis_type used : types_of(type, list)) visit(used);
        return;
    }
    if (const alvis_type target = alvis_type_target(type); target.data != nullptr || target.id != ALVIS_WRONG_KIND)
        visit(checked(target));
    if (kind == ALVIS_KIND_MEMBER_POINTER) visit(checked(alvis_type_class(type)));
    if (kind == ALVIS_KIND_FUNCTION)
        for (const alvis_type parameter : parameters_of(type)) visit(parameter);
}

std::string decimal(const alvis_enumerator &enumerator, alvis_encoding encoding);
std::optional<uint64_t> address_of(alvis_symbol symbol);
std::string_view kind_name(alvis_kind kind);

// The bit at which a member ends.
inline uint64_t end_of(const alvis_member &member) {
    return member.bit_offset + (member.bit_size != 0 ? member.bit_size : alvis_type_size(member.type) * 8);
}

inline bool has_body(alvis_type type) {
    const alvis_kind kind = alvis_type_kind(type);
    return loader::is_record(kind) || kind == ALVIS_KIND_ENUM;
}
inline bool has_flag(alvis_type type, unsigned flag) { return (alvis_type_flags(type) & flag) != 0; }
inline bool has_flag(alvis_symbol symbol, unsigned flag) { return (alvis_symbol_flags(symbol) & flag) != 0; }

} // namespace alvis
