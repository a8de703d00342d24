#include "converter/report/c_names.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "converter/data/queries.hpp"
#include "converter/support/error.hpp"

namespace alvis {
namespace {

std::string integer_of_size(uint64_t size) {
    switch (size) {
    case 1: return "char";
    case 2: return "short";
    case 4: return "int";
    case 8: return "long long";
    case 16: return "__int128";
    default: return "";
    }
}

bool is_made_of_keywords(std::string_view name) {
    return !name.empty() && std::ranges::all_of(name | std::views::split(' '), [](auto word) {
        const std::string_view text(word.begin(), word.end());
        return is_reserved(text) && !text.starts_with("_Float") && text != "__float128";
    });
}

// Empty if C has no such type.
std::string base_name(alvis_type type) {
    const std::string_view name = alvis_type_name(type);
    const alvis_encoding encoding = alvis_type_encoding(type);
    if (name.find("_BitInt") != std::string_view::npos) return "";
    if (is_made_of_keywords(name)) return std::string(name);
    if (has_flag(type, ALVIS_TYPE_COMPLEX)) return "";
    const uint64_t size = alvis_type_size(type);
    switch (encoding) {
    case ALVIS_ENCODING_NULLPTR: return "__typeof__(void *)";
    case ALVIS_ENCODING_FLOAT_X87: return "long double";
    case ALVIS_ENCODING_FLOAT: return size == 4 ? "float" : size == 8 ? "double" : "";
    case ALVIS_ENCODING_BOOL: return size == 1 ? "_Bool" : "";
    default: break;
    }
    const std::string integer = encoding < ALVIS_ENCODING_NULLPTR ? integer_of_size(size) : "";
    const bool is_signed = encoding == ALVIS_ENCODING_SIGNED || encoding == ALVIS_ENCODING_SIGNED_CHAR;
    return integer.empty() ? "" : (is_signed ? "signed " : "unsigned ") + integer;
}

// For each type: 0 if nothing uses it, 1 if it can be written out at its one use, and more otherwise.
std::vector<uint8_t> count_uses(const Database &database) {
    std::vector<uint8_t> uses(alvis_type_count(database.get()));
    for (const alvis_type type : database.types()) {
        const alvis_kind kind = alvis_type_kind(type);
        const auto use = [&](alvis_type used) {
            if (uses[checked(used).id] != 0) return void(uses[used.id] = 2);
            // A signature is written only where a type uses it.
            const alvis_kind used_kind = alvis_type_kind(used);
            if (used_kind == ALVIS_KIND_FUNCTION) for_each_reference(used, [&](alvis_type part) { uses[part.id] = 2; });
            // Pointers and arrays are shared, so what they lead to may be spelled many times.
            const bool is_in_place =
                kind == ALVIS_KIND_TYPEDEF || (loader::is_record(kind) && used_kind != ALVIS_KIND_ENUM);
            uses[used.id] = is_in_place ? 1 : 2;
        };
        if (loader::is_record(kind)) {
            for (const loader::ListKind list : {loader::ListKind::bases, loader::ListKind::members})
                std::ranges::for_each(types_of(type, list), use);
        } else if (loader::is_alias(kind) || (kind >= ALVIS_KIND_POINTER && kind <= ALVIS_KIND_VECTOR)) {
            use(alvis_type_target(type));
        }
    }
    return uses;
}

} // namespace

bool is_inexpressible_in_c(alvis_type type) {
    const alvis_kind kind = alvis_type_kind(type);
    return kind == ALVIS_KIND_OPAQUE || kind == ALVIS_KIND_MEMBER_POINTER ||
           (kind == ALVIS_KIND_BASE && base_name(type).empty());
}

CNames::CNames(const Database &database)
    : places_(alvis_type_count(database.get())), tags_(loader::rows(database.get()->data, format::Table::type_names)),
      ordinary_(loader::rows(database.get()->data, format::Table::enumerators) + (places_.size() / 16)) {
    const std::vector<uint8_t> uses = count_uses(database);
    // Definitions at file scope get the plain names.
    std::vector<alvis_type> later;
    for (const alvis_type type : database.types()) {
        const alvis_kind kind = alvis_type_kind(type);
        if (kind != ALVIS_KIND_BASE && kind != ALVIS_KIND_MEMBER_POINTER &&
            (kind < ALVIS_KIND_STRUCT || kind > ALVIS_KIND_TYPEDEF))
            continue;
        if (kind == ALVIS_KIND_FORWARD || alvis_type_is_local(type) != 0)
            later.push_back(type);
        else
            choose(type, uses[type.id] == 1);
    }
    for (const alvis_type type : later) choose(type, uses[type.id] == 1);
}

void CNames::choose(alvis_type type, bool is_used_once) {
    alvis_kind kind = alvis_type_kind(type);
    const std::string_view name = texts_.name_of(type);
    if (kind == ALVIS_KIND_FORWARD)
        kind = has_flag(type, ALVIS_TYPE_DECLARED_UNION) ? ALVIS_KIND_UNION : ALVIS_KIND_STRUCT;
    const bool is_bytes = is_inexpressible_in_c(type);
    if (kind == ALVIS_KIND_TYPEDEF) {
        std::string changed;
        set(type, name.starts_with("__builtin_") ? c_identifier(name, changed) : ordinary_.claim(name));
    } else if (kind == ALVIS_KIND_BASE && !is_bytes) {
        set(type, base_name(type));
    } else if (kind == ALVIS_KIND_ENUM && (alvis_enumerator_count(type) == 0 || alvis_type_size(type) > 8)) {
        set(type, alvis_type_encoding(type) == ALVIS_ENCODING_SIGNED ? "signed " : "unsigned ",
            integer_of_size(alvis_type_size(type)));
    } else if (!name.empty() || !is_used_once || is_bytes || has_flag(type, ALVIS_TYPE_UNSIZED)) {
        const std::string_view keyword = kind == ALVIS_KIND_ENUM    ? "enum "
                                         : kind == ALVIS_KIND_UNION ? "union "
                                                                    : "struct ";
        const std::string invented = name.empty() ? fmt::format("__unnamed_{}", type.id) : "";
        set(type, keyword, tags_.claim(name.empty() ? invented : name));
    }
}

void CNames::set(alvis_type type, std::string_view first, std::string_view second) {
    const std::size_t start = text_.size();
    if (text_.append(first).append(second).size() > UINT32_MAX)
        fail("the names of its types take more than 4 GiB; choose fewer with `alvis convert --only`");
    places_[type.id] = {static_cast<uint32_t>(start), static_cast<uint32_t>(text_.size() - start)};
}

} // namespace alvis
