// JSON for the encoder. Each function takes the output position and returns the new one.
#pragma once

#include "loader/serialize/json/scanner.hpp"
#include "loader/serialize/key_table.hpp"
#include "loader/serialize/nesting.hpp"
#include "loader/support/number_format.hpp"

namespace alvis::runtime::json {

// Each needs max_number_size bytes. It returns null for a number that is not finite.
char *format_double(char *out, double number);
char *format_float(char *out, float number);

class JsonWriter {
public:
    // The character before an item. The first item's is the opening bracket, so that no branch is needed.
    using Separator = char;
    static constexpr Separator first_element = '[', first_member = '{', next_item = ',';

    JsonWriter(const alvis_output &output, Span<char> storage, const alvis_json_options &options, alvis_error *error)
        : buffer_(output, storage), indent_(options.indent), uses_base64_(options.base64 != 0), error_(error) {}

    [[nodiscard]] OutputBuffer &get_buffer() { return buffer_; }
    [[nodiscard]] bool is_indented() const { return indent_ != 0; }
    [[nodiscard]] char *get_position() const { return buffer_.get_position(); }
    void set_position(char *out) { buffer_.set_position(out); }
    [[nodiscard]] bool is_stopped() const { return buffer_.is_stopped(); }
    [[nodiscard]] alvis_status get_status() const { return status_; }

    // After this and after write_key(), a leaf has its capacity.
    [[gnu::always_inline]] char *begin_element(char *out, Separator separator, Nesting nesting) {
        out = buffer_.reserve(out, item_capacity);
        *out++ = separator;
        return indent_ == 0 ? out : write_line_break(out, nesting.get_depth());
    }
    char *write_key(char *out, const KeyEntry &entry, Separator separator, Nesting nesting) {
        if (indent_ == 0 && entry.literal_size != 0) return write_literal_key(out, entry, separator);
        return write_any_key(begin_element(out, separator, nesting), entry.key);
    }
    [[gnu::always_inline]] char *write_literal_key(char *out, const KeyEntry &entry, Separator separator) {
        out = buffer_.reserve(out, item_capacity);
        *out = separator;
        __builtin_memcpy(out + 1, entry.literal, sizeof entry.literal);
        return out + 1 + entry.literal_size;
    }
    [[gnu::always_inline]] char *end_array(char *out, Separator separator, Nesting nesting) {
        return end_container(out, separator, ']', nesting);
    }
    [[gnu::always_inline]] char *end_object(char *out, Separator separator, Nesting nesting) {
        return end_container(out, separator, '}', nesting);
    }
    char *begin_pair(char *out) { return write_literal(out, Text::of("[")); }
    char *separate_pair(char *out) { return write_literal(out, Text::of(indent_ != 0 ? ", " : ",")); }
    char *end_pair(char *out) { return write_literal(out, Text::of("]")); }
    char *write_null(char *out) { return write_literal(out, Text::of("null")); }
    char *write_type_tag(char *out, Text tag, Nesting nesting);

    // Null, with nothing written, if the value needs the general path.
    [[gnu::always_inline]] char *try_write_leaf(char *out, LeafKind kind, const TypePlan &plan, const Byte *address) {
        if (kind == LeafKind::string) {
            const Text text = get_string_extent(plan, address).to_text();
            return plan.is_padded_string && text.size() < block_size ? write_padded_string(out, text)
                                                                     : write_string(out, text);
        }
        switch (kind) {
        case LeafKind::int32: return format_signed(out, load<int32_t>(address));
        case LeafKind::uint32: return format_unsigned(out, load<uint32_t>(address));
        case LeafKind::int64: return format_signed(out, load<int64_t>(address));
        case LeafKind::uint64: return format_unsigned(out, load<uint64_t>(address));
        case LeafKind::int16: return format_signed(out, load<int16_t>(address));
        case LeafKind::uint16: return format_unsigned(out, load<uint16_t>(address));
        case LeafKind::int8: return format_signed(out, load<int8_t>(address));
        case LeafKind::uint8: return format_unsigned(out, *address);
        case LeafKind::float32: return format_float(out, load<float>(address));
        case LeafKind::float64: return format_double(out, load<double>(address));
        case LeafKind::enumeration: return try_write_enumerator(out, plan, address);
        default:
            if (*address > 1) return nullptr;
            __builtin_memcpy(out, &"false\0\0\0true\0\0\0"[*address * 8], 8);
            return out + 5 - *address;
        }
    }

    // These two return null after an error.
    char *write_scalar(char *out, const TypePlan &plan, const Byte *address);
    char *write_map_key(char *out, const TypePlan &plan, const Byte *address);
    [[nodiscard]] bool writes_as_bytes(const TypePlan &plan) const { return uses_base64_ && is_byte_sequence(plan); }
    char *write_units(char *out, const TypePlan &plan, Extent units);
    // Null, with nothing written, if the text is not UTF-8.
    char *write_any_string(char *out, Text text);

private:
    static constexpr size_t max_short_size = 64;
    static constexpr size_t leaf_capacity = max_short_size + 8;
    static constexpr size_t item_capacity = 1 + KeyEntry::literal_capacity + leaf_capacity;

    [[gnu::always_inline]] static char *format_signed(char *out, int64_t number) {
        *out = '-';
        const auto bits = static_cast<uint64_t>(number);
        return format_unsigned(out + (bits >> 63), number < 0 ? 0 - bits : bits);
    }

    // For less than a block of text, when the whole block is readable. What follows the text must not reach the output.
    [[gnu::always_inline]] char *write_padded_string(char *out, Text text) {
#ifdef ALVIS_HAS_VECTORS
        static constexpr signed char masks[2 * block_size] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                                              -1, -1, -1, -1, -1, -1, -1, -1};
        const auto mask = load<Block>(masks + block_size - text.size());
        const Block block = load<Block>(text.begin) & mask;
        if (get_mask(match_special(block) & mask) != 0) return write_any_string(out, text);
        store(out + 1, block);
        out[0] = out[1 + text.size()] = '"';
        return out + text.size() + 2;
#else
        return write_any_string(out, text);
#endif
    }

    // As write_any_string(), within a leaf's capacity.
    [[gnu::always_inline]] char *write_string(char *out, Text text) {
#ifdef ALVIS_HAS_VECTORS
        // A short string is copied in overlapping pieces, and checked on the way.
        const size_t size = text.size();
        Block special;
        if (size >= block_size) {
            if (size > max_short_size) return write_any_string(out, text);
            const auto last = load<Block>(text.end - block_size);
            special = match_special(last);
            for (size_t offset = 0; offset + block_size < size; offset += block_size) {
                const auto block = load<Block>(text.begin + offset);
                store(out + 1 + offset, block);
                special |= match_special(block);
            }
            store(out + 1 + size - block_size, last);
        } else if (size >= 4) {
            // Four pieces of four bytes cover any such size, with no branch that depends on it.
            const size_t step = (size >> 3) << 2;
            const size_t offsets[] = {0, step, size - 4 - step, size - 4};
            using Pieces = uint32_t __attribute__((vector_size(block_size)));
            const Pieces pieces{load<uint32_t>(text.begin), load<uint32_t>(text.begin + offsets[1]),
                                load<uint32_t>(text.begin + offsets[2]), load<uint32_t>(text.begin + offsets[3])};
            store(out + 1, load<uint32_t>(text.begin));
            store(out + 1 + offsets[1], load<uint32_t>(text.begin + offsets[1]));
            store(out + 1 + offsets[2], load<uint32_t>(text.begin + offsets[2]));
            store(out + 1 + offsets[3], load<uint32_t>(text.begin + offsets[3]));
            special = match_special(__builtin_bit_cast(Block, pieces));
        } else {
            special = Block{};
            for (size_t index = 0; index < size; index++) {
                if (!is_plain_ascii(text.begin[index])) return write_any_string(out, text);
                out[1 + index] = text.begin[index];
            }
        }
        if (get_mask(special) != 0) return write_any_string(out, text);
        out[0] = out[1 + size] = '"';
        return out + size + 2;
#else
        return write_any_string(out, text);
#endif
    }

    [[gnu::always_inline]] char *end_container(char *out, Separator separator, char closer, Nesting nesting) {
        out = buffer_.reserve(out, 2);
        *out = separator;
        if (separator != next_item)
            out++;
        else if (indent_ != 0)
            out = write_line_break(out, nesting.get_depth() - 1);
        *out = closer;
        return out + 1;
    }

    char *write_literal(char *out, Text text) {
        out = buffer_.reserve(out, item_capacity);
        copy_short(out, text.begin, text.size());
        return out + text.size();
    }
    char *write_line_break(char *out, size_t depth);
    char *write_any_key(char *out, Text key);
    char *write_colon(char *out);
    char *write_escaped(char *out, Text text);
    char *try_write_enumerator(char *out, const TypePlan &plan, const Byte *address);
    char *try_write_wide_string(char *out, Extent units, size_t unit_size);
    void write_unit_array(Extent units, size_t unit_size);
    bool write_number(const TypePlan &plan, const Byte *address, const char *quote);
    bool write_special(const TypePlan &plan, const Byte *address);

    OutputBuffer buffer_;
    size_t indent_;
    bool uses_base64_;
    alvis_error *error_;
    alvis_status status_ = ALVIS_OK;
};

} // namespace alvis::runtime::json
