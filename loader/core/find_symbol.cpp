// Finds functions and variables by name.
#define ALVIS_C_NAMES_
#include "loader/core/name_cursor.hpp"
#include "loader/core/names.hpp"

namespace alvis::loader {
namespace {

enum Wanted : uint8_t { variables = 1, functions = 2 };

void look_up_symbol(const void *data, Text name, unsigned wanted, Matches &matches) {
    const SplitName split = split_name(name);
    const uint32_t count = rows(data, Table::symbols);
    // The last block that starts before the name: equal names may straddle blocks.
    uint32_t block = 0;
    for (uint32_t high = rows(data, Table::name_blocks); high - block > 1;) {
        const uint32_t middle = block + ((high - block) / 2);
        if (NameCursor(data, middle * name_blocks::names_per_block).compare(split.leaf) > 0)
            block = middle;
        else
            high = middle;
    }
    for (NameCursor cursor(data, block * name_blocks::names_per_block); cursor.id() < count; cursor.advance()) {
        const int order = cursor.compare(split.leaf);
        if (order < 0) break;
        if (order > 0) continue;
        const alvis_symbol symbol{data, cursor.id()};
        const uint64_t flags = cell(data, format::symbols::flags, symbol.id);
        const Scope scope = scope_of(symbol);
        if ((wanted & ((flags & ALVIS_SYMBOL_FUNCTION) != 0 ? functions : variables)) == 0) continue;
        if (!scope.matches(split.scope)) continue;
        matches.add(data, symbol.id, ((flags & ALVIS_SYMBOL_REMOVED) != 0 ? 0 : 2) + (scope.is_local() ? 0 : 1));
    }
}

alvis_status find_symbols(const alvis_db *db, const char *name, unsigned wanted, Matches &matches) {
    if (const alvis_status status = status_of(db)) return status;
    look_up_as_in_source(db->data, Text::of(name), look_up_symbol, wanted, matches);
    return matches.status();
}

alvis_status find_symbol(const alvis_db *db, const char *name, Wanted wanted, alvis_symbol *symbol) {
    Matches matches;
    const alvis_status status = find_symbols(db, name, wanted, matches);
    *symbol = status == ALVIS_OK ? alvis_symbol{db->data, matches.best()} : failed_symbol(status);
    return status;
}

} // namespace
} // namespace alvis::loader

using namespace alvis::loader;

alvis_status alvis_find_function(const alvis_db *db, const char *name, alvis_symbol *function) {
    return find_symbol(db, name, functions, function);
}

alvis_status alvis_find_variable(const alvis_db *db, const char *name, alvis_symbol *variable) {
    return find_symbol(db, name, variables, variable);
}

alvis_status alvis_find_symbols(const alvis_db *db, const char *name, alvis_symbol *symbols, size_t capacity,
                                size_t *count) {
    const auto store = [](void *list, size_t index, const void *data, uint32_t id) {
        static_cast<alvis_symbol *>(list)[index] = {data, id};
    };
    Matches matches(store, symbols, capacity);
    const alvis_status status = find_symbols(db, name, functions | variables, matches);
    *count = matches.count();
    return status == ALVIS_AMBIGUOUS ? ALVIS_OK : status;
}
