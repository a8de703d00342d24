// Compiles arrays, raw pointers and the heads of intrusive lists, by their types and their annotations.
#include "format/member_path.hpp"
#include "loader/plan/plan_compiler.hpp"

namespace alvis::runtime {
namespace {

constexpr size_t max_token_count = 7;

// Finds nothing for a plan that has no member context.
AnnotationCursor get_annotations(const TypePlan &plan) {
    const MemberContext *member = plan.member_context;
    return member != nullptr ? AnnotationCursor(member->holder, member->member_index) : AnnotationCursor({}, 0);
}

bool is_byte(alvis_type type) {
    return alvis_type_size(type) == 1 && alvis_type_kind(alvis_type_resolve(type)) == ALVIS_KIND_BASE &&
           alvis_type_encoding(type) != ALVIS_ENCODING_BOOL;
}

bool is_character(alvis_type type) { return is_byte(type) && *alvis_type_name(alvis_type_resolve(type)) == 'c'; }

// In C these are typedefs of integers.
bool is_wide_character(alvis_type type) {
    for (unsigned depth = 0; depth < loader::max_depth; depth++, type = alvis_type_target(type)) {
        if (is_instance_of(type, "wchar_t") || is_instance_of(type, "char16_t") || is_instance_of(type, "char32_t"))
            return alvis_type_size(type) == 2 || alvis_type_size(type) == 4;
        if (!loader::is_alias(alvis_type_kind(type))) break;
    }
    return false;
}

bool is_pointer(alvis_type type) { return alvis_type_kind(alvis_type_resolve(type)) == ALVIS_KIND_POINTER; }

bool parse_expression(const MemberContext &member, const AnnotationCursor &annotation, Span<Token> &tokens) {
    int height = 0;
    tokens.size = 0;
    for (const char *text = annotation.get_argument(); *text != 0; text += *text == ' ' ? 1 : 0) {
        if (tokens.size == max_token_count) return false;
        Token &token = tokens[tokens.size++];
        const char *start = text;
        const bool is_operator = __builtin_strchr("+-*/<>&|", *text) != nullptr;
        if (is_operator || format::is_digit(*text)) {
            while (*text != 0 && *text != ' ') text++;
            token.kind = is_operator ? *start : Token::constant_kind;
            format::parse_index({start, text}, token.constant);
        } else {
            token.kind = Token::operand_kind;
            if (!resolve_operand(member, annotation.get_type(), text, token.operand)) return false;
        }
        height += is_operator ? -1 : 1;
        if (height < 1) return false;
    }
    return height == 1;
}

// Sets the container's type, and the offset of its link, from ALVIS_CONTAINER_OF.
bool find_container(TypePlan &plan) {
    AnnotationCursor annotation = get_annotations(plan);
    alvis_member link;
    if (!annotation.find(AnnotationKind::container_of) ||
        alvis_find_member(annotation.get_type(), annotation.get_argument(), &link) != ALVIS_OK)
        return false;
    plan.target_type = annotation.get_type();
    plan.layout.element_offset = 0 - static_cast<size_t>(link.bit_offset / 8);
    return true;
}

Ownership get_ownership(const TypePlan &plan, bool is_implied) {
    if (plan.has_context(context::borrowed) || alvis_type_kind(plan.type) > ALVIS_KIND_POINTER)
        return Ownership::borrowed;
    if (!is_implied && !plan.has_context(context::owned)) return Ownership::unknown;
    return plan.has_context(context::in_class) ? Ownership::managed : Ownership::owned;
}

} // namespace

// False if no annotation gives the length.
bool PlanCompiler::compile_length(TypePlan &plan) {
    const MemberContext *member = plan.member_context;
    if (member == nullptr || member->is_element) return false;
    for (AnnotationCursor annotation = get_annotations(plan); annotation.advance();) {
        const AnnotationKind kind = annotation.get_kind();
        if (kind == AnnotationKind::null_terminated) {
            plan.length = Length::terminated;
            return true;
        }
        if (kind != AnnotationKind::count && kind != AnnotationKind::bytes) continue;
        if (*annotation.get_argument() != 0) {
            Span<Token> tokens{allocate<Token>(max_token_count)};
            if (tokens.data == nullptr || !parse_expression(*member, annotation, tokens)) continue;
            plan.count_expression = tokens;
            plan.length = Length::counted;
        } else if (plan.layout.capacity == unbounded) {
            continue;
        }
        if (kind == AnnotationKind::bytes) plan.style = Style::binary;
        return true;
    }
    return false;
}

// The annotations on an array of pointers are about the innermost pointers.
const TypePlan *PlanCompiler::request_element(const TypePlan &plan, alvis_type type, unsigned element_context) {
    const alvis_kind kind = alvis_type_kind(alvis_type_resolve(type));
    const PlanKey key{type, plan.key.type_ops, plan.key.runtime,
                      static_cast<uint16_t>(element_context & ~unsigned{context::interior})};
    const bool has_target = get_annotations(plan).find(AnnotationKind::points_to) ||
                            get_annotations(plan).find(AnnotationKind::container_of);
    const bool is_through_pointer = plan.storage != Storage::in_place;
    if (!has_target ||
        (is_through_pointer && (kind != ALVIS_KIND_POINTER || !is_same_type(type, alvis_type_target(plan.type)))) ||
        (plan.member_context->is_element && is_through_pointer))
        return request_plan(key);
    const MemberContext element{
        .holder = plan.member_context->holder, .member_index = plan.member_context->member_index, .is_element = true};
    return request_plan(key, &element);
}

void PlanCompiler::compile_array(TypePlan &plan) {
    constexpr size_t max_empty_elements = size_t{1} << 22;
    const alvis_type element = alvis_type_target(plan.type);
    const uint64_t length = alvis_type_length(plan.type);
    plan.stride = get_object_size(element);
    if (plan.size == 0 && alvis_type_size(element) == 0 && length <= max_empty_elements)
        plan.size = plan.stride * static_cast<size_t>(length);
    if (length > (plan.stride != 0 ? plan.size / plan.stride : max_empty_elements))
        return mark_unsupported(plan, AccessError::incomplete_type);
    plan.is_const |= (alvis_type_qualifiers(element) & ALVIS_CONST) != 0;
    plan.layout.capacity =
        length == 0 && !plan.has_context(context::interior) ? unbounded : static_cast<size_t>(length);

    const bool has_length = compile_length(plan);
    // Before C99, a flexible array was written as `data[1]`.
    if (length == 1 && plan.length == Length::counted && plan.member_context->is_last) plan.layout.capacity = unbounded;
    const bool is_string = plan.has_context(context::string) && (is_byte(element) || is_wide_character(element));
    const bool is_text = is_string || plan.style == Style::binary ||
                         (is_character(element) && alvis_type_kind(plan.type) == ALVIS_KIND_ARRAY);
    plan.opcode = is_text ? Opcode::text : Opcode::sequence;
    // The bytes after a NUL may be another union member's.
    if (is_text && !has_length)
        plan.length = plan.has_context(context::uncertain) ? Length::trimmed : Length::terminated;
    if (plan.is_flexible_array() && plan.has_context(context::uncertain))
        return mark_unsupported(plan, AccessError::unknown_union_member);
    if (plan.is_flexible_array() && !has_length && !is_string) {
        plan.target_type = element;
        return mark_unsupported(plan, AccessError::unknown_length);
    }
    if (plan.style == Style::binary && plan.stride != 1) return mark_unsupported(plan, AccessError::incomplete_type);
    const unsigned implied = has_length && plan.length == Length::terminated ? context::owned : 0;
    const unsigned qualified = plan.number.is_volatile ? context::is_volatile : 0;
    plan.element_plan = request_element(plan, element, plan.key.context | implied | qualified);
}

void PlanCompiler::compile_pointer(TypePlan &plan) {
    plan.target_type = alvis_type_target(plan.type);
    plan.opcode = Opcode::address;
    if (plan.has_context(context::foreign) || plan.size != sizeof(void *)) {
        plan.error = AccessError::foreign_pointer;
        return;
    }
    bool has_target = false;
    if (plan.member_context != nullptr && !is_pointer(plan.target_type)) {
        AnnotationCursor annotation = get_annotations(plan);
        has_target = annotation.find(AnnotationKind::points_to);
        if (has_target) plan.target_type = annotation.get_type();
        has_target |= find_container(plan);
    }
    const alvis_type target = plan.target_type;
    if (alvis_type_kind(alvis_type_resolve(target)) == ALVIS_KIND_FUNCTION) return;

    plan.storage = Storage::raw_pointer;
    plan.layout.capacity = unbounded;
    const bool has_length = compile_length(plan);
    const bool is_code_unit = is_byte(target) || is_wide_character(target);
    const bool is_string = plan.has_context(context::string) && is_code_unit;
    plan.ownership = get_ownership(plan, has_length || is_string || has_target);
    const bool is_owner = plan.ownership >= Ownership::owned;
    const bool is_text = is_string || plan.style == Style::binary || (is_character(target) && (is_owner || has_length));
    plan.stride = plan.style == Style::binary ? 1 : get_object_size(target);
    plan.opcode = is_text ? Opcode::text : has_length ? Opcode::sequence : Opcode::pointer;
    if (is_text && !has_length) plan.length = Length::terminated;
    if (plan.opcode == Opcode::pointer && is_character(target) && (alvis_type_qualifiers(target) & ALVIS_CONST) != 0)
        plan.style = Style::string_literal;

    if (plan.ownership == Ownership::unknown) plan.error = AccessError::unknown_ownership;
    if (plan.opcode == Opcode::pointer && is_code_unit) plan.error = AccessError::unknown_length;
    if (plan.stride == 0 && (alvis_type_flags(target) & ALVIS_TYPE_UNSIZED) != 0)
        plan.error = AccessError::unknown_target;
    if (plan.has_context(context::uncertain)) plan.error = AccessError::unknown_union_member;
    if (plan.error != AccessError::none) {
        plan.opcode = Opcode::pointer;
        plan.length = Length::fixed;
    }
    if (plan.error != AccessError::none || (plan.opcode == Opcode::pointer && !is_owner) || plan.style == Style::binary)
        return;
    const unsigned implied = has_length && plan.length == Length::terminated ? context::owned : 0;
    const unsigned inherited = is_pointer(target) ? context::ownership | context::in_class : context::borrowed;
    plan.element_plan = request_element(plan, target, (plan.key.context & inherited) | implied);
}

// `key_plan` describes the head's own links, so that a copy can rewire them.
bool PlanCompiler::compile_list_head(TypePlan &plan) {
    if (plan.has_context(context::uncertain | context::foreign) || plan.size < sizeof(void *) || !find_container(plan))
        return false;
    plan.opcode = Opcode::sequence;
    plan.storage = Storage::intrusive_list;
    plan.ownership = plan.has_context(context::borrowed) ? Ownership::borrowed : Ownership::owned;
    if (plan.ownership == Ownership::owned && plan.has_context(context::in_class)) plan.ownership = Ownership::managed;
    plan.stride = get_object_size(plan.target_type);
    plan.element_plan = request_plan({plan.target_type, nullptr, plan.key.runtime});
    plan.key_plan = request_plan({plan.type, nullptr, nullptr, context::borrowed});
    return true;
}

} // namespace alvis::runtime
