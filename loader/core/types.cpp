// What any type can be asked.
#include "loader/core/names.hpp"

using namespace alvis;
using namespace alvis::loader;
namespace traits = format::traits;

namespace {

alvis_type strip_aliases(alvis_type type, unsigned &qualifiers) {
    for (uint32_t left = rows(type.data, Table::types);; left--) {
        const alvis_kind kind = alvis_type_kind(type);
        if (!is_alias(kind)) return type;
        if (left == 0) return failed_type(ALVIS_DAMAGED);
        qualifiers |= qualifier_of(kind);
        type = type_cell(type.data, format::types::link, type.id);
    }
}

} // namespace

uint32_t alvis_type_count(const alvis_db *db) { return rows(db->data, Table::types); }

alvis_status alvis_type_at(const alvis_db *db, uint32_t id, alvis_type *type) {
    alvis_status status = status_of(db);
    if (status == ALVIS_OK && id >= alvis_type_count(db)) status = ALVIS_OUT_OF_RANGE;
    *type = status == ALVIS_OK ? alvis_type{db->data, id} : failed_type(status);
    return status;
}

alvis_status alvis_type_status(alvis_type type) {
    if (type.data != nullptr) return ALVIS_OK;
    return type.id == ALVIS_OK ? ALVIS_CLOSED : static_cast<alvis_status>(type.id);
}

alvis_kind alvis_type_kind(alvis_type type) {
    const uint64_t kind = trait(type, traits::kind);
    // A kind from a later minor version still has a right size.
    return kind <= ALVIS_KIND_TAG ? static_cast<alvis_kind>(kind) : ALVIS_KIND_OPAQUE;
}

unsigned alvis_type_flags(alvis_type type) {
    return type.data != nullptr ? static_cast<unsigned>(trait(type, traits::flags)) : unsigned{ALVIS_TYPE_UNSIZED};
}

const char *alvis_type_name(alvis_type type) {
    return string_cell(type.data, format::type_names::name, uint64_t{type.id} - 1);
}

int alvis_type_is_local(alvis_type type) { return scope_of(type).is_local() ? 1 : 0; }

uint64_t alvis_type_size(alvis_type type) { return trait(type, traits::size); }

uint64_t alvis_type_alignment(alvis_type type) { return format::alignment_from_code(trait(type, traits::alignment)); }

alvis_type alvis_type_target(alvis_type type) {
    if (type.data == nullptr) return type;
    const alvis_kind kind = alvis_type_kind(type);
    if (kind == ALVIS_KIND_FUNCTION) return type_cell(type.data, format::signatures::type, link_of(type));
    if (kind == ALVIS_KIND_ENUM)
        return type_cell(type.data, traits::extra, cell(type.data, format::types::traits, type.id));
    const bool has_target = is_alias(kind) || (kind >= ALVIS_KIND_POINTER && kind <= ALVIS_KIND_VECTOR);
    return has_target ? type_cell(type.data, format::types::link, type.id) : failed_type(ALVIS_WRONG_KIND);
}

alvis_type alvis_type_resolve(alvis_type type) {
    unsigned qualifiers = 0;
    return strip_aliases(type, qualifiers);
}

unsigned alvis_type_qualifiers(alvis_type type) {
    unsigned qualifiers = 0;
    strip_aliases(type, qualifiers);
    return qualifiers;
}

alvis_encoding alvis_type_encoding(alvis_type type) {
    const uint64_t encoding = trait(alvis_type_resolve(type), traits::encoding);
    return encoding <= ALVIS_ENCODING_FLOAT_UNKNOWN ? static_cast<alvis_encoding>(encoding) : ALVIS_ENCODING_NONE;
}

uint64_t alvis_type_bits(alvis_type type) {
    type = alvis_type_resolve(type);
    const uint64_t stated = alvis_type_kind(type) == ALVIS_KIND_BASE ? trait(type, traits::count) : 0;
    return stated != 0 ? stated : alvis_type_size(type) * 8;
}

uint64_t alvis_type_length(alvis_type type) {
    type = alvis_type_resolve(type);
    const alvis_kind kind = alvis_type_kind(type);
    return kind == ALVIS_KIND_ARRAY || kind == ALVIS_KIND_VECTOR ? trait(type, traits::count) : 0;
}

alvis_type alvis_type_class(alvis_type type) {
    type = alvis_type_resolve(type);
    if (type.data == nullptr) return type;
    if (alvis_type_kind(type) != ALVIS_KIND_MEMBER_POINTER) return failed_type(ALVIS_WRONG_KIND);
    return type_cell(type.data, traits::extra, cell(type.data, format::types::traits, type.id));
}
