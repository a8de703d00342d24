// Finds types by name. Named types are sorted by leaf, and a hash table points at the first of each leaf.
#define ALVIS_C_NAMES_
#include "loader/core/names.hpp"

namespace alvis::loader {
namespace {

unsigned take_keyword(Text &name) {
    struct Keyword {
        char text[8];
        uint8_t size;
        uint8_t kind;
    };
    static constexpr Keyword keywords[] = {{"struct ", 7, ALVIS_KIND_STRUCT},
                                           {"class ", 6, ALVIS_KIND_STRUCT},
                                           {"union ", 6, ALVIS_KIND_UNION},
                                           {"enum ", 5, ALVIS_KIND_ENUM}};
    while (*name.begin == ' ') name.begin++;
    for (const Keyword &keyword : keywords) {
        if (*name.begin != keyword.text[0] || __builtin_strncmp(name.begin, keyword.text, keyword.size) != 0) continue;
        name.begin += keyword.size;
        return keyword.kind;
    }
    return 0;
}

alvis_status find_types(const alvis_db *db, const char *spelled, Matches &matches) {
    if (const alvis_status status = status_of(db)) return status;
    Text name = Text::of(spelled);
    const unsigned keyword = take_keyword(name);
    look_up_as_in_source(db->data, name, look_up_type, keyword, matches);
    if (matches.count() == 0 && name.equals("void")) matches.add(db->data, 0, 0);
    return matches.status();
}

} // namespace

void offer_type(alvis_type type, Text scope, unsigned keyword, Matches &matches) {
    alvis_kind kind = alvis_type_kind(type);
    const Scope around = scope_of(type);
    if (kind == ALVIS_KIND_TAG || !(around.is_global() ? scope.empty() : around.matches(scope))) return;
    unsigned rank = kind == ALVIS_KIND_TYPEDEF || kind == ALVIS_KIND_BASE ? 2 : 1;
    if (kind == ALVIS_KIND_FORWARD || kind == ALVIS_KIND_OPAQUE) {
        rank = kind == ALVIS_KIND_OPAQUE ? 1 : 0;
        kind = declared_kind(alvis_type_flags(type));
    }
    if (kind == ALVIS_KIND_CLASS) kind = ALVIS_KIND_STRUCT;
    if (keyword == 0 || keyword == kind) matches.add(type.data, type.id, rank);
}

void look_up_type(const void *data, Text name, unsigned filter, Matches &matches) {
    const SplitName split = split_name(name);
    if (split.leaf.empty()) return;
    const uint32_t slots = rows(data, Table::name_index);
    uint32_t slot = format::first_slot(split.leaf.begin, split.leaf.size(), slots);
    for (uint32_t probes = 0; probes < slots; probes++, slot = slot + 1 == slots ? 0 : slot + 1) {
        auto id = static_cast<uint32_t>(cell(data, format::name_index::type, slot));
        if (id == 0) break;
        const char *leaf = alvis_type_name({data, id});
        if (*leaf != *split.leaf.begin || !split.leaf.equals(leaf)) continue;
        // Equal leaves are one string.
        for (const uint32_t last = rows(data, Table::type_names); id <= last && alvis_type_name({data, id}) == leaf;
             id++)
            offer_type({data, id}, split.scope, filter, matches);
        break;
    }
}

} // namespace alvis::loader

using namespace alvis::loader;

alvis_status alvis_find_type(const alvis_db *db, const char *name, alvis_type *type) {
    Matches matches;
    const alvis_status status = find_types(db, name, matches);
    *type = status == ALVIS_OK ? alvis_type{db->data, matches.best()} : failed_type(status);
    return status;
}

alvis_status alvis_find_types(const alvis_db *db, const char *name, alvis_type *types, size_t capacity, size_t *count) {
    const auto store = [](void *list, size_t index, const void *data, uint32_t id) {
        static_cast<alvis_type *>(list)[index] = {data, id};
    };
    Matches matches(store, types, capacity);
    const alvis_status status = find_types(db, name, matches);
    *count = matches.count();
    return status == ALVIS_AMBIGUOUS ? ALVIS_OK : status;
}
