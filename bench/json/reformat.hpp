// Other forms of the same document. The input must be valid JSON with no whitespace between tokens.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

struct FormatOptions {
    size_t indent_width = 0;
    bool reverse_keys = false;
};

// Removes a string, a number or a literal from the start of `json`, and returns it.
inline std::string_view consume_scalar(std::string_view &json) {
    size_t length = 1;
    if (json.front() == '"') {
        while (json[length] != '"') length += json[length] == '\\' ? 2U : 1U;
        length++;
    } else {
        length = std::min(json.find_first_of(",]}"), json.size());
    }
    const std::string_view scalar = json.substr(0, length);
    json.remove_prefix(length);
    return scalar;
}

inline std::string reformat_value(std::string_view &json, FormatOptions options, size_t depth) {
    if (json.front() != '{' && json.front() != '[') return std::string(consume_scalar(json));
    const bool is_object = json.front() == '{';
    const char closing_bracket = is_object ? '}' : ']';
    std::string output(1, json.front());
    json.remove_prefix(1);
    std::vector<std::string> elements;
    while (json.front() != closing_bracket) {
        if (!elements.empty()) json.remove_prefix(1);
        std::string &element = elements.emplace_back();
        if (is_object) {
            element.append(consume_scalar(json)).append(options.indent_width != 0 ? ": " : ":");
            json.remove_prefix(1);
        }
        element += reformat_value(json, options, depth + 1);
    }
    json.remove_prefix(1);
    if (is_object && options.reverse_keys) std::ranges::reverse(elements);
    const auto start_line = [&](size_t level) {
        if (options.indent_width != 0) output.append("\n").append(level * options.indent_width, ' ');
    };
    for (size_t index = 0; index < elements.size(); index++) {
        if (index != 0) output += ',';
        start_line(depth + 1);
        output += elements[index];
    }
    if (!elements.empty()) start_line(depth);
    return output += closing_bracket;
}

inline std::string reformat_json(std::string_view json, FormatOptions options) {
    return reformat_value(json, options, 0);
}

} // namespace bench
