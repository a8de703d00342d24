#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace alvis {

// An error whose message already names its file. Code that does not know the file throws with `fail`, and a caller
// that does adds it with `in_file`.
class FileError : public std::runtime_error {
public:
    FileError(std::string_view file, std::string_view cause);
};

struct WrongUsage : std::invalid_argument {
    using invalid_argument::invalid_argument;
};

template <class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Arguments...> format, Arguments &&...arguments) {
    throw std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

// Throws "file: cannot `action`: " and errno's text.
[[noreturn]] void fail_with_errno(std::string_view file, std::string_view action);

// Call it in a catch block.
[[noreturn]] void rethrow_in_file(std::string_view file);

template <class Work>
decltype(auto) in_file(std::string_view file, Work work) {
    try {
        return work();
    } catch (...) {
        rethrow_in_file(file);
    }
}

} // namespace alvis
