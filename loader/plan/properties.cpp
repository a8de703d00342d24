// Derives each plan's properties from those of its parts. Properties are only ever added, so iteration ends.
#include <initializer_list>

#include "loader/plan/plan_compiler.hpp"

namespace alvis::runtime {
namespace {

using namespace property;

// Only damaged data nests by value more deeply, and then perhaps without end.
constexpr uint16_t max_nesting_depth = 1024;

bool has_elements_in_place(const TypePlan &plan) {
    return plan.storage == Storage::in_place || plan.storage == Storage::virtual_base ||
           plan.storage == Storage::ops_alternative;
}

unsigned get_own_properties(const TypePlan &plan) {
    unsigned result = plan.is_const ? has_const : 0;
    if (is_number(plan.opcode) || plan.opcode == Opcode::address) {
        if (!plan.number.is_native || plan.number.is_float()) result |= has_padding;
        return plan.opcode == Opcode::address ? result | has_pointers : result;
    }
    if (plan.opcode == Opcode::bytes) return plan.data_size == plan.size ? result : result | has_padding;
    const bool is_whole_array = plan.opcode <= Opcode::sequence && plan.opcode >= Opcode::text &&
                                plan.storage == Storage::in_place && plan.length == Length::fixed && plan.size != 0;
    if (plan.opcode != Opcode::record && !is_whole_array) result |= has_padding;
    if (plan.is_flexible_array()) result |= has_flexible_array | has_raw_pointers;
    if (plan.opcode == Opcode::unsupported) {
        const bool is_class =
            plan.error != AccessError::unknown_length && alvis_type_kind(plan.type) != ALVIS_KIND_ARRAY;
        return result | has_pointers | has_raw_pointers | (is_class ? lacks_all : 0);
    }
    if (plan.is_raw_pointer() || plan.storage == Storage::intrusive_list) {
        const bool is_reference = plan.is_raw_pointer() && alvis_type_kind(plan.type) != ALVIS_KIND_POINTER;
        return result | has_pointers | has_raw_pointers | (is_reference ? lacks_constructor | has_const : 0);
    }
    if (plan.is_polymorphic) result |= is_nontrivial | lacks_constructor | has_padding;
    if (plan.declares_copy) result |= lacks_all;
    if (plan.storage == Storage::smart_pointer) result |= has_pointers;
    if (plan.is_plain_vector) return result | is_nontrivial | (plan.key.runtime != nullptr ? 0 : lacks_all);
    const bool owns_storage =
        plan.storage != Storage::in_place && plan.storage != Storage::virtual_base && plan.style != Style::view;
    return owns_storage ? result | lacks_all : result;
}

// What the type's own operations take care of, whatever its parts lack.
unsigned get_provided_properties(const TypePlan &plan) {
    const alvis_type_ops &ops = *plan.type_ops;
    unsigned result = ops.construct != nullptr ? lacks_constructor : 0;
    if ((ops.flags & ALVIS_OPS_TRIVIALLY_COPYABLE) != 0) return result | (lacks_all & ~lacks_constructor);
    if (ops.destroy != nullptr) result |= lacks_destructor;
    if (ops.copy != nullptr) result |= lacks_copy | lacks_move;
    return ops.move != nullptr ? result | lacks_move | has_throwing_move : result;
}

void redact_overlapping_fields(TypePlan &plan) {
    for (const FieldPlan &field : plan.fields)
        for (const UnionCase *each = field.union_case; each != nullptr; each = each->union_plan->enclosing_case)
            each->union_plan->has_redacted |=
                (field.flags & ALVIS_VALUE_REDACTED) != 0 || field.plan->has(has_redacted);
    // While the active member is unknown, any member could show a secret's bytes.
    for (FieldPlan &field : plan.fields)
        for (const UnionCase *each = field.union_case; each != nullptr; each = each->union_plan->enclosing_case)
            if (each->is_default && each->union_plan->has_redacted) field.flags |= ALVIS_VALUE_REDACTED;
}

// Returns whether anything changed.
bool update_properties(TypePlan &plan) {
    unsigned result = get_own_properties(plan);
    unsigned depth = 0;
    size_t covered_size = 0;
    size_t data_size = plan.opcode == Opcode::record && !plan.is_polymorphic ? 0 : plan.data_size;
    for (const FieldPlan &field : plan.fields) {
        const TypePlan &part = *field.plan;
        result |= part.properties;
        if ((field.flags & ALVIS_VALUE_REDACTED) != 0) result |= has_redacted;
        if (field.union_case != nullptr || (field.flags & ALVIS_VALUE_SKIPPED) != 0) result |= has_padding;
        if (field.error != AccessError::none) result |= has_padding | has_raw_pointers;
        // Only the class knows which member to copy or to destroy.
        if ((field.union_case != nullptr || plan.opcode == Opcode::variant) && part.has(is_nontrivial))
            result |= lacks_all;
        depth = max<unsigned>(depth, part.depth + 1U);
        covered_size += part.size;
        if (plan.opcode == Opcode::record) data_size = max(data_size, min(field.offset + part.data_size, plan.size));
    }
    if (plan.opcode == Opcode::record && covered_size != plan.size) result |= has_padding;
    if (plan.opcode == Opcode::variant) result |= lacks_constructor;
    for (const TypePlan *part : {plan.element_plan, plan.key_plan}) {
        if (part == nullptr) continue;
        if (has_elements_in_place(plan)) {
            result |= part->properties & ~(plan.opcode == Opcode::optional ? lacks_constructor : 0U);
            depth = part->depth + 1U;
        } else if (plan.style != Style::view && plan.ownership != Ownership::shared && !plan.is_raw_pointer()) {
            result |= part->properties &
                      (has_pointers | has_raw_pointers | (plan.is_plain_vector ? lacks_copy | lacks_destructor : 0));
        }
    }
    if (plan.type_ops->destroy != nullptr) result |= is_nontrivial;
    if (plan.type_ops->copy != nullptr) result |= is_nontrivial | has_throwing_move;
    result = (result | plan.properties) & ~get_provided_properties(plan);
    if (depth > max_nesting_depth) mark_unsupported(plan, AccessError::too_deep);
    depth = max<unsigned>(min<unsigned>(depth, max_nesting_depth), plan.depth);
    const bool has_changed = result != plan.properties || depth != plan.depth || data_size != plan.data_size;
    plan.properties = static_cast<uint16_t>(result);
    plan.depth = static_cast<uint16_t>(depth);
    plan.data_size = data_size;
    return has_changed;
}

} // namespace

void compute_properties(TypePlan *first_pending) {
    for (TypePlan *plan = first_pending; plan != nullptr; plan = plan->next_pending) {
        const bool is_bit_field = plan->key.bit_size != 0 && is_number(plan->opcode);
        if (plan->data_size == 0) plan->data_size = is_bit_field ? plan->number.get_stored_size() : plan->size;
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (TypePlan *plan = first_pending; plan != nullptr; plan = plan->next_pending)
            has_changed |= update_properties(*plan);
    }
    for (TypePlan *plan = first_pending; plan != nullptr; plan = plan->next_pending)
        if (plan->has(has_redacted)) redact_overlapping_fields(*plan);
}

} // namespace alvis::runtime
