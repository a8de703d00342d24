// The one parser of paths such as `net.ports[1].mode`, `peer->id` and `stats["speed"]`. Freestanding.
#pragma once

#include "format/text.hpp"

namespace alvis::format {

struct PathStep {
    enum class Kind : uint8_t { member, subscript, invalid };

    Kind kind;
    Text text; // the name, or what is between the brackets
};

// Moves `path`, which must not be at its end, past its first step.
[[gnu::always_inline]] inline PathStep take_path_step(const char *&path) {
    if (*path != '[') {
        if (*path == '.') path++;
        if (*path == '-' && path[1] == '>') path += 2;
        const char *name = path;
        while (*path >= 'a' || (*path != 0 && *path != '.' && *path != '[' && *path != '-' && *path != ' ')) path++;
        return {path != name ? PathStep::Kind::member : PathStep::Kind::invalid, {name, path}};
    }
    const char *subscript = ++path;
    for (char quote = 0; *path != 0 && (quote != 0 || *path != ']'); path++) {
        if (quote != 0 && *path == '\\' && path[1] != 0)
            path++;
        else if (*path == quote)
            quote = 0;
        else if (quote == 0 && (*path == '"' || *path == '\''))
            quote = *path;
    }
    if (*path == 0 || path == subscript) return {PathStep::Kind::invalid, {}};
    return {PathStep::Kind::subscript, {subscript, path++}};
}

// False unless `text` is all digits. A number that overflows gives UINT64_MAX.
inline bool parse_index(Text text, uint64_t &index) {
    index = 0;
    for (; !text.empty() && is_digit(*text.begin); text.begin++)
        if (__builtin_mul_overflow(index, 10, &index) || __builtin_add_overflow(index, *text.begin - '0', &index))
            index = UINT64_MAX;
    return text.empty();
}

} // namespace alvis::format
