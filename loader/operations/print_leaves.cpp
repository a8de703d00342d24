// The part of the printer that writes numbers, text and addresses.
#include "format/utf8.hpp"
#include "loader/core/platform.hpp"
#include "loader/operations/printer.hpp"
#include "loader/plan/enum_text.hpp"
#include "loader/support/number_format.hpp"
#include "loader/support/unicode.hpp"

namespace alvis::runtime {
namespace {

[[gnu::cold]] void write_escape(OutputBuffer &out, Byte byte, bool is_before_digit) {
    out.write('\\');
    if (byte >= '\a' && byte <= '\r') return out.write("abtnvfr"[byte - '\a']);
    // Octal, since a hexadecimal escape would swallow the digits after it.
    for (int shift = byte == 0 && !is_before_digit ? 0 : 6; shift >= 0; shift -= 3)
        out.write(static_cast<char>('0' + (byte >> shift & 7)));
}

} // namespace

[[gnu::cold]] bool find_string_literal(const TypePlan &pointer, const Byte *object, Extent &text) {
    if (pointer.style != Style::string_literal || pointer.has_context(context::uncertain)) return false;
    text = {load<Byte *>(object), 0};
    if (text.data == nullptr || !loader::is_read_only_data(text.data)) return false;
    for (ProbedAddressSpace space; space.is_readable(text.data + text.count, 1); text.count++)
        if (text.data[text.count] == 0) return true;
    return false;
}

void Printer::write_escaped(Text text, char quote) {
    for (const char *position = text.begin; position != text.end && !out_->is_stopped();) {
        const char *plain = position;
        while (position != text.end && *position >= ' ' && *position < 0x7f && *position != quote &&
               *position != '\\' && *position != '?')
            position++;
        out_->write(Text{plain, position});
        if (position == text.end) return;
        const size_t length = format::utf8_length({position, text.end});
        if (length == 0 || format::is_control(position, length)) {
            position++;
            write_escape(*out_, static_cast<Byte>(position[-1]), position != text.end && format::is_digit(*position));
            continue;
        }
        // Two question marks would start a trigraph.
        if (length == 1 && (*position != '?' || (position != text.begin && position[-1] == '?'))) out_->write('\\');
        out_->write(Text{position, position + length});
        position += length;
    }
}

void Printer::write_text(Extent text, size_t unit_size, char quote) {
    const bool is_cut = options_.max_elements != 0 && text.count > options_.max_elements;
    if (is_cut) text.count = options_.max_elements;
    if (is_dry_run_) return;
    if (unit_size != 1) out_->write(unit_size == 2 ? 'u' : 'U');
    out_->write(quote);
    if (unit_size == 1) write_escaped(text.to_text(), quote);
    for (const Byte *units = text.data, *end = units + (text.count * unit_size); unit_size != 1 && units != end;) {
        const uint32_t code_point = take_code_point(units, end, unit_size);
        char bytes[4];
        write_escaped({bytes, encode_utf8(bytes, is_code_point(code_point) ? code_point : 0xfffd)}, quote);
    }
    out_->write(quote);
    if (is_cut) out_->write("...");
}

[[gnu::cold, gnu::noinline]] bool Printer::write_symbol(const void *address) {
    alvis_db db;
    alvis_symbol symbol;
    uint64_t offset = 0;
    char name[384];
    if (alvis_open_address(&db, address) != ALVIS_OK ||
        alvis_find_pointer(&db, address, &symbol, &offset) != ALVIS_OK ||
        alvis_symbol_name(symbol, name, sizeof name, nullptr) != ALVIS_OK)
        return false;
    if (offset != 0) out_->write("(void *)((char *)");
    if ((alvis_symbol_flags(symbol) & ALVIS_SYMBOL_FUNCTION) == 0) out_->write('&');
    out_->write(static_cast<const char *>(name));
    if (offset == 0) return true;
    out_->write(" + ");
    write_unsigned(*out_, offset);
    out_->write(')');
    return true;
}

[[gnu::cold]] void Printer::write_address(const TypePlan &pointer, const Byte *address) {
    if (address == nullptr) return out_->write(pointer.storage == Storage::smart_pointer ? "nullptr" : "NULL");
    if (is_dry_run_ || (options_.plain_addresses == 0 && write_symbol(address))) return;
    out_->write("(void *)");
    write_hexadecimal(*out_, {to_integer(address)});
}

[[gnu::cold]] void Printer::write_error(AccessError error) {
    const char *text = "incomplete type";
    if (error <= AccessError::unknown_length) text = "unknown length";
    if (error == AccessError::unknown_union_member) text = "unknown union member";
    if (error == AccessError::unknown_layout) text = "unsupported type";
    if (error >= AccessError::invalid_count)
        text = error <= AccessError::out_of_bounds ? "out of bounds" : "unreadable";
    for (const char *piece : {"{/* ", text, " */}"}) out_->write(piece);
}

[[gnu::cold]] void Printer::write_leaf(const TypePlan &plan, const Byte *address) {
    if (plan.opcode == Opcode::unsupported) return write_error(plan.error);
    if (plan.opcode == Opcode::null) return out_->write("nullptr");
    if (plan.opcode == Opcode::ignored) return out_->write("{/* not a value */}");
    if (plan.opcode == Opcode::big_integer)
        return write_big_integer(*out_, plan.number, {address, plan.size}, plan.layout.capacity);
    if (plan.opcode == Opcode::address) {
        const UInt128 bits = read_bits(plan.number, address);
        if (plan.error == AccessError::none || !bits)
            return write_address(plan, to_address(static_cast<uintptr_t>(bits.low)));
        out_->write("(void *)");
        return write_hexadecimal(*out_, bits);
    }
    if (plan.style == Style::bitset) {
        out_->write("0b");
        for (size_t bit = plan.layout.capacity; bit-- != 0 && !out_->is_stopped();)
            out_->write((address[get_bitset_byte(plan, bit)] >> (bit % 8) & 1) != 0 ? '1' : '0');
        return;
    }
    out_->write("{/* bytes:");
    for (size_t index = 0; index < plan.size && !out_->is_stopped(); index++) {
        out_->write(' ');
        write_hexadecimal(*out_, {address[index]});
    }
    out_->write(" */}");
}

void Printer::write_number(const TypePlan &plan, const Byte *address) {
    if (plan.opcode == Opcode::integer && plan.number.is_native && options_.hexadecimal == 0) {
        const uint64_t native = read_native_bits(plan.number, address);
        if (native >> 63 == 0) return write_unsigned(*out_, native);
    }
    const UInt128 bits = read_bits(plan.number, address);
    if (plan.opcode == Opcode::floating) {
        const Float::Class kind = write_float(*out_, bits, plan.number.float_format, options_.float_digits);
        if (kind == Float::Class::finite && plan.number.size > sizeof(double)) out_->write('L');
        if (kind == Float::Class::not_a_number) out_->write("NAN");
        if (kind == Float::Class::infinite)
            out_->write(unpack_float(bits, plan.number.float_format).is_negative ? "-INFINITY" : "INFINITY");
        return;
    }
    if (auto character = static_cast<Byte>(bits.low); plan.opcode == Opcode::character)
        return write_text({&character, 1}, 1, '\'');
    if (plan.opcode == Opcode::boolean && bits.high == 0 && bits.low <= 1)
        return out_->write(bits.low != 0 ? "true" : "false");
    if (plan.opcode == Opcode::enumeration && write_enumerators(*out_, plan, bits)) return;
    const Integer number = Integer::from_bits(bits, plan.number.is_signed);
    if (options_.hexadecimal == 0) return write_integer(*out_, number);
    if (number.is_negative) out_->write('-');
    write_hexadecimal(*out_, number.magnitude);
}

} // namespace alvis::runtime
