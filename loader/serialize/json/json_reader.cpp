// Strings, keys, and the skipping of values.
#include "loader/serialize/json/json_reader.hpp"

#include "format/utf8.hpp"
#include "loader/plan/scalar_store.hpp"
#include "loader/support/number_store.hpp"
#include "loader/support/unicode.hpp"

namespace alvis::runtime::json {
namespace {

// UINT32_MAX unless `position` is at \uXXXX.
uint32_t parse_unicode_escape(const char *position, const char *end) {
    if (end - position < 6 || position[0] != '\\' || position[1] != 'u') return UINT32_MAX;
    uint32_t unit = 0;
    for (const char *digit = position + 2; digit != position + 6; digit++) {
        const auto letter = static_cast<unsigned>((*digit | 0x20) - 'a');
        if (!format::is_digit(*digit) && letter > 5) return UINT32_MAX;
        unit = unit << 4 | (format::is_digit(*digit) ? static_cast<unsigned>(*digit - '0') : letter + 10);
    }
    return unit;
}

} // namespace

JsonReader::Token JsonReader::classify(const char *in) const {
    const char first = peek(in);
    if (first == '"') return Token::string;
    if (first == '[') return Token::array;
    if (first == '{') return Token::object;
    if (try_read_null(in) != nullptr) return Token::null;
    if (try_read_word(in, "true") != nullptr || try_read_word(in, "false") != nullptr) return Token::boolean;
    if (first == '-') in++;
    if (!format::is_digit(peek(in))) return Token::invalid;
    while (format::is_digit(peek(in))) in++;
    return peek(in) == '.' || (peek(in) | 0x20) == 'e' ? Token::real : Token::integer;
}

[[gnu::always_inline]] inline const char *JsonReader::read_escape(const char *position, char *&out) {
    static constexpr auto characters = [] {
        struct {
            char of[128];
        } table{};
        for (const char *pair = "\"\"\\\\//b\bf\fn\nr\rt\t"; *pair != 0; pair += 2)
            table.of[static_cast<Byte>(pair[0])] = pair[1];
        return table;
    }();
    const auto letter = static_cast<Byte>(peek(position + 1));
    if (letter < 0x80 && characters.of[letter] != 0) {
        *out++ = characters.of[letter];
        return position + 2;
    }
    uint32_t code_point = parse_unicode_escape(position, text_.end);
    if (code_point == UINT32_MAX)
        return report_invalid(position, "the escape is not one of JSON's; write a backslash as \\\\");
    if (is_surrogate(code_point)) {
        const uint32_t low = parse_unicode_escape(position + 6, text_.end);
        if (code_point >= 0xdc00 || (low & ~0x3ffU) != 0xdc00)
            return report_invalid(position, "the escape is a surrogate without its pair, and so no character");
        code_point = join_surrogates(code_point, low);
        position += 6;
    }
    out = encode_utf8(out, code_point);
    return position + 6;
}

// `text` is the plain ASCII before `position`.
const char *JsonReader::read_complex_string(const char *position, Text &text) {
    const char *start = text.begin;
    bool is_ascii = static_cast<Byte>(peek(position)) < 0x80;
    if (!is_ascii) position = find_special<false>(position, text_);
    text.end = position;
    if (peek(position) == '\\') {
        scratch_.clear();
        for (const char *plain = start;; plain = position) {
            position = find_special<true>(position, text_);
            if (static_cast<Byte>(peek(position)) >= 0x80) {
                is_ascii = false;
                position = find_special<false>(position, text_);
            }
            const auto size = static_cast<size_t>(position - plain);
            if (!builder_.require_memory(scratch_.reserve_more(size + 4))) return fail(start - 1);
            char *out = scratch_.end() + size;
            copy_short(scratch_.end(), plain, size);
            const bool is_escape = peek(position) == '\\';
            if (is_escape && (position = read_escape(position, out)) == nullptr) return nullptr;
            scratch_.set_size(static_cast<size_t>(out - scratch_.begin()));
            if (!is_escape) break;
        }
        text = {scratch_.begin(), scratch_.end()};
    }
    if (position == text_.end) return report_invalid(start - 1, "the string has no closing quote");
    if (*position != '"')
        return report_invalid(position, *position == '\n' || *position == '\r'
                                            ? "the string has no closing quote on its line; write a line break as \\n"
                                            : "the string has an unescaped control character; write a tab as \\t");
    if (is_ascii || is_valid_utf8({start, position})) return position + 1;
    while (const size_t length = format::utf8_length({start, position})) start += length;
    return report_invalid(start, "the string is not UTF-8; save the text as UTF-8");
}

const char *JsonReader::read_key(const char *in, Text &key, unsigned flags) {
    if (!is_string(in)) return report_syntax_error(in, "a key in double quotes", flags);
    in = read_string(in, key);
    if (in == nullptr) return nullptr;
    in = skip_whitespace(in);
    return peek(in) == ':' ? skip_whitespace(in + 1) : report_syntax_error(in, "':' after the key");
}

const char *JsonReader::try_read_enumerator(const char *in, const TypePlan &plan, Byte *address) {
    if (!is_string(in)) return nullptr;
    const char *end = find_special<true>(in + 1, text_);
    const size_t index = find_enumerator(plan, {in + 1, end});
    if (peek(end) != '"' || index == plan.enumerators.size) return nullptr;
    write_native_bits(plan.number, address, plan.enumerators[index].bits.low);
    return end + 1;
}

// `text` may be in the scratch buffer.
bool JsonReader::widen_text(Text text, size_t unit_size, Extent &units) {
    const bool is_in_scratch = text.begin == scratch_.begin();
    const size_t size = text.size();
    const size_t offset = is_in_scratch ? (size + 7) & ~size_t{7} : 0;
    if (!builder_.require_memory(size < SIZE_MAX / 8 && scratch_.resize(offset + (size * unit_size)))) return false;
    if (is_in_scratch) text = {scratch_.begin(), scratch_.begin() + size};
    units.data = add_offset(scratch_.begin(), offset);
    units.count = widen_utf8(text, units.data, unit_size);
    return true;
}

const char *JsonReader::skip_scalar(const char *in, unsigned flags) {
    Text text;
    switch (classify(in)) {
    case Token::string: return read_string(in, text);
    case Token::null: return in + 4;
    case Token::boolean: return in + (*in == 't' ? 4 : 5);
    case Token::invalid: return report_syntax_error(in, "a value", flags);
    default: return scan_number(in, flags);
    }
}

// An ignored key may be a secret's, so no message quotes what is skipped.
const char *JsonReader::skip_value(const char *in, size_t max_depth, unsigned flags) {
    SmallVector<char, 64> closers(page_allocator);
    flags |= target::is_redacted;
    do {
        const bool is_container = is_array(in) || is_object(in);
        if (is_container && closers.size() == max_depth) {
            builder_.report_error(
                ALVIS_TOO_DEEP, {"the nesting exceeds the limit of ", max_depth, " levels; set max_depth to raise it"});
            return fail(in);
        }
        if (is_container && !builder_.require_memory(closers.push_back(is_array(in) ? ']' : '}'))) return fail(in);
        Separator separator = is_container ? *in : next_item;
        if (!is_container) in = skip_scalar(in, flags);
        for (; in != nullptr && !closers.empty() && !find_item(in, separator, closers.back()); separator = next_item)
            closers.pop_back();
        if (Text key; in != nullptr && !closers.empty() && closers.back() == '}') in = read_key(in, key, flags);
    } while (in != nullptr && !closers.empty());
    return in;
}

bool JsonReader::charge_scan(const char *begin, const char *end) {
    if (scan_budget_ == 0) {
        builder_.report_error(
            ALVIS_TOO_LARGE,
            {"looking ahead has read the input more than 8 times; put \"$type\" first in each object"});
        return fail(begin) != nullptr;
    }
    scan_budget_ -= min(scan_budget_, static_cast<size_t>(end - begin));
    return true;
}

bool JsonReader::count_elements(const char *in, size_t &count) {
    const char *end = count_commas(in, text_, count);
    count++;
    return charge_scan(in, end);
}

bool JsonReader::find_value(const char *start, const KeyTable *table, const KeyEntry *entry, const char *&value,
                            unsigned flags) {
    const char *in = start;
    value = nullptr;
    for (Separator separator = first_member; find_member(in, separator); separator = next_item) {
        Text key;
        in = read_key(in, key, flags);
        if (in != nullptr && (entry != nullptr ? table->find_entry(key) == entry
                                               : key.size() == type_key.size() && key.equals(type_key.begin))) {
            value = in;
            return separator == first_member || charge_scan(start, in);
        }
        if (in == nullptr || (in = skip_value(in, SIZE_MAX, flags)) == nullptr) return false;
    }
    return in != nullptr && charge_scan(start, in);
}

bool JsonReader::measure_value(const char *in, size_t &count) {
    count = 0;
    if (is_array(in)) return count_elements(in + 1, count);
    Text text;
    if (is_string(in) && read_string(in, text) == nullptr) return false;
    count = text.size();
    return true;
}

} // namespace alvis::runtime::json
