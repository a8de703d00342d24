// Goes from a value to the one at the end of a path.
#pragma once

#include "format/member_path.hpp"
#include "loader/plan/value_cursor.hpp"

namespace alvis::runtime {

struct Location {
    ValueCursor cursor;
    unsigned flags;         // alvis_value_flag
    const FieldPlan *field; // if it is a member
    Byte *record;
    const void *view_end;

    void enter_field(const FieldPlan &entered) {
        field = &entered;
        record = cursor.address;
        cursor = {entered.plan, record + entered.offset};
        flags = (flags & value_flag::inherited) | entered.flags | (entered.plan->is_const ? value_flag::constant : 0U);
    }
    [[nodiscard]] alvis_value to_value() const;
};

// Moves to what wrappers stand for, to the most derived object, and with `enters_alternative` to what an optional or a
// variant holds. ALVIS_VALUE_INDIRECT stays set if the dynamic type is unknown.
void unwrap_location(Location &location, bool enters_alternative = true);
// Any step but a plain member of a record.
alvis_status take_step(Location &location, format::PathStep step);
// Moves to the element that `cursor`, which was opened on the location, has just reached.
alvis_status enter_element(Location &location, const ElementCursor &cursor, bool is_key);

// Null if there is none, or if its name needs a qualifier.
[[gnu::always_inline]] inline const FieldPlan *find_field(const TypePlan &record, Text name) {
    for (const FieldPlan &field : record.fields)
        if (field.name_size == name.size() && are_bytes_equal(field.name, name.begin, name.size()) &&
            field.qualifier == nullptr)
            return &field;
    return nullptr;
}

// The location is not unwrapped.
[[gnu::always_inline]] inline alvis_status find_location(const alvis_value &root, const char *path,
                                                         Location &location) {
    if (root.type.data == nullptr) return alvis_type_status(root.type);
    const TypePlan *plan = get_plan(root);
    if (plan == nullptr) return ALVIS_NO_MEMORY;
    location = {{plan, static_cast<Byte *>(root.address)},
                root.flags | (plan->is_const ? value_flag::constant : 0U),
                nullptr,
                nullptr,
                root.end_};
    while (path != nullptr && *path != 0) {
        const format::PathStep step = format::take_path_step(path);
        const TypePlan &record = *location.cursor.plan;
        const FieldPlan *field = nullptr;
        if (record.opcode == Opcode::record && !record.is_polymorphic && step.kind == format::PathStep::Kind::member)
            field = find_field(record, step.text);
        if (field != nullptr && field->union_case == nullptr)
            location.enter_field(*field);
        else if (const alvis_status status = take_step(location, step))
            return status;
    }
    return ALVIS_OK;
}

// The value, with the annotations on a variable, on a function (-1) or on one of its parameters.
alvis_value apply_symbol_annotations(alvis_value value, alvis_symbol symbol, int32_t component);

} // namespace alvis::runtime
