#include "loader/operations/access.hpp"
#include "loader/plan/access_error.hpp"

namespace alvis::runtime {
namespace {

bool visit_location(Location location, alvis_visit visit, void *context) {
    if (location.cursor.plan->opcode >= Opcode::record) unwrap_location(location);
    const alvis_value child = location.to_value();
    return visit(context, &child) == 0;
}

alvis_status visit_elements(const Location &container, alvis_visit visit, void *context) {
    const TypePlan &plan = *container.cursor.plan;
    ElementCursor cursor;
    if (const AccessError error = open_cursor(plan, container.cursor.address, cursor, container.view_end);
        error != AccessError::none)
        return get_status(error);
    while (!cursor.is_done()) {
        advance_cursor(plan, container.cursor.address, cursor);
        for (const bool is_key : {true, false}) {
            if (is_key && plan.opcode != Opcode::map) continue;
            Location element = container;
            if (const alvis_status status = enter_element(element, cursor, is_key)) return status;
            if (!visit_location(element, visit, context)) return ALVIS_OK;
        }
    }
    return ALVIS_OK;
}

} // namespace
} // namespace alvis::runtime

using namespace alvis::runtime;

alvis_status alvis_each(alvis_value value, alvis_visit visit, void *context) {
    Location whole;
    if (const alvis_status status = find_location(value, "", whole)) return status;
    unwrap_location(whole);
    const TypePlan &plan = *whole.cursor.plan;
    if (plan.opcode == Opcode::pointer) {
        if (load_target(plan, whole.cursor.address) == nullptr) return ALVIS_OK;
        if (plan.error != AccessError::none) return get_status(plan.error);
        const alvis_status status = take_step(whole, {alvis::format::PathStep::Kind::subscript, Text::of("0")});
        if (status == ALVIS_OK) visit_location(whole, visit, context);
        return status;
    }
    if (plan.opcode != Opcode::record) {
        const bool has_elements =
            plan.element_plan != nullptr && plan.opcode >= Opcode::text && plan.opcode <= Opcode::map;
        return has_elements ? visit_elements(whole, visit, context) : get_status(plan.error);
    }
    if (plan.is_polymorphic && (whole.flags & ALVIS_VALUE_INDIRECT) != 0)
        return get_status(AccessError::unknown_dynamic_type);
    for (const FieldPlan &field : plan.fields) {
        if ((field.flags & ALVIS_VALUE_SKIPPED) != 0 || !is_field_active(field, whole.cursor.address)) continue;
        Location member = whole;
        member.enter_field(field);
        if (!visit_location(member, visit, context)) break;
    }
    return ALVIS_OK;
}
