#include "converter/data/queries.hpp"

#include <fmt/format.h>

namespace alvis {
namespace {

template <class Owner>
std::vector<alvis_annotation> annotations(Owner owner, alvis_status (*at)(Owner, uint32_t, alvis_annotation *)) {
    std::vector<alvis_annotation> all;
    if (loader::rows(owner.data, format::Table::annotations) == 0) return all;
    for (alvis_annotation next; at(owner, static_cast<uint32_t>(all.size()), &next) == ALVIS_OK;) all.push_back(next);
    return all;
}

} // namespace

std::vector<alvis_annotation> annotations_of(alvis_type type) { return annotations(type, alvis_type_annotation_at); }
std::vector<alvis_annotation> annotations_of(alvis_symbol symbol) {
    return annotations(symbol, alvis_symbol_annotation_at);
}

std::string decimal(const alvis_enumerator &enumerator, alvis_encoding encoding) {
    if (enumerator.high == 0) return fmt::format_int(static_cast<uint64_t>(enumerator.value)).str();
    __extension__ using Wide = __int128;
    __extension__ using UnsignedWide = unsigned __int128;
    const UnsignedWide bits =
        UnsignedWide{static_cast<uint64_t>(enumerator.high)} << 64 | static_cast<uint64_t>(enumerator.value);
    return encoding == ALVIS_ENCODING_SIGNED ? fmt::format("{}", static_cast<Wide>(bits)) : fmt::format("{}", bits);
}

std::optional<uint64_t> address_of(alvis_symbol symbol) {
    uint64_t address = 0;
    return alvis_symbol_address(symbol, &address) == ALVIS_OK ? std::optional(address) : std::nullopt;
}

std::string_view kind_name(alvis_kind kind) {
    static constexpr std::array<std::string_view, ALVIS_KIND_TAG + 1> names = {
        "void",           "base",     "pointer", "reference", "rvalue_reference",
        "member_pointer", "array", //
        "vector",         "function", "struct",  "class",     "union",
        "enum",           "forward",  "opaque",  "typedef",   "const",
        "volatile",       "restrict", "atomic",  "tag"};
    return names.at(kind);
}

} // namespace alvis
