#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <vector>

#include <fmt/format.h>

namespace alvis {

// Standard output. A failed write is an error, so that a full disk does not pass for a short report.
class Output {
public:
    Output() = default;
    Output(const Output &) = delete;
    Output &operator=(const Output &) = delete;

    // Inlined, so that a literal is copied as a few words.
    template <class... Parts>
    [[gnu::always_inline]] void write(const Parts &...parts) {
        write_views(std::string_view(parts)...);
    }
    void number(std::integral auto value) {
        constexpr std::size_t longest = 20;
        char *at = room_for(longest);
        next_ = std::to_chars(at, at + longest, value).ptr;
    }
    template <class... Arguments>
    void print(fmt::format_string<Arguments...> format, Arguments &&...arguments) {
        write(fmt::format(format, std::forward<Arguments>(arguments)...));
    }
    // For text that holds names from the input. Adds the newline.
    void line(std::string_view text);
    void flush();

private:
    [[gnu::always_inline]] void write_views(std::same_as<std::string_view> auto... parts) {
        char *at = room_for((parts.size() + ...));
        ((at = std::copy_n(parts.data(), parts.size(), at)), ...);
        next_ = at;
    }
    [[gnu::always_inline]] char *room_for(std::size_t size) {
        if (size > static_cast<std::size_t>(std::to_address(buffer_.end()) - next_)) [[unlikely]]
            make_room(size);
        return next_;
    }
    void make_room(std::size_t size);

    std::vector<char> buffer_ = std::vector<char>(1 << 16);
    char *next_ = buffer_.data();
};

} // namespace alvis
