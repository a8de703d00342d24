// Fills an alvis_error.
#pragma once

#include <initializer_list>

#include <alvis/alvis.h>

#include "loader/support/bytes.hpp"

namespace alvis::runtime {

// Written from its end, so that a path of any length takes bounded time: what does not fit becomes "...".
class PathText {
public:
    PathText() { text_[capacity] = 0; }

    void prepend_text(Text text);
    void prepend_member(Text name);
    void prepend_index(uint64_t index);
    [[nodiscard]] bool is_full() const { return is_full_; }
    [[nodiscard]] const char *c_str() const { return text_ + start_ + (!is_full_ && text_[start_] == '.' ? 1 : 0); }

private:
    static constexpr size_t capacity = sizeof(alvis_error::path) - 1;

    char text_[capacity + 1];
    size_t start_ = capacity;
    bool is_full_ = false;
};

// A string, a number or a type's name in a message.
class MessagePart {
public:
    MessagePart(const char *string) : MessagePart(Text::of(string)) {}
    MessagePart(Text text) : address_(text.begin), number_(text.size()), kind_(Kind::text) {}
    MessagePart(alvis_type type) : address_(type.data), number_(type.id), kind_(Kind::type) {}
    template <class Number>
        requires(Number{1} / 2 == 0)
    MessagePart(Number number) : number_(static_cast<uint64_t>(number)), kind_(Kind::number) {}

    void write(format::TextBuffer &out) const;

private:
    enum class Kind : uint8_t { text, number, type };

    const void *address_ = nullptr;
    uint64_t number_;
    Kind kind_;
};
using Message = std::initializer_list<MessagePart>;

// Each returns `status`, and accepts a null `error`. An empty message stands for the status's own text.
alvis_status report_error(alvis_error *error, alvis_status status, Message message = {});
void append_message(alvis_error *error, Message message);
// Puts the position, if `line` is not 0, and the path in front of the message.
void locate_error(alvis_error *error, const PathText &path, size_t line = 0, size_t column = 0);

inline alvis_status report_success(alvis_error *error) {
    if (error == nullptr) return ALVIS_OK;
    error->status = ALVIS_OK;
    error->line = error->column = 0;
    error->path[0] = 0;
    __builtin_memcpy(error->message, "success", sizeof "success");
    return ALVIS_OK;
}

} // namespace alvis::runtime
