// Cell access for the whole loader. It is out of line so that the bit arithmetic is in a program once.
#pragma once

#include <alvis/alvis.h>

#include "format/layout.hpp"
#include "format/text.hpp"

namespace alvis::loader {

using format::Column;
using format::Table;
using format::Text;
using format::TextBuffer;

// Bounds on walks that damaged data could make endless. Real programs stay far below both.
constexpr unsigned max_depth = 256;
constexpr uint32_t max_steps = 1U << 22;

uint64_t cell(const void *data, Column column, uint64_t row);
uint32_t rows(const void *data, Table table);
const char *string_cell(const void *data, Column column, uint64_t row);
// The first row whose cell is above `value`, in a sorted column.
uint32_t first_above(const void *data, Column column, uint64_t value);
// Tables hold addresses as distances from the header's base, modulo 2^64.
uint64_t address_base(const void *data);
// The row of a sorted column of addresses that has this one.
constexpr uint32_t no_row = 0xffff'ffff;
uint32_t row_with(const void *data, Column column, uint64_t address);

alvis_status status_of(const alvis_db *db);

inline alvis_type failed_type(alvis_status status) { return {nullptr, static_cast<uint32_t>(status)}; }
inline alvis_symbol failed_symbol(alvis_status status) { return {nullptr, static_cast<uint32_t>(status)}; }
inline alvis_status status_of(alvis_symbol symbol) { return alvis_type_status({symbol.data, symbol.id}); }
alvis_type type_cell(const void *data, Column column, uint64_t row);
uint64_t trait(alvis_type type, Column column);
inline uint64_t link_of(alvis_type type) { return cell(type.data, format::types::link, type.id); }

constexpr bool is_record(alvis_kind kind) { return kind >= ALVIS_KIND_STRUCT && kind <= ALVIS_KIND_UNION; }
constexpr bool is_alias(alvis_kind kind) { return kind >= ALVIS_KIND_TYPEDEF; }
constexpr unsigned qualifier_of(alvis_kind kind) {
    return kind >= ALVIS_KIND_CONST && kind <= ALVIS_KIND_ATOMIC ? 1U << (kind - ALVIS_KIND_CONST) : 0;
}
// The keyword of a forward declaration or an opaque type.
constexpr alvis_kind declared_kind(unsigned flags) {
    if ((flags & ALVIS_TYPE_DECLARED_ENUM) != 0) return ALVIS_KIND_ENUM;
    return (flags & ALVIS_TYPE_DECLARED_UNION) != 0 ? ALVIS_KIND_UNION : ALVIS_KIND_STRUCT;
}

// Ends the text in a caller's buffer, as every call that writes text does.
alvis_status finish_text(TextBuffer &out, size_t *length, alvis_status status);

} // namespace alvis::loader
