#pragma once

#include "converter/data/database.hpp"

namespace alvis {

struct NameMatches {
    std::vector<alvis_type> types;
    std::vector<alvis_symbol> symbols;
};

bool has_name(const Database &database, const std::string &name);

// Everything of these names, each once. Throws, and suggests near names, if one matches nothing.
NameMatches find_all(const Database &database, std::span<const std::string> names);

// The matching types, and after them each other type that the matches lead to.
std::vector<alvis_type> reached_from(const Database &database, const NameMatches &matches);

} // namespace alvis
