#include "loader/support/error.hpp"

#include "format/utf8.hpp"

namespace alvis::runtime {
namespace {

// Input may hold anything, and a message must be safe to show on a terminal.
void replace_control_characters(char *begin, char *end) {
    while (begin != end) {
        const size_t length = format::utf8_length({begin, end});
        const bool is_printable = length != 0 && !format::is_control(begin, length);
        if (!is_printable) *begin = '?';
        begin += is_printable ? length : 1;
    }
}

} // namespace

void PathText::prepend_text(Text text) {
    if (is_full_) return;
    is_full_ = text.size() + 3 > start_;
    if (is_full_) text = Text::of(text_[start_] == '.' ? ".." : "...");
    start_ -= text.size();
    __builtin_memcpy(text_ + start_, text.begin, text.size());
    replace_control_characters(text_ + start_, text_ + start_ + text.size());
}

void PathText::prepend_member(Text name) {
    prepend_text(name);
    prepend_text(Text::of("."));
}

void PathText::prepend_index(uint64_t index) {
    char text[24];
    format::TextBuffer out(text, sizeof text);
    out.put('[');
    out.put_number(index);
    out.put(']');
    prepend_text(out.from(0));
}

void MessagePart::write(format::TextBuffer &out) const {
    const auto *text = static_cast<const char *>(address_);
    if (kind_ == Kind::number) return out.put_number(number_);
    if (kind_ == Kind::text) return out.put(Text{text, text + number_});

    char name[400];
    alvis_spell_type({address_, static_cast<uint32_t>(number_)}, nullptr, name, sizeof name, nullptr);
    out.put(name);
}

alvis_status report_error(alvis_error *error, alvis_status status, Message message) {
    if (error == nullptr) return status;
    error->status = status;
    error->line = error->column = 0;
    error->path[0] = error->message[0] = 0;
    message.size() != 0 ? append_message(error, message) : append_message(error, {alvis_status_text(status)});
    return status;
}

void append_message(alvis_error *error, Message message) {
    if (error == nullptr) return;
    const size_t length = __builtin_strlen(error->message);
    format::TextBuffer out(error->message + length, sizeof error->message - length);
    for (const MessagePart &part : message) part.write(out);
    out.terminate();
}

void locate_error(alvis_error *error, const PathText &path, size_t line, size_t column) {
    if (error == nullptr) return;
    error->line = line;
    error->column = column;
    __builtin_memcpy(error->path, path.c_str(), __builtin_strlen(path.c_str()) + 1);
    char prefix[sizeof error->path + 64];
    format::TextBuffer out(prefix, sizeof prefix);
    if (line != 0)
        for (const MessagePart &part : Message{"line ", line, ", column ", column, ": "}) part.write(out);
    out.put(path.c_str());
    if (*path.c_str() != 0) out.put(": ");
    char *first_line_end = error->message;
    while (*first_line_end != 0 && *first_line_end != '\n') first_line_end++;
    replace_control_characters(error->message, first_line_end);
    const size_t kept_size = min(__builtin_strlen(error->message), sizeof error->message - 1 - out.size());
    __builtin_memmove(error->message + out.size(), error->message, kept_size);
    __builtin_memcpy(error->message, prefix, out.size());
    error->message[out.size() + kept_size] = 0;
}

} // namespace alvis::runtime
