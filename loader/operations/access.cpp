#include "loader/operations/access.hpp"

#include "loader/plan/access_error.hpp"
#include "loader/plan/annotations.hpp"
#include "loader/plan/scalar_store.hpp"

namespace alvis::runtime {
namespace {

alvis_status follow_pointer(Location &location) {
    const TypePlan &pointer = *location.cursor.plan;
    Byte *target = load_target(pointer, location.cursor.address);
    if (target == nullptr) return ALVIS_NULL_POINTER;
    // A path names one object, so it needs no annotation to say how many there are.
    if (pointer.error > AccessError::unknown_ownership) return get_status(pointer.error);
    const TypePlan *plan = get_target_plan(pointer);
    if (plan == nullptr) return ALVIS_NO_MEMORY;
    const unsigned kept_flags = location.flags & value_flag::inherited & ~(ALVIS_VALUE_CONST | value_flag::key);
    const unsigned new_flags =
        (plan->is_const ? value_flag::constant : 0U) | (pointer.is_raw_pointer() ? 0 : value_flag::element);
    location = {{plan, target}, kept_flags | new_flags | ALVIS_VALUE_INDIRECT};
    return ALVIS_OK;
}

alvis_status enter_any_field(Location &location, const FieldPlan &field) {
    const bool is_active = is_field_active(field, location.cursor.address);
    location.enter_field(field);
    if (is_active) return ALVIS_OK;
    PlanKey key = field.plan->key;
    key.context |= context::uncertain;
    location.cursor.plan = get_plan(key);
    location.flags |= ALVIS_VALUE_UNCERTAIN;
    for (const UnionCase *each = field.union_case; each != nullptr; each = each->union_plan->enclosing_case)
        if (each->union_plan->has_redacted) location.flags |= ALVIS_VALUE_REDACTED;
    return location.cursor.plan != nullptr ? ALVIS_OK : ALVIS_NO_MEMORY;
}

alvis_status take_member(Location &location, Text name) {
    if (location.cursor.plan->opcode == Opcode::pointer || location.cursor.plan->is_raw_pointer()) {
        const format::PathStep first_element{format::PathStep::Kind::subscript, Text::of("0")};
        if (const alvis_status status = take_step(location, first_element)) return status;
        unwrap_location(location);
    }
    const TypePlan &plan = *location.cursor.plan;
    if (plan.opcode == Opcode::optional) return ALVIS_NULL_POINTER;
    if (plan.opcode != Opcode::record) return get_status(plan.error);
    if (const FieldPlan *field = find_field(plan, name)) return enter_any_field(location, *field);
    alvis_status status = ALVIS_NOT_FOUND;
    for (const FieldPlan &field : plan.fields) {
        if (field.qualifier == nullptr) continue;
        if (name.equals(field.name)) status = ALVIS_AMBIGUOUS;
        const Text qualifier = Text::of(field.qualifier);
        if (name.size() == qualifier.size() + 2 + field.name_size && qualifier.compare_start(name.begin) == 0 &&
            Text{name.end - field.name_size, name.end}.equals(field.name))
            return enter_any_field(location, field);
    }
    return status;
}

// `quoted` is a C string or character literal, as a diff prints it.
bool matches_quoted(Text quoted, Text key) {
    for (const char *position = quoted.begin + 1; position < quoted.end - 1; key.begin++) {
        char expected = *position++;
        if (expected == '\\' && format::is_digit(*position)) {
            expected = 0;
            for (int count = 0; count < 3 && format::is_digit(*position); count++)
                expected = static_cast<char>((expected * 8) + *position++ - '0');
        } else if (expected == '\\') {
            static constexpr char letters[] = "abtnvfr";
            const char *letter = __builtin_strchr(letters, *position);
            expected = letter != nullptr ? static_cast<char>('\a' + (letter - letters)) : *position;
            position++;
        }
        if (key.empty() || *key.begin != expected) return false;
    }
    return key.empty();
}

// The search is linear: only code compiled with the container could hash or order the key.
alvis_status take_map_value(Location &location, ElementCursor &cursor, Text subscript) {
    const TypePlan &plan = *location.cursor.plan;
    const TypePlan &key = *plan.key_plan;
    const bool is_quoted = subscript.size() >= 2 && (*subscript.begin == '"' || *subscript.begin == '\'');
    const bool is_text = key.opcode == Opcode::text && key.stride == 1;
    alignas(16) Byte number[16] = {};
    if (is_quoted ? !is_text && key.opcode != Opcode::character : !is_integral(key.opcode)) return ALVIS_WRONG_KIND;
    if (!is_quoted && store_parsed_scalar(key, number, subscript) != ALVIS_OK) return ALVIS_NOT_FOUND;
    while (!cursor.is_done()) {
        advance_cursor(plan, location.cursor.address, cursor);
        Extent text{cursor.get_key(), 1};
        if (is_text) get_extent(key, cursor.get_key(), text);
        if (is_quoted ? matches_quoted(subscript, text.to_text())
                      : read_bits(key.number, number) == read_bits(key.number, cursor.get_key()))
            return enter_element(location, cursor, false);
    }
    return ALVIS_NOT_FOUND;
}

alvis_status take_subscript(Location &location, Text subscript) {
    const TypePlan &plan = *location.cursor.plan;
    uint64_t index = 0;
    if (plan.opcode != Opcode::map && !format::parse_index(subscript, index)) return ALVIS_NOT_FOUND;
    if (plan.opcode == Opcode::pointer) {
        if (index == 0 || load_target(plan, location.cursor.address) == nullptr) return follow_pointer(location);
        return plan.error != AccessError::none ? get_status(plan.error) : ALVIS_OUT_OF_RANGE;
    }
    if (plan.opcode == Opcode::record && (plan.style == Style::tuple || plan.style == Style::complex))
        return index < plan.fields.size ? enter_any_field(location, plan.fields[static_cast<size_t>(index)])
                                        : ALVIS_OUT_OF_RANGE;
    if (plan.element_plan == nullptr || plan.opcode > Opcode::map) return get_status(plan.error);
    if (plan.is_raw_pointer() && load<Byte *>(location.cursor.address) == nullptr) return ALVIS_NULL_POINTER;
    ElementCursor cursor;
    if (const AccessError error = open_cursor(plan, location.cursor.address, cursor, location.view_end);
        error != AccessError::none)
        return get_status(error);
    if (plan.opcode == Opcode::map) return take_map_value(location, cursor, subscript);
    // All of a character array can be indexed, even past its text.
    if (plan.opcode == Opcode::text && plan.storage == Storage::in_place && !plan.is_flexible_array())
        cursor.count = plan.layout.capacity;
    if (index >= cursor.count) return ALVIS_OUT_OF_RANGE;
    if (plan.is_contiguous()) cursor.index = static_cast<size_t>(index);
    while (cursor.index <= index) advance_cursor(plan, location.cursor.address, cursor);
    return enter_element(location, cursor, false);
}

} // namespace

alvis_value Location::to_value() const {
    alvis_value value = make_value(cursor, flags, view_end);
    if (field == nullptr) return value;
    value.name = field->name;
    if (field->holder_id == 0) return value;
    // A member of a virtual base is not at a fixed offset from the record.
    const TypePlan &plan = *field->plan;
    LocalAddressSpace space;
    value.holder_ =
        (plan.storage == Storage::virtual_base ? locate_virtual_base(*plan.virtual_base, record, space) : record) +
        field->holder_offset;
    value.holder_type_ = field->holder_id;
    return value;
}

void unwrap_location(Location &location, bool enters_alternative) {
    for (size_t index = 0;;) {
        const TypePlan &plan = *location.cursor.plan;
        ValueCursor held{};
        if (plan.opcode == Opcode::wrapper) held = unwrap(plan, location.cursor.address);
        if (enters_alternative && (plan.opcode == Opcode::optional || plan.opcode == Opcode::variant))
            held = get_alternative(plan, location.cursor.address, index);
        if (held.plan == nullptr) break;
        location.cursor = held;
        location.flags = (location.flags & ~unsigned{ALVIS_VALUE_INDIRECT}) | value_flag::element |
                         (held.plan->is_const ? value_flag::constant : 0U) |
                         (plan.has_const_elements ? value_flag::key : 0);
    }
    if (location.cursor.plan->is_polymorphic && (location.flags & ALVIS_VALUE_INDIRECT) != 0 &&
        resolve_dynamic_type(location.cursor) == AccessError::none)
        location.flags &= ~unsigned{ALVIS_VALUE_INDIRECT};
}

alvis_status take_step(Location &location, format::PathStep step) {
    if (step.kind == format::PathStep::Kind::invalid) return ALVIS_NOT_FOUND;
    unwrap_location(location);
    // A subscript goes through a smart pointer to the container that it holds.
    if (location.cursor.plan->storage == Storage::smart_pointer) {
        const bool is_dereference = step.kind == format::PathStep::Kind::subscript && step.text.equals("0");
        if (const alvis_status status = follow_pointer(location); status != ALVIS_OK || is_dereference) return status;
        unwrap_location(location);
    }
    return step.kind == format::PathStep::Kind::member ? take_member(location, step.text)
                                                       : take_subscript(location, step.text);
}

alvis_status enter_element(Location &location, const ElementCursor &cursor, bool is_key) {
    const TypePlan &plan = *location.cursor.plan;
    ValueCursor element =
        is_key ? ValueCursor{plan.key_plan, cursor.get_key()} : ValueCursor{plan.element_plan, cursor.get_element()};
    if (plan.storage == Storage::libstdcxx_bits || plan.storage == Storage::libcxx_bits) {
        const auto bit = static_cast<uint8_t>((cursor.index - 1) % 8);
        element = {get_plan(PlanKey{element.plan->key.type, nullptr, nullptr, 0,
                                    host_is_big_endian ? static_cast<uint8_t>(7 - bit) : bit, 1}),
                   cursor.get_key()};
        if (element.plan == nullptr) return ALVIS_NO_MEMORY;
    }
    const bool is_through_pointer =
        plan.is_raw_pointer() || plan.storage == Storage::intrusive_list || plan.style == Style::view;
    unsigned flags =
        location.flags & value_flag::inherited & ~(is_through_pointer ? ALVIS_VALUE_CONST | value_flag::key : 0U);
    if (plan.storage != Storage::intrusive_list) flags |= value_flag::element;
    if (is_key || plan.has_const_elements) flags |= value_flag::key | ALVIS_VALUE_CONST;
    location = {element, flags | (element.plan->is_const ? value_flag::constant : 0U), nullptr, nullptr,
                location.view_end};
    return ALVIS_OK;
}

alvis_value apply_symbol_annotations(alvis_value value, alvis_symbol symbol, int32_t component) {
    alvis_annotation annotation;
    for (uint32_t index = 0; alvis_symbol_annotation_at(symbol, index, &annotation) == ALVIS_OK; index++) {
        const unsigned flag =
            annotation.component == component ? get_value_flag(format::parse_annotation(annotation.text).kind) : 0;
        value.flags |= flag;
        if (flag != 0) value.plan_ = nullptr;
    }
    return value;
}

} // namespace alvis::runtime

using namespace alvis::runtime;

alvis_value alvis_value_at(alvis_value value, const char *path) {
    Location location;
    if (const alvis_status status = find_location(value, path, location)) return make_failed_value(status);
    if (path == nullptr || *path == 0) return value;
    unwrap_location(location);
    return location.to_value();
}
