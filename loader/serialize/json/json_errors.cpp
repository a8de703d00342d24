// The part of the reader that says what is wrong with the input, and where.
#include "loader/serialize/json/json_reader.hpp"
#include "loader/serialize/suggestion.hpp"

namespace alvis::runtime::json {
namespace {

bool starts_with(Text text, const char *prefix) {
    return text.size() >= __builtin_strlen(prefix) &&
           __builtin_memcmp(text.begin, prefix, __builtin_strlen(prefix)) == 0;
}

// What people write that JSON does not allow.
const char *find_known_cause(Text text, const char *position) {
    static constexpr const char *causes[][2] = {
        {"//", "JSON has no comments; remove this one"},
        {"/*", "JSON has no comments; remove this one"},
        {"#", "JSON has no comments; remove this one"},
        {"NaN", "write \"NaN\" in quotes"},
        {"Infinity", "write \"Infinity\" in quotes"},
        {"-Infinity", "write \"-Infinity\" in quotes"},
        {"True", "write true in lower case"},
        {"False", "write false in lower case"},
        {"None", "write null for None"},
        {"'", "use double quotes, not single ones"},
        {"\u201c", "replace the typographic quotes with \""},
        {"\u201d", "replace the typographic quotes with \""},
        {"\u201e", "replace the typographic quotes with \""},
        {"\u2018", "replace the typographic quotes with \""},
        {"\u00a0", "replace the no-break space with a space"},
        {"\u200b", "remove the zero-width space"},
        {"\ufeff", "remove the byte-order mark"},
        {"```", "remove the Markdown fence"},
    };
    const Text rest{position, text.end};
    for (const auto &cause : causes)
        if (starts_with(rest, cause[0])) return cause[1];
    const char *previous = position;
    while (previous != text.begin && is_whitespace(previous[-1])) previous--;
    const bool follows_comma = previous != text.begin && previous[-1] == ',';
    return follows_comma && (starts_with(rest, "}") || starts_with(rest, "]")) ? "remove the comma before this bracket"
                                                                               : nullptr;
}

// A word, a number, a string or one character.
Text get_token(Text rest) {
    const char *end = rest.begin + 1;
    const bool is_string = *rest.begin == '"';
    const auto is_part = [](char c) { return format::is_word(c) || c == '.' || c == '-' || c == '+'; };
    if (is_string || is_part(*rest.begin))
        while (end != rest.end && (is_string ? *end != '"' && *end != '\n' : is_part(*end))) end++;
    return abbreviate({rest.begin, is_string && end != rest.end && *end == '"' ? end + 1 : end});
}

} // namespace

const char *JsonReader::fail(const char *in) {
    if (error_position_ == nullptr) error_position_ = in;
    return nullptr;
}

Text JsonReader::get_source_text(const char *in) const { return get_token({in, text_.end}); }

// Columns count characters, as editors do.
void JsonReader::locate_error(const PathText &path) const {
    size_t line = 1;
    size_t column = 1;
    for (const char *position = text_.begin; builder_.get_error() != nullptr && position < error_position_;
         position++) {
        const bool is_line_end = *position == '\n' || (*position == '\r' && peek(position + 1) != '\n');
        line += is_line_end ? 1 : 0;
        column = is_line_end ? 1 : column + ((*position & 0xc0) != 0x80 ? 1 : 0);
    }
    runtime::locate_error(builder_.get_error(), path, line, column);
}

const char *JsonReader::report_invalid(const char *in, const char *cause) {
    builder_.report_error(ALVIS_BAD_TEXT, {"invalid JSON: ", cause});
    return fail(in);
}

const char *JsonReader::report_syntax_error(const char *in, const char *expected, unsigned flags) {
    if (const char *cause = find_known_cause(text_, in)) return report_invalid(in, cause);
    builder_.report_error(ALVIS_BAD_TEXT, {"invalid JSON: expected ", expected});
    // After a value, what follows may be the rest of a secret. Punctuation is not.
    const bool is_punctuation = in != text_.end && *in != 0 && __builtin_strchr("{}[]:,;=", *in) != nullptr;
    if (in == text_.end || *in == 0)
        append_message(builder_.get_error(), {", found ", in == text_.end ? "the end of the input" : "a NUL byte"});
    else if ((flags & target::is_redacted) == 0 || is_punctuation)
        append_message(builder_.get_error(), {", found '", get_token({in, text_.end}), "'"});
    return fail(in);
}

const char *JsonReader::report_unexpected(const char *in, const char *expected, unsigned flags) {
    static constexpr const char *names[] = {"null",     "a boolean", "a number", "a number",
                                            "a string", "an array",  "an object"};
    if (error_position_ != nullptr) return nullptr;
    const Token token = classify(in);
    if (token == Token::invalid) return report_syntax_error(in, expected, flags);
    if (token < Token::array && skip_scalar(in, flags) == nullptr) return nullptr;
    const bool is_quoted = (flags & target::is_redacted) == 0 && token < Token::array;
    builder_.report_error(ALVIS_WRONG_KIND,
                          {"expected ", expected, ", found ",
                           is_quoted ? get_token({in, text_.end}) : Text::of(names[static_cast<size_t>(token)])});
    return fail(in);
}

const char *JsonReader::scan_number(const char *in, unsigned flags) {
    const char *position = in + (*in == '-' ? 1 : 0);
    const auto skip_digits = [&] {
        const char *start = position;
        while (format::is_digit(peek(position))) position++;
        return position != start;
    };
    if (*position == '0' && format::is_digit(peek(position + 1)))
        return report_invalid(in, "a number cannot have a leading zero");
    if (*position == '0' && (peek(position + 1) | 0x20) == 'x')
        return report_invalid(in, "JSON has no hexadecimal numbers; write it in decimal, or in quotes");
    skip_digits();
    if (peek(position) == '.') {
        position++;
        if (!skip_digits()) return report_syntax_error(position, "a digit after the decimal point", flags);
    }
    if ((peek(position) | 0x20) != 'e') return position;
    position += peek(position + 1) == '-' || peek(position + 1) == '+' ? 2 : 1;
    return skip_digits() ? position : report_syntax_error(position, "a digit in the exponent", flags);
}

const char *JsonReader::begin_document() {
    const char first = peek(text_.begin);
    if ((first == '{' || first == '[') && peek(text_.begin + 1) != 0) return text_.begin;
    if (starts_with(text_, "\xef\xbb\xbf")) text_.begin += 3;
    if (starts_with(text_, "\xff\xfe") || starts_with(text_, "\xfe\xff") ||
        (text_.size() > 1 && (text_.begin[0] == 0 || text_.begin[1] == 0))) {
        builder_.report_error(ALVIS_BAD_TEXT, {"the text is UTF-16 or UTF-32; save it as UTF-8"});
        return fail(text_.begin);
    }
    return skip_whitespace(text_.begin);
}

bool JsonReader::end_document(const char *in) {
    in = skip_whitespace(in);
    return in == text_.end || report_syntax_error(in, "the end of the input") != nullptr;
}

} // namespace alvis::runtime::json
