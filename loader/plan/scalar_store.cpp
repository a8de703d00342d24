#include "loader/plan/scalar_store.hpp"

#include "loader/support/enumerator_index.hpp"
#include "loader/support/number_parse.hpp"

namespace alvis::runtime {
namespace {

alvis_status parse_enumerator(const TypePlan &plan, Text name, Integer &number) {
    if (name.empty() || format::is_digit(*name.begin) || !format::is_word(*name.begin))
        return parse_integer(name, number);
    const size_t index = find_enumerator(plan, name);
    if (index == plan.enumerators.size) return ALVIS_NOT_FOUND;
    number = Integer::from_bits(plan.enumerators[index].bits, plan.number.is_signed);
    return ALVIS_OK;
}

alvis_status parse_enumerators(const TypePlan &plan, Text text, Integer &number) {
    for (const char *position = text.begin;; position++) {
        if (position != text.end && *position != '|') continue;
        if (position != text.end && plan.style != Style::flags) return ALVIS_NOT_FOUND;
        Integer part;
        if (const alvis_status status = parse_enumerator(plan, trim_whitespace({text.begin, position}), part))
            return status;
        number = Integer::from_bits(number.to_bits() | part.to_bits(), number.is_negative || part.is_negative);
        if (position == text.end) return ALVIS_OK;
        text.begin = position + 1;
    }
}

alvis_status store_parsed_float(const TypePlan &plan, void *address, Text text) {
    Float number;
    if (const alvis_status status = parse_float(text, number)) return status;
    // All NaNs are equal, and in a union the old one's bits may matter.
    const bool is_unchanged = number.kind == Float::Class::not_a_number && plan.has_context(context::uncertain) &&
                              read_float(plan.number, address).kind == number.kind;
    return is_unchanged ? ALVIS_OK : store_number(plan.number, address, number);
}

} // namespace

size_t find_enumerator(const TypePlan &plan, Text name) {
    if (EnumeratorIndex::exists_for(plan.enumerators.size)) return EnumeratorIndex(plan.type).find_name(name);
    size_t index = 0;
    for (const Enumerator &enumerator : plan.enumerators) {
        if (enumerator.name_size == name.size() && are_bytes_equal(enumerator.name, name.begin, name.size())) break;
        index++;
    }
    return index;
}

alvis_status store_scalar(const TypePlan &plan, void *address, const Integer &number) {
    if (plan.opcode == Opcode::big_integer) {
        if (number.is_negative && !plan.number.is_signed) return ALVIS_OUT_OF_RANGE;
        for (unsigned index = 0; index < plan.size; index++) {
            const UInt128 bits =
                number.is_negative ? ~(~number.to_bits() >> (index * 8)) : number.magnitude >> (index * 8);
            *add_offset(address, plan.number.is_big_endian ? plan.size - 1 - index : index) =
                static_cast<Byte>(bits.low);
        }
        return ALVIS_OK;
    }
    if (!is_number(plan.opcode)) return ALVIS_WRONG_KIND;
    // In a union, a bool's byte may be another member's.
    if (plan.opcode == Opcode::boolean && !plan.has_context(context::uncertain) && !number.fits(1, false))
        return ALVIS_OUT_OF_RANGE;
    return store_number(plan.number, address, number);
}

alvis_status store_scalar(const TypePlan &plan, void *address, const Float &number) {
    if (plan.opcode == Opcode::floating) return store_number(plan.number, address, number);
    if (plan.opcode > Opcode::big_integer) return ALVIS_WRONG_KIND;
    Integer integer;
    return convert_to_integer(number, integer) ? store_scalar(plan, address, integer) : ALVIS_OUT_OF_RANGE;
}

alvis_status store_parsed_scalar(const TypePlan &plan, void *address, Text text) {
    text = trim_whitespace(text);
    if (plan.opcode == Opcode::big_integer)
        return parse_big_integer(text, plan.number, {add_offset(address, 0), plan.size}, plan.layout.capacity);
    if (plan.opcode == Opcode::floating) return store_parsed_float(plan, address, text);
    if (plan.opcode == Opcode::boolean && (equals_ignoring_case(text, "true") || equals_ignoring_case(text, "false")))
        return store_scalar(plan, address, Integer{{text.size() == 4 ? 1U : 0U}});
    Integer number;
    const alvis_status status =
        plan.opcode == Opcode::enumeration ? parse_enumerators(plan, text, number) : parse_integer(text, number);
    return status != ALVIS_OK ? status : store_scalar(plan, address, number);
}

const Operand *get_count_operand(const TypePlan &plan) {
    const Span<Token> tokens = plan.count_expression;
    if (tokens.size == 0 || tokens[0].kind != Token::operand_kind) return nullptr;
    const bool is_pointer_difference = tokens.size == 5 && plan.is_raw_pointer() &&
                                       tokens[1].kind == Token::operand_kind && tokens[1].operand.offset == 0 &&
                                       tokens[2].kind == '-' && tokens[3].kind == Token::constant_kind &&
                                       tokens[4].kind == '/';
    return tokens.size == 1 || is_pointer_difference ? &tokens[0].operand : nullptr;
}

alvis_status store_count(const TypePlan &plan, Byte *object, size_t count) {
    const Operand &operand = *get_count_operand(plan);
    const uint64_t value =
        has_end_pointer(plan) ? load<uintptr_t>(object) + (count * plan.count_expression[3].constant) : count;
    return store_number(operand.layout, add_offset(object, operand.offset), Integer{{value}});
}

} // namespace alvis::runtime
