// The part of the reader for every scalar that its quick paths leave: any width, any spelling, and every error.
#include "loader/plan/annotations.hpp"
#include "loader/plan/scalar_store.hpp"
#include "loader/serialize/json/base64.hpp"
#include "loader/serialize/json/iso8601.hpp"
#include "loader/serialize/json/json_reader.hpp"
#include "loader/serialize/suggestion.hpp"
#include "loader/support/number_parse.hpp"

namespace alvis::runtime::json {
namespace {

const char *describe_expected(const TypePlan &plan) {
    if (plan.opcode == Opcode::boolean) return "true or false";
    if (plan.opcode == Opcode::character) return "one ASCII character or a number";
    if (plan.opcode == Opcode::enumeration) return "an enumerator";
    return plan.opcode == Opcode::floating ? "a number" : "an integer";
}

bool store_alias(Text name, const TypePlan &plan, Byte *bytes) {
    for (AnnotationCursor each(plan.type, AnnotationCursor::any_component); each.find(AnnotationKind::alias);)
        if (name.size() == __builtin_strlen(each.get_argument()) && name.equals(each.get_argument()) &&
            each.get_component() < plan.enumerators.size)
            return store_scalar(plan, bytes,
                                Integer::from_bits(plan.enumerators[each.get_component()].bits,
                                                   plan.number.is_signed)) == ALVIS_OK;
    return false;
}

} // namespace

bool JsonReader::store_parsed(Text text, const TypePlan &plan, Byte *bytes, unsigned flags) {
    const bool is_enum = plan.opcode == Opcode::enumeration;
    alvis_status status = store_parsed_scalar(plan, bytes, text);
    if (status == ALVIS_OK && is_enum && !is_valid_enum_value(plan, read_bits(plan.number, bytes)))
        status = ALVIS_NOT_FOUND;
    if (status == ALVIS_OK || (is_enum && store_alias(text, plan, bytes))) return true;
    const bool is_redacted = (flags & target::is_redacted) != 0;
    const Text shown = is_redacted ? Text::of("the value") : abbreviate(text);
    const char *quote = is_redacted || status == ALVIS_OUT_OF_RANGE || status == ALVIS_WRONG_KIND ? "" : "\"";
    if (is_enum && status != ALVIS_OUT_OF_RANGE) {
        builder_.report_error(ALVIS_NOT_FOUND, {quote, shown, quote, " is no enumerator of '", plan.key.type, "'"});
        Suggestion suggestion(text);
        for (const Enumerator &enumerator : plan.enumerators) suggestion.add_candidate(Text::of(enumerator.name));
        if (!is_redacted) suggestion.append_hint(builder_.get_error());
        return false;
    }
    if (status == ALVIS_WRONG_KIND) return builder_.report_error(ALVIS_OUT_OF_RANGE, {shown, " is not an integer"});
    if (status != ALVIS_OUT_OF_RANGE)
        return builder_.report_error(ALVIS_WRONG_KIND,
                                     {"expected ", describe_expected(plan), ", found ", quote, shown, quote});
    builder_.report_error(status, {shown, " is out of range for ", plan.key.bit_size != 0 ? "this bit-field of '" : "'",
                                   plan.key.type, "'"});
    if (const unsigned bits = plan.opcode == Opcode::boolean ? 1 : plan.number.value_bits;
        is_integral(plan.opcode) && bits <= 64) {
        const uint64_t max_value = UINT64_MAX >> (64 - bits) >> (plan.number.is_signed ? 1 : 0);
        append_message(builder_.get_error(), {", which holds ", plan.number.is_signed ? "-" : "",
                                              plan.number.is_signed ? max_value + 1 : 0, " to ", max_value});
    }
    return false;
}

const char *JsonReader::read_number(const char *in, const TypePlan &plan, Byte *bytes, unsigned flags) {
    const Token token = classify(in);
    const bool is_numeral = token == Token::integer || token == Token::real;
    if (!is_numeral && token != Token::string && (token != Token::boolean || plan.opcode != Opcode::boolean))
        return report_unexpected(in, describe_expected(plan), flags);
    Text text;
    const char *end = token == Token::string ? read_string(in, text) : skip_scalar(in, flags);
    if (end == nullptr) return nullptr;
    if (token != Token::string) text = {in, end};
    if (token == Token::string && plan.opcode == Opcode::character)
        return text.size() == 1 && store_scalar(plan, bytes, Integer::from_signed(*text.begin)) == ALVIS_OK
                   ? end
                   : report_unexpected(in, describe_expected(plan), flags);
    return store_parsed(text, plan, bytes, flags) ? end : fail(in);
}

const char *JsonReader::read_time(const char *in, const TypePlan &plan, Byte *bytes, unsigned flags) {
    const ValueCursor count = unwrap(plan, bytes);
    Text text;
    const char *end = is_string(in) && has_iso8601_form(plan) ? read_string(in, text) : in;
    const bool is_duration = plan.style == Style::duration;
    if (end == nullptr) return nullptr;
    if (end == in || (is_duration && __builtin_memchr(text.begin, 'P', text.size()) == nullptr))
        return read_number(in, *count.plan, count.address, flags);
    Integer ticks;
    alvis_status status = is_duration ? parse_duration(text, plan, ticks) : parse_time_point(text, plan, ticks);
    if (status == ALVIS_BAD_TEXT)
        return report_unexpected(in,
                                 is_duration ? "a number, or a duration such as \"PT1H30M\""
                                             : "a date and time with its zone, such as \"2024-01-31T12:00:00Z\"",
                                 flags);
    if (status == ALVIS_OK) status = store_scalar(*count.plan, count.address, ticks);
    return status == ALVIS_OK ||
                   builder_.report_error(status, {"the time is out of range, or too precise, for '", plan.type, "'"})
               ? end
               : fail(in);
}

const char *JsonReader::read_bitset(const char *in, const TypePlan &plan, Byte *bytes, unsigned flags) {
    Text text;
    const char *end = is_string(in) ? read_string(in, text) : report_unexpected(in, "a string of 0 and 1", flags);
    if (end == nullptr) return nullptr;
    if (text.size() > plan.layout.capacity) {
        builder_.report_error(ALVIS_OUT_OF_RANGE,
                              {"the string has ", text.size(), " bits, but the bitset holds ", plan.layout.capacity});
        return fail(in);
    }
    __builtin_memset(bytes, 0, plan.size);
    for (size_t bit = 0; bit < text.size(); bit++) {
        const auto digit = static_cast<unsigned>(*(text.end - 1 - bit) - '0');
        if (digit > 1) return report_unexpected(in, "a string of 0 and 1", flags);
        bytes[get_bitset_byte(plan, bit)] |= static_cast<Byte>(digit << (bit % 8));
    }
    return end;
}

const char *JsonReader::read_scalar(const char *in, const TypePlan &plan, Byte *bytes, unsigned flags) {
    if (const LeafKind kind = get_leaf_kind(plan); kind != LeafKind::other)
        if (const char *end = try_read_number(in, kind, plan, bytes)) return end;
    if (plan.opcode <= Opcode::big_integer) return read_number(in, plan, bytes, flags);
    if (plan.style == Style::bitset) return read_bitset(in, plan, bytes, flags);
    if (plan.style == Style::duration || plan.style == Style::system_time) return read_time(in, plan, bytes, flags);
    if (plan.opcode == Opcode::address) {
        Integer number;
        const char *end = classify(in) == Token::integer ? scan_number(in, flags) : nullptr;
        const bool is_stored = end != nullptr && parse_integer({in, end}, number) == ALVIS_OK &&
                               store_number(plan.number, bytes, number) == ALVIS_OK;
        return is_stored ? end : report_unexpected(in, "an address", flags);
    }
    Extent units;
    const char *end = plan.opcode == Opcode::bytes ? read_units(in, plan, units, flags) : nullptr;
    if (plan.opcode != Opcode::bytes)
        builder_.report_error(ALVIS_UNSAFE, {"'", plan.type, "' is not supported in JSON"});
    if (end == nullptr) return fail(in);
    if (units.count != plan.size) {
        builder_.report_error(ALVIS_OUT_OF_RANGE,
                              {"the value has ", units.count, " bytes, but '", plan.type, "' has ", plan.size});
        return fail(in);
    }
    __builtin_memcpy(bytes, units.data, units.count);
    return end;
}

bool JsonReader::convert_key(Text key, const TypePlan &plan, Byte *object, unsigned flags) {
    if (plan.opcode != Opcode::text) {
        const LeafKind kind = get_leaf_kind(plan);
        const bool is_read = kind <= LeafKind::uint8 && key.begin > text_.begin && key.end < text_.end &&
                             try_read_number(key.begin, kind, plan, object) == key.end;
        return is_read || store_parsed(key, plan, object, flags);
    }
    Extent units{add_offset(key.begin, 0), key.size()};
    if (plan.stride != 1 && !widen_text(key, plan.stride, units)) return false;
    if (plan.type_ops->assign_text != nullptr)
        return builder_.require_memory(plan.type_ops->assign_text(object, units.data, units.count) == 0);
    return builder_.assign_units(plan, object, flags, units, true);
}

const char *JsonReader::read_unit_array(const char *in, size_t unit_size, Extent &units, unsigned flags) {
    scratch_.clear();
    for (Separator separator = first_element; find_element(in, separator); separator = next_item) {
        Byte unit[sizeof(uint32_t)];
        const char *end = unit_size == 1   ? try_read_integer<uint8_t>(in, text_.end, unit)
                          : unit_size == 2 ? try_read_integer<uint16_t>(in, text_.end, unit)
                                           : try_read_integer<uint32_t>(in, text_.end, unit);
        if (end == nullptr)
            return report_unexpected(in, unit_size == 1 ? "a byte, from 0 to 255" : "a code unit", flags);
        if (!builder_.require_memory(scratch_.resize(scratch_.size() + unit_size))) return fail(in);
        __builtin_memcpy(scratch_.end() - unit_size, unit, unit_size);
        in = end;
    }
    units = {add_offset(scratch_.begin(), 0), scratch_.size() / unit_size};
    return in;
}

const char *JsonReader::read_units(const char *in, const TypePlan &plan, Extent &units, unsigned flags) {
    const size_t unit_size = plan.opcode == Opcode::bytes ? 1 : plan.stride;
    const bool is_binary = plan.opcode != Opcode::text || plan.style == Style::binary;
    if (is_array(in)) return read_unit_array(in, unit_size, units, flags);
    // A string could be either text or base64.
    if (!is_string(in) || (is_binary && !uses_base64_))
        return report_unexpected(in, is_binary ? "an array of bytes, or base64 if that option is set" : "a string",
                                 flags);
    Text text;
    const char *end = read_string(in, text);
    if (end == nullptr) return nullptr;
    units = {add_offset(text.begin, 0), text.size()};
    if (!is_binary) return unit_size == 1 || widen_text(text, unit_size, units) ? end : fail(in);
    if (text.begin != scratch_.begin() && !builder_.require_memory(scratch_.resize(text.size()))) return fail(in);
    units.data = add_offset(scratch_.begin(), 0);
    units.count = decode_base64(text, units.data);
    return units.count != SIZE_MAX ? end : report_unexpected(in, "base64", flags);
}

} // namespace alvis::runtime::json
