#include "loader/plan/traversal_frame.hpp"

namespace alvis::runtime {
namespace {

void prepend_key(PathText &path, ValueCursor key) {
    char text[80];
    const alvis_print_options options{.max_length = 64, .plain_addresses = 1};
    alvis_print(alvis_to_buffer(text, sizeof text, nullptr), make_value(key, 0, nullptr), &options);
    for (const char *piece : {"]", static_cast<const char *>(text), "["}) path.prepend_text(Text::of(piece));
}

} // namespace

void prepend_step(PathText &path, const TraversalFrame &frame) {
    const TypePlan &plan = *frame.plan;
    const ElementCursor &cursor = frame.cursor;
    if (cursor.index == 0) return;
    if (plan.opcode == Opcode::map) return prepend_key(path, {plan.key_plan, cursor.get_key()});
    if (plan.is_keyed()) return prepend_key(path, {plan.element_plan, cursor.get_element()});
    if (plan.opcode != Opcode::record || plan.style == Style::tuple || plan.style == Style::complex)
        return path.prepend_index(cursor.index - 1);
    const FieldPlan &field = plan.fields[cursor.index - 1];
    if (field.qualifier == nullptr) return path.prepend_member(Text::of(field.name));
    path.prepend_text(Text::of(field.name));
    path.prepend_text(Text::of("::"));
    path.prepend_member(Text::of(field.qualifier));
}

} // namespace alvis::runtime
