// JSON for the decoder. It reads the input in place, in one pass.
//
// Each function takes the position of a token, after any whitespace, and returns the position after what it has read. A
// function named try_ returns null to leave the input to a general one. Any other returns null after an error.
#pragma once

#include "loader/object/object_builder.hpp"
#include "loader/serialize/json/number_reader.hpp"
#include "loader/serialize/json/scanner.hpp"
#include "loader/serialize/key_table.hpp"
#include "loader/serialize/nesting.hpp"

namespace alvis::runtime::json {

class JsonReader {
public:
    using Separator = char;
    static constexpr Separator first_element = '[', first_member = '{', next_item = ',';
    enum class Token : uint8_t { null, boolean, integer, real, string, array, object, invalid };

    JsonReader(Text text, const alvis_json_options &options, ObjectBuilder &builder)
        : text_(text), scan_budget_((text.size() * 8) + 0x10000), uses_base64_(options.base64 != 0), builder_(builder),
          scratch_(get_allocator(options.allocator)) {}

    // These two check what surrounds the root value.
    const char *begin_document();
    bool end_document(const char *in);
    [[nodiscard]] size_t get_input_size() const { return text_.size(); }
    // Makes `in` the position of the error that the builder has just recorded, unless one is set. Returns null.
    [[gnu::cold]] const char *fail(const char *in);
    void locate_error(const PathText &path) const;
    void move_error(const char *in) { error_position_ = in; }
    // The token at `in`, for a message.
    [[nodiscard]] Text get_source_text(const char *in) const;
    // Says what is at `in`, unless the value is redacted.
    [[gnu::cold]] const char *report_unexpected(const char *in, const char *expected, unsigned flags);

    [[nodiscard, gnu::always_inline]] char peek(const char *in) const { return in != text_.end ? *in : '\0'; }
    [[nodiscard, gnu::always_inline]] const char *skip_whitespace(const char *in) const {
        if (in == text_.end || static_cast<Byte>(*in) > ' ') [[likely]]
            return in;
        if (*in == ' ' && in + 1 != text_.end && static_cast<Byte>(in[1]) > ' ') return in + 1;
        return skip_whitespace_run(in, text_.end);
    }
    [[nodiscard]] Token classify(const char *in) const;
    [[nodiscard]] bool is_array(const char *in) const { return peek(in) == '['; }
    [[nodiscard]] bool is_object(const char *in) const { return peek(in) == '{'; }
    [[nodiscard, gnu::always_inline]] const char *try_read_null(const char *in) const {
        return try_read_word(in, "null");
    }

    // With the first separator, `in` is at the opening bracket. It moves `in` to the next item and returns true; or
    // else past the closing bracket, or to null after an error.
    [[gnu::always_inline]] bool find_element(const char *&in, Separator separator) {
        return find_item(in, separator, ']');
    }
    [[gnu::always_inline]] bool find_member(const char *&in, Separator separator) {
        return find_item(in, separator, '}');
    }

    // The separator and the key that is expected next, with no whitespace between them. It returns the value's
    // position.
    [[nodiscard, gnu::always_inline]] const char *try_read_member(const char *in, Separator separator,
                                                                  const KeyEntry &entry) const {
        return in != text_.end && *in == separator ? try_read_key(in + 1, entry) : nullptr;
    }
    [[nodiscard, gnu::always_inline]] const char *try_read_key(const char *in, const KeyEntry &entry) const {
        const size_t size = entry.literal_size;
        if (text_.end - in > static_cast<ptrdiff_t>(KeyEntry::literal_capacity)) [[likely]] {
            const uint64_t difference =
                ((load<uint64_t>(in) ^ load<uint64_t>(entry.literal)) & entry.literal_masks[0]) |
                ((load<uint64_t>(in + 8) ^ load<uint64_t>(entry.literal + 8)) & entry.literal_masks[1]);
            if (difference != 0) return nullptr;
            if (size - 1 < 16) [[likely]]
                return skip_whitespace(in + size);
        }
        return size != 0 && size <= static_cast<size_t>(text_.end - in) && are_bytes_equal(in, entry.literal, size)
                   ? skip_whitespace(in + size)
                   : nullptr;
    }
    // The text is valid until the next string is read. It returns the value's position.
    const char *read_key(const char *in, Text &key, unsigned flags);

    [[gnu::always_inline]] const char *try_read_number(const char *in, LeafKind kind, const TypePlan &plan,
                                                       Byte *address) {
        switch (kind) {
        case LeafKind::int32: return try_read_integer<int32_t>(in, text_.end, address);
        case LeafKind::uint32: return try_read_integer<uint32_t>(in, text_.end, address);
        case LeafKind::int64: return try_read_integer<int64_t>(in, text_.end, address);
        case LeafKind::uint64: return try_read_integer<uint64_t>(in, text_.end, address);
        case LeafKind::int16: return try_read_integer<int16_t>(in, text_.end, address);
        case LeafKind::uint16: return try_read_integer<uint16_t>(in, text_.end, address);
        case LeafKind::int8: return try_read_integer<int8_t>(in, text_.end, address);
        case LeafKind::uint8: return try_read_integer<uint8_t>(in, text_.end, address);
        case LeafKind::float32: return try_read_float(in, text_.end, address);
        case LeafKind::float64: return try_read_double(in, text_.end, address);
        case LeafKind::enumeration: return try_read_enumerator(in, plan, address);
        default:
            const bool is_true = peek(in) == 't';
            in = is_true ? try_read_word(in, "true") : try_read_word(in, "false");
            if (in != nullptr) *address = is_true ? 1 : 0;
            return in;
        }
    }
    [[nodiscard, gnu::always_inline]] bool is_string(const char *in) const { return peek(in) == '"'; }
    // `in` must be at a string. The text is valid UTF-8, and stays valid until the next string is read.
    [[gnu::always_inline]] const char *read_string(const char *in, Text &text) {
        const char *end = find_special<true>(in + 1, text_);
        text = {in + 1, end};
        return peek(end) == '"' ? end + 1 : read_complex_string(end, text);
    }

    // Into `bytes`, which have the plan's size and its old value.
    const char *read_scalar(const char *in, const TypePlan &plan, Byte *bytes, unsigned flags);
    bool convert_key(Text key, const TypePlan &plan, Byte *object, unsigned flags);
    [[nodiscard]] bool reads_as_bytes(const char *in, const TypePlan &plan) const {
        return uses_base64_ && is_string(in) && is_byte_sequence(plan);
    }
    // Text or bytes, from a string or from an array of numbers, in the plan's code units.
    const char *read_units(const char *in, const TypePlan &plan, Extent &units, unsigned flags);

    const char *skip_value(const char *in, size_t max_depth, unsigned flags);
    // Looking ahead is not linear for nested input, so these three share a budget and fail when it is spent.
    // `in` is at an element. It counts that one and those after it.
    bool count_elements(const char *in, size_t &count);
    [[nodiscard]] bool can_look_ahead() const { return scan_budget_ != 0; }
    // `in` is at an object. It sets `value` to the position of the value of `entry`, or without one of the type tag; or
    // to null.
    bool find_value(const char *in, const KeyTable *table, const KeyEntry *entry, const char *&value, unsigned flags);
    // The most elements, code units or bytes that the value may have.
    bool measure_value(const char *in, size_t &count);

private:
    template <size_t size>
    [[nodiscard, gnu::always_inline]] const char *try_read_word(const char *in, const char (&word)[size]) const {
        return text_.end - in >= static_cast<ptrdiff_t>(size - 1) && __builtin_memcmp(in, word, size - 1) == 0
                   ? in + size - 1
                   : nullptr;
    }

    [[gnu::always_inline]] bool find_item(const char *&in, Separator separator, char closer) {
        if (separator != next_item) {
            in = skip_whitespace(in + 1);
            if (peek(in) != closer) return true;
            in++;
            return false;
        }
        if (peek(in) != ',' && peek(in) != closer) in = skip_whitespace(in);
        const char character = peek(in);
        if (character == ',') {
            in = skip_whitespace(in + 1);
            return true;
        }
        in = character == closer ? in + 1 : report_syntax_error(in, closer == ']' ? "',' or ']'" : "',' or '}'");
        return false;
    }

    // json_reader.cpp
    const char *read_complex_string(const char *position, Text &text);
    const char *read_escape(const char *position, char *&out);
    const char *try_read_enumerator(const char *in, const TypePlan &plan, Byte *address);
    const char *skip_scalar(const char *in, unsigned flags);
    bool charge_scan(const char *begin, const char *end);
    bool widen_text(Text text, size_t unit_size, Extent &units);

    // json_scalars.cpp
    const char *read_number(const char *in, const TypePlan &plan, Byte *bytes, unsigned flags);
    const char *read_time(const char *in, const TypePlan &plan, Byte *bytes, unsigned flags);
    const char *read_bitset(const char *in, const TypePlan &plan, Byte *bytes, unsigned flags);
    const char *read_unit_array(const char *in, size_t unit_size, Extent &units, unsigned flags);
    bool store_parsed(Text text, const TypePlan &plan, Byte *bytes, unsigned flags);

    // json_errors.cpp
    [[gnu::cold]] const char *report_syntax_error(const char *in, const char *expected,
                                                  unsigned flags = target::is_redacted);
    [[gnu::cold]] const char *report_invalid(const char *in, const char *cause);
    // The end of a number as JSON defines it, or null after an error.
    const char *scan_number(const char *in, unsigned flags);

    Text text_;
    size_t scan_budget_;
    bool uses_base64_;
    const char *error_position_ = nullptr;
    ObjectBuilder &builder_;
    SmallVector<char, 256> scratch_;
};

} // namespace alvis::runtime::json
