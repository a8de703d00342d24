#pragma once

#include "format/text.hpp"

namespace alvis::format {

// The length of the valid UTF-8 sequence that starts `text`, which is not empty; or 0.
constexpr size_t utf8_length(Text text) {
    const auto byte = [&](size_t at) { return at < text.size() ? static_cast<unsigned char>(text.begin[at]) : 0U; };
    const unsigned lead = byte(0);
    if (lead < 0x80) return 1;
    if (lead < 0xc2 || lead > 0xf4) return 0;
    const size_t length = 2 + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
    for (size_t at = 1; at < length; at++)
        if ((byte(at) & 0xc0) != 0x80) return 0;
    const bool is_overlong = (lead == 0xe0 && byte(1) < 0xa0) || (lead == 0xf0 && byte(1) < 0x90);
    const bool is_no_character = (lead == 0xed && byte(1) >= 0xa0) || (lead == 0xf4 && byte(1) >= 0x90);
    return is_overlong || is_no_character ? 0 : length;
}

// C0, DEL or C1: what a terminal would act on. `length` is the valid sequence's.
constexpr bool is_control(const char *at, size_t length) {
    const auto lead = static_cast<unsigned char>(at[0]);
    return length == 1 ? lead < 0x20 || lead == 0x7f : lead == 0xc2 && static_cast<unsigned char>(at[1]) < 0xa0;
}

// Writes a JSON string. A byte that is not UTF-8 becomes U+FFFD. `put` takes a Text.
template <class Put>
void write_json_string(Text text, Put put) {
    put(Text::of("\""));
    const char *plain = text.begin;
    for (const char *at = text.begin; at != text.end;) {
        const size_t length = utf8_length({at, text.end});
        if (length != 0 && *at != '"' && *at != '\\' && !is_control(at, length)) {
            at += length;
            continue;
        }
        put(Text{plain, at});
        const unsigned code = length == 0 ? 0xfffdU : static_cast<unsigned char>(at[length - 1]);
        const char *digits = "0123456789abcdef";
        const char escape[] = {
            '\\', 'u', digits[code >> 12], digits[code >> 8 & 15], digits[code >> 4 & 15], digits[code & 15]};
        const char pair[] = {'\\', code == '\n' ? 'n' : code == '\t' ? 't' : *at};
        const bool is_short = code == '"' || code == '\\' || code == '\n' || code == '\t';
        put(is_short ? Text{pair, pair + 2} : Text{escape, escape + 6});
        plain = at += length != 0 ? length : 1;
    }
    put(Text{plain, text.end});
    put(Text::of("\""));
}

} // namespace alvis::format
