#include "converter/report/matches.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include <fmt/ranges.h>

#include "converter/data/queries.hpp"
#include "converter/data/texts.hpp"
#include "converter/support/error.hpp"

namespace alvis {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 0; j < b.size(); j++)
            diagonal = std::exchange(
                row[j + 1], std::min({row[j] + 1, row[j + 1] + 1,
                                      diagonal + (std::tolower(c & 0xff) == std::tolower(b[j] & 0xff) ? 0 : 1)}));
    }
    return row.back();
}

// Without keyword, scope or template arguments: those are what people get wrong.
std::string_view stem_of(std::string_view name) {
    name = name.substr(0, name.find('<'));
    return name.substr(name.find_last_of(": ") + 1);
}

std::string suggestions_for(const Database &database, std::string_view name) {
    constexpr std::size_t shown = 4;
    const std::string_view wanted = stem_of(name);
    const std::size_t limit = 1 + std::min<std::size_t>(wanted.size() / 4, 3);
    std::set<std::pair<std::size_t, std::string>> near;
    const auto consider = [&](std::string_view candidate, auto spelling) {
        const std::string_view stem = stem_of(candidate);
        if (stem.empty() || std::max(stem.size(), wanted.size()) - std::min(stem.size(), wanted.size()) > limit) return;
        if (const std::size_t distance = edit_distance(wanted, stem); distance <= limit && distance < wanted.size())
            near.emplace(distance, spelling());
        if (near.size() > shown) near.erase(std::prev(near.end()));
    };
    for (const alvis_type type : database.types())
        if (alvis_type_kind(type) != ALVIS_KIND_TAG) consider(alvis_type_name(type), [&] { return spell(type); });
    for (Texts texts; const alvis_symbol symbol : database.symbols())
        consider(texts.name_of(symbol), [&] { return name_of(symbol); });
    if (near.empty()) return "; if the program does not use it, convert with -fprune=0";
    return fmt::format("; did you mean '{}'?", fmt::join(near | std::views::values, "', '"));
}

// "struct stat" does not mean the function.
std::vector<alvis_symbol> symbols_named(const Database &database, const std::string &name) {
    for (const std::string_view keyword : {"struct ", "class ", "union ", "enum "})
        if (name.starts_with(keyword)) return {};
    return database.find_symbols(name);
}

template <class Handle>
void add_new(std::vector<Handle> &all, std::set<uint32_t> &seen, const std::vector<Handle> &found) {
    std::ranges::copy_if(found, std::back_inserter(all), [&](Handle handle) { return seen.insert(handle.id).second; });
}

} // namespace

bool has_name(const Database &database, const std::string &name) {
    return !database.find_types(name).empty() || !symbols_named(database, name).empty();
}

NameMatches find_all(const Database &database, std::span<const std::string> names) {
    NameMatches matches;
    std::set<uint32_t> seen_types;
    std::set<uint32_t> seen_symbols;
    for (const std::string &name : names) {
        const std::vector<alvis_type> types = database.find_types(name);
        const std::vector<alvis_symbol> symbols = symbols_named(database, name);
        if (types.empty() && symbols.empty()) fail("nothing is named '{}'{}", name, suggestions_for(database, name));
        add_new(matches.types, seen_types, types);
        add_new(matches.symbols, seen_symbols, symbols);
    }
    return matches;
}

std::vector<alvis_type> reached_from(const Database &database, const NameMatches &matches) {
    std::vector<bool> is_reached(alvis_type_count(database.get()));
    std::vector<alvis_type> reached;
    const auto reach = [&](alvis_type type) {
        if (!is_reached[checked(type).id]) reached.push_back(type);
        is_reached[type.id] = true;
    };
    std::ranges::for_each(matches.types, reach);
    for (const alvis_symbol symbol : matches.symbols) reach(alvis_symbol_type(symbol));
    for (std::size_t next = 0; next < reached.size(); next++) for_each_reference(reached[next], reach);
    return reached;
}

} // namespace alvis
