#define ALVIS_C_NAMES_
#include "loader/plan/value_cursor.hpp"

#include "loader/abi/itanium.hpp"
#include "loader/support/enumerator_index.hpp"

namespace alvis::runtime {

#ifdef __ELF__
[[gnu::weak]] decltype(find_dynamic_type) find_dynamic_type;
#endif

namespace {

bool apply_operator(char kind, int64_t &left, int64_t right) {
    if (kind == '+') return !__builtin_add_overflow(left, right, &left);
    if (kind == '-') return !__builtin_sub_overflow(left, right, &left);
    if (kind == '*') return !__builtin_mul_overflow(left, right, &left);
    if (kind == '&') left &= right;
    if (kind == '|') left |= right;
    if (kind == '/') {
        if (right <= 0) return false;
        left /= right;
    }
    if (kind != '<' && kind != '>') return true;
    if (right < 0 || right > 62) return false;
    if (kind == '<') return !__builtin_mul_overflow(left, int64_t{1} << right, &left);
    left >>= right;
    return true;
}

} // namespace

bool evaluate_count(const TypePlan &plan, const Byte *object, size_t &count) {
    int64_t stack[4] = {};
    size_t height = 0;
    for (const Token &token : plan.count_expression) {
        if (token.kind == Token::constant_kind) {
            stack[height++] = static_cast<int64_t>(token.constant);
        } else if (token.kind == Token::operand_kind) {
            const UInt128 bits = read_bits(token.operand.layout, add_offset(object, token.operand.offset));
            if (bits.high + 1 > 1) return false;
            stack[height++] = static_cast<int64_t>(bits.low);
        } else {
            height--;
            if (!apply_operator(token.kind, stack[height - 1], stack[height])) return false;
        }
    }
    count = static_cast<size_t>(stack[0]);
    return stack[0] >= 0 && stack[0] <= PTRDIFF_MAX;
}

uint32_t get_active_member(const UnionPlan &union_plan, const Byte *record) {
    for (const UnionCondition &condition : union_plan.conditions)
        if (read_bits(condition.selector.layout, add_offset(record, condition.selector.offset)).low == condition.value)
            return condition.member_index;
    return no_member;
}

bool is_case_active(const UnionCase *union_case, const Byte *record) {
    for (; union_case != nullptr; union_case = union_case->union_plan->enclosing_case)
        if (get_active_member(*union_case->union_plan, record) !=
            (union_case->is_default ? no_member : union_case->member_index))
            return false;
    return true;
}

ValueCursor get_alternative(const TypePlan &plan, const Byte *object, size_t &index) {
    index = 0;
    Byte *address = add_offset(object, plan.layout.data_offset);
    if (plan.storage == Storage::ops_alternative) {
        address = static_cast<Byte *>(plan.type_ops->get_alternative(object, &index));
        if (address == nullptr) return {};
    } else {
        const Operand &discriminant = plan.layout.discriminant;
        const uint64_t value = read_bits(discriminant.layout, object + discriminant.offset).low;
        if (plan.opcode == Opcode::optional && value == 0) return {};
        // The flag of an `expected` is set for its first alternative.
        if (plan.opcode == Opcode::variant)
            index = static_cast<size_t>(plan.style == Style::expected ? value ^ 1 : value);
    }
    if (plan.opcode == Opcode::optional) return {plan.element_plan, address};
    return index < plan.fields.size ? ValueCursor{plan.fields[index].plan, address + plan.fields[index].offset}
                                    : ValueCursor{};
}

AccessError resolve_dynamic_type(ValueCursor &cursor, bool may_lock) {
    if (cursor.plan->has_context(context::foreign)) return AccessError::none;
    auto *const volatile layer = find_dynamic_type;
    return layer != nullptr ? layer(cursor, may_lock) : AccessError::unknown_dynamic_type;
}

size_t find_enumerator(const TypePlan &plan, UInt128 bits) {
    if (EnumeratorIndex::exists_for(plan.enumerators.size)) return EnumeratorIndex(plan.type).find_value(bits);
    size_t index = 0;
    while (index < plan.enumerators.size && plan.enumerators[index].bits != bits) index++;
    return index;
}

} // namespace alvis::runtime

using namespace alvis::runtime;

alvis_value alvis_value_of(alvis_type type, const volatile void *address) {
    if (type.data != nullptr && address == nullptr) return make_failed_value(ALVIS_NULL_POINTER);
    return {.type = type, .address = const_cast<void *>(address), .name = "", .flags = ALVIS_VALUE_INDIRECT};
}
