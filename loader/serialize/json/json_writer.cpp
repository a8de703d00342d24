#include "loader/serialize/json/json_writer.hpp"

#include "loader/plan/enum_text.hpp"
#include "loader/serialize/json/base64.hpp"
#include "loader/serialize/json/iso8601.hpp"
#include "loader/support/unicode.hpp"

namespace alvis::runtime::json {
namespace {

[[gnu::always_inline]] inline char *format_escape(char *out, char character) {
    static constexpr char letters[] = "uuuuuuuubtnufruuuuuuuuuuuuuuuuuu";
    const auto byte = static_cast<Byte>(character);
    out[0] = '\\';
    out[1] = byte < 0x20 ? letters[byte] : character;
    if (out[1] != 'u') return out + 2;
    out[2] = out[3] = '0';
    out[4] = static_cast<char>('0' + (byte >> 4));
    out[5] = "0123456789abcdef"[byte & 15];
    return out + 6;
}

uint32_t load_unit(const Byte *unit, size_t unit_size) {
    return unit_size == 1 ? *unit : unit_size == 2 ? load<uint16_t>(unit) : load<uint32_t>(unit);
}

} // namespace

char *JsonWriter::write_line_break(char *out, size_t depth) {
    constexpr size_t step = 32;
    out = buffer_.reserve(out, step + item_capacity);
    *out++ = '\n';
    for (size_t left = depth * indent_; left != 0 && !is_stopped(); left -= min(left, step)) {
        __builtin_memset(out, ' ', step);
        out = buffer_.reserve(out + min(left, step), step + item_capacity);
    }
    return out;
}

char *JsonWriter::write_colon(char *out) {
    out = buffer_.reserve(out, item_capacity);
    __builtin_memcpy(out, ": ", 2);
    return out + (indent_ != 0 ? 2 : 1);
}

char *JsonWriter::write_any_key(char *out, Text key) {
    char *end = write_string(out, key);
    return write_colon(end != nullptr ? end : write_literal(out, Text::of("\"?\"")));
}

char *JsonWriter::write_type_tag(char *out, Text tag, Nesting nesting) {
    out = write_any_key(begin_element(out, first_member, nesting), type_key);
    return write_literal(write_escaped(write_literal(out, Text::of("\"")), tag), Text::of("\""));
}

[[gnu::always_inline]] inline char *JsonWriter::write_escaped(char *out, Text text) {
    const char *position = text.begin;
#ifdef ALVIS_HAS_VECTORS
    while (text.end - position >= static_cast<ptrdiff_t>(block_size)) {
        out = buffer_.reserve(out, 2 * block_size);
        const auto block = load<Block>(position);
        store(out, block);
        const uint64_t mask = get_mask(match_escaped(block));
        if (mask == 0) {
            position += block_size;
            out += block_size;
        } else {
            const size_t size = find_first(mask);
            out = format_escape(out + size, position[size]);
            position += size + 1;
        }
    }
#endif
    while (position != text.end) {
        const Text rest{text.begin, position + min(static_cast<size_t>(text.end - position), block_size)};
        const auto size = static_cast<size_t>(find_special<false>(position, rest) - position);
        out = buffer_.reserve(out, 2 * block_size);
        copy_short(out, position, size);
        out += size;
        position += size;
        if (position != rest.end) out = format_escape(out, *position++);
    }
    return out;
}

char *JsonWriter::write_any_string(char *out, Text text) {
    if (!is_valid_utf8(text)) return nullptr;
    out = buffer_.reserve(out, 1);
    *out = '"';
    out = buffer_.reserve(write_escaped(out + 1, text), 1);
    *out = '"';
    return out + 1;
}

char *JsonWriter::try_write_enumerator(char *out, const TypePlan &plan, const Byte *address) {
    const uint64_t bits = read_native_bits(plan.number, address);
    const uint64_t guess = bits - plan.enumerators[0].bits.low;
    const size_t index = plan.is_sequential && guess < plan.enumerators.size
                             ? static_cast<size_t>(guess)
                             : find_enumerator(plan, read_bits(plan.number, address));
    if (index == plan.enumerators.size) return nullptr;
    const Enumerator &enumerator = plan.enumerators[index];
    return write_string(out, {enumerator.name, enumerator.name + enumerator.name_size});
}

char *JsonWriter::try_write_wide_string(char *out, Extent units, size_t unit_size) {
    const Byte *end = units.data + (units.count * unit_size);
    for (const Byte *position = units.data; position != end;)
        if (!is_code_point(take_code_point(position, end, unit_size))) return nullptr;
    out = write_literal(out, Text::of("\""));
    for (const Byte *position = units.data; position != end;) {
        const uint32_t code_point = take_code_point(position, end, unit_size);
        out = buffer_.reserve(out, 8);
        const auto character = static_cast<char>(code_point);
        out =
            code_point < 0x80 && needs_escape(character) ? format_escape(out, character) : encode_utf8(out, code_point);
    }
    return write_literal(out, Text::of("\""));
}

void JsonWriter::write_unit_array(Extent units, size_t unit_size) {
    buffer_.write('[');
    for (size_t index = 0; index < units.count && !is_stopped(); index++) {
        if (index != 0) buffer_.write(',');
        write_unsigned(buffer_, load_unit(units.data + (index * unit_size), unit_size));
    }
    buffer_.write(']');
}

// No string could hold invalid text without losing it. And one that fills its array would be refused when it is read.
char *JsonWriter::write_units(char *out, const TypePlan &plan, Extent units) {
    const bool is_binary = plan.opcode != Opcode::text || plan.style == Style::binary;
    const bool lacks_terminator = plan.length == Length::terminated && units.count == plan.layout.capacity;
    if (!is_binary && !lacks_terminator) {
        out = buffer_.reserve(out, item_capacity);
        if (char *end =
                plan.stride == 1 ? write_string(out, units.to_text()) : try_write_wide_string(out, units, plan.stride))
            return end;
    }
    buffer_.set_position(out);
    if (is_binary && uses_base64_) {
        buffer_.write('"');
        write_base64(buffer_, {units.data, units.count});
        buffer_.write('"');
    } else {
        write_unit_array(units, plan.opcode == Opcode::bytes ? 1 : plan.stride);
    }
    return buffer_.get_position();
}

// `quote` goes around what would otherwise be no string.
bool JsonWriter::write_number(const TypePlan &plan, const Byte *address, const char *quote) {
    const UInt128 bits = read_bits(plan.number, address);
    if (plan.opcode == Opcode::floating) {
        const Float::Class kind = write_float(buffer_, bits, plan.number.float_format);
        if (kind == Float::Class::not_a_number) buffer_.write("\"NaN\"");
        if (kind == Float::Class::infinite)
            buffer_.write(unpack_float(bits, plan.number.float_format).is_negative ? "\"-Infinity\"" : "\"Infinity\"");
        return true;
    }
    if (plan.opcode == Opcode::enumeration && !is_valid_enum_value(plan, bits)) {
        status_ = report_error(error_, ALVIS_OUT_OF_RANGE, {"the value is no enumerator of '", plan.type, "'"});
        return false;
    }
    if (plan.opcode == Opcode::boolean && bits.low <= 1) {
        buffer_.write(bits.low != 0 ? "true" : "false");
    } else if (const auto character = static_cast<char>(bits.low);
               plan.opcode == Opcode::character && bits.low < 0x80) {
        buffer_.set_position(write_any_string(buffer_.get_position(), {&character, &character + 1}));
    } else if (plan.opcode != Opcode::enumeration || !write_enumerators(buffer_, plan, bits, "\"")) {
        buffer_.write(quote);
        write_integer(buffer_, Integer::from_bits(bits, plan.number.is_signed));
        buffer_.write(quote);
    }
    return true;
}

bool JsonWriter::write_special(const TypePlan &plan, const Byte *address) {
    if (plan.style == Style::system_time) {
        const ValueCursor ticks = unwrap(plan, address);
        return write_time_point(buffer_, plan, ticks.address) || write_number(*ticks.plan, ticks.address, "");
    }
    if (plan.style == Style::library_time || plan.style == Style::error_code) {
        status_ = report_error(
            error_, ALVIS_UNSAFE,
            {"'", plan.type,
             "' is not supported in JSON, since its meaning depends on the process or the library; add ALVIS_SKIP"});
        return false;
    }
    if (plan.style == Style::bitset) {
        buffer_.write('"');
        for (size_t bit = plan.layout.capacity; bit-- != 0 && !is_stopped();)
            buffer_.write((address[get_bitset_byte(plan, bit)] >> (bit % 8) & 1) != 0 ? '1' : '0');
        buffer_.write('"');
    } else if (plan.opcode == Opcode::big_integer) {
        write_big_integer(buffer_, plan.number, {address, plan.size}, plan.layout.capacity);
    } else if (is_transient(plan)) {
        buffer_.write("null");
    } else if (plan.opcode == Opcode::address) {
        write_integer(buffer_, read_integer(plan.number, address));
    } else {
        buffer_.set_position(write_units(buffer_.get_position(), plan, {add_offset(address, 0), plan.size}));
    }
    return true;
}

char *JsonWriter::write_scalar(char *out, const TypePlan &plan, const Byte *address) {
    out = buffer_.reserve(out, item_capacity);
    if (const LeafKind kind = get_leaf_kind(plan); kind != LeafKind::other)
        if (char *end = try_write_leaf(out, kind, plan, address)) return end;
    buffer_.set_position(out);
    return (is_number(plan.opcode) ? write_number(plan, address, "") : write_special(plan, address))
               ? buffer_.get_position()
               : nullptr;
}

char *JsonWriter::write_map_key(char *out, const TypePlan &plan, const Byte *address) {
    if (plan.opcode == Opcode::text) {
        if (char *end = plan.is_padded_string ? try_write_leaf(out, LeafKind::string, plan, address) : nullptr)
            return write_colon(end);
        Extent key;
        get_extent(plan, address, key);
        out = plan.stride == 1 ? write_string(out, key.to_text()) : try_write_wide_string(out, key, plan.stride);
        if (out == nullptr) status_ = report_error(error_, ALVIS_BAD_TEXT, {"the key is not valid Unicode"});
    } else if (const LeafKind kind = get_leaf_kind(plan); kind <= LeafKind::uint8) {
        *out = '"';
        out = try_write_leaf(out + 1, kind, plan, address);
        *out++ = '"';
    } else {
        buffer_.set_position(out);
        out = write_number(plan, address, "\"") ? buffer_.get_position() : nullptr;
    }
    return out != nullptr ? write_colon(out) : nullptr;
}

} // namespace alvis::runtime::json
