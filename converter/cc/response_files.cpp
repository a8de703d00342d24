#include "converter/cc/response_files.hpp"

#include <fstream>
#include <optional>
#include <utility>

#include "converter/support/error.hpp"

namespace alvis::cc {
namespace {

bool is_space(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }

Words split(std::istream &text) {
    Words words;
    bool is_in_word = false;
    char quote = 0;
    for (char c = 0; text.get(c);) {
        if (quote == 0 && is_space(c)) {
            is_in_word = false;
            continue;
        }
        if (!std::exchange(is_in_word, true)) words.emplace_back();
        if (quote != 0 ? c == quote : c == '"' || c == '\'')
            quote = quote != 0 ? '\0' : c;
        else if (c != '\\' || text.get(c))
            words.back() += c;
    }
    return words;
}

void expand(const Words &arguments, Words &expanded, unsigned &files_read) {
    constexpr unsigned max_files = 2000; // gcc's own limit
    for (const std::string &argument : arguments) {
        std::ifstream file;
        std::error_code absent;
        if (argument.starts_with('@') && !std::filesystem::is_directory(argument.substr(1), absent))
            file.open(argument.substr(1));
        if (!file.is_open()) {
            expanded.push_back(argument);
            continue;
        }
        if (++files_read > max_files)
            throw FileError(argument.substr(1), "too many response files; see whether it names itself");
        const Words words = split(file);
        file.close();
        expand(words, expanded, files_read);
    }
}

} // namespace

Words expand_response_files(const Words &arguments) {
    Words expanded;
    unsigned files_read = 0;
    expand(arguments, expanded, files_read);
    return expanded;
}

std::string as_response_file(const Words &arguments) {
    std::string text;
    for (const std::string &argument : arguments) {
        text += '"';
        for (const char c : argument) {
            if (c == '"' || c == '\\') text += '\\';
            text += c;
        }
        text += "\"\n";
    }
    return text;
}

} // namespace alvis::cc
