// Finds types by what source may write and DWARF does not: default arguments left out, or a typedef as a scope.
#pragma once

#include "loader/core/names.hpp"

namespace alvis::loader {

// Within a leaf that has template arguments.
struct Position {
    void pass(char c) {
        if (c == '<' || c == '(') depth++;
        if (c == '>' || c == ')') depth--;
        if (c == ',' && depth == 1) argument++;
    }

    int depth = 0;
    uint32_t argument = 0; // of the outermost list
};

inline Position position_after(Text start_of_leaf) {
    Position position;
    for (const char *at = start_of_leaf.begin; at != start_of_leaf.end; at++) position.pass(*at);
    return position;
}

// A `Lookup`, for a name in normal form. `vector<int>` stands for `vector<int, std::allocator<int>>`.
void look_up_short_form(const void *data, Text whole, unsigned keyword, Matches &matches);

} // namespace alvis::loader
