// Text without the C++ runtime: std::string_view's checks would link its exceptions into C programs.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace alvis::format {

struct Text {
    const char *begin = nullptr;
    const char *end = nullptr;

    static constexpr Text of(const char *string) { return {string, string + __builtin_strlen(string)}; }
    [[nodiscard]] constexpr size_t size() const { return static_cast<size_t>(end - begin); }
    [[nodiscard]] constexpr bool empty() const { return begin == end; }

    // Orders as strcmp does, looking at no more of `string` than this text's length: 0 means that it starts so.
    [[nodiscard]] int compare_start(const char *string) const { return __builtin_strncmp(begin, string, size()); }
    [[nodiscard]] bool equals(const char *string) const { return compare_start(string) == 0 && string[size()] == 0; }
};

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_word(char c) {
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' || (c & 0x80) != 0;
}

// Fills a caller's buffer, and goes on counting when it is full.
class TextBuffer {
public:
    TextBuffer(char *bytes, size_t capacity) : bytes_(bytes), capacity_(capacity) {}

    void put(char c) {
        if (size_ < capacity_) bytes_[size_] = c;
        size_++;
        last_ = c;
    }
    void put(Text text) {
        for (const char *at = text.begin; at != text.end; at++) put(*at);
    }
    void put(const char *string) {
        while (*string != 0) put(*string++);
    }
    void put_number(uint64_t number) {
        if (number >= 10) put_number(number / 10);
        put(static_cast<char>('0' + (number % 10)));
    }
    void insert(size_t position, const char *string) {
        const size_t moved = size_ - position;
        const char last = last_;
        put(string);
        if (moved == 0 || overflowed()) return;
        __builtin_memmove(bytes_ + size_ - moved, bytes_ + position, moved);
        for (char *at = bytes_ + position; *string != 0;) *at++ = *string++;
        last_ = last;
    }
    // Overflow is not undone, since the text that was lost stays lost.
    void cut(size_t size) {
        if (overflowed()) return;
        size_ = size;
        last_ = size == 0 ? '\0' : bytes_[size - 1];
    }
    void terminate() {
        if (capacity_ != 0) bytes_[overflowed() ? capacity_ - 1 : size_] = 0;
    }

    [[nodiscard]] size_t size() const { return size_; }
    [[nodiscard]] char last() const { return last_; }
    [[nodiscard]] bool overflowed() const { return size_ >= capacity_; }
    [[nodiscard]] Text from(size_t position) const {
        return overflowed() ? Text{bytes_, bytes_} : Text{bytes_ + position, bytes_ + size_};
    }

private:
    char *bytes_;
    size_t capacity_;
    size_t size_ = 0;
    char last_ = 0;
};

} // namespace alvis::format
