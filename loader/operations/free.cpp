// alvis_free and alvis_clear.
#include "loader/object/allocation_graph.hpp"
#include "loader/object/lifetime.hpp"
#include "loader/operations/root_value.hpp"
#include "loader/plan/scalar_store.hpp"

namespace alvis::runtime {
namespace {

using Slot = AllocationGraph::Slot;

// Whether a counted array in `value`, other than a null pointer, has its count at this address.
bool is_count_in_use(ValueCursor value, const Byte *count_address, unsigned depth = 0) {
    constexpr unsigned max_depth = 16;
    const TypePlan &plan = *value.plan;
    if (const Operand *operand = get_count_operand(plan))
        return add_offset(value.address, operand->offset) == count_address &&
               (!plan.is_raw_pointer() || load<Byte *>(value.address) != nullptr);
    for (const FieldPlan &field : plan.fields)
        if (plan.opcode == Opcode::record && depth < max_depth && is_field_active(field, value.address) &&
            is_count_in_use({field.plan, value.address + field.offset}, count_address, depth + 1))
            return true;
    return false;
}

void reset_count(const Slot &slot) {
    const Operand *operand = get_count_operand(*slot.plan);
    if (operand == nullptr || load<Byte *>(slot.address) != nullptr) return;
    const MemberContext &member = *slot.plan->member_context;
    const ValueCursor scope{member.scope.data != nullptr ? get_plan(PlanKey{member.scope}) : nullptr,
                            add_offset(slot.address, member.scope_offset)};
    if (scope.plan == nullptr || !is_count_in_use(scope, add_offset(slot.address, operand->offset)))
        store_count(*slot.plan, slot.address, 0);
}

// The head of an empty ring points to itself.
void close_ring(const Slot &head) {
    for (const FieldPlan &link : head.plan->key_plan->fields)
        if (link.plan->is_raw_pointer() && load<Byte *>(head.address + link.offset) == nullptr &&
            is_same_type(alvis_type_resolve(link.plan->target_type), head.plan->type))
            store(head.address + link.offset, head.address);
}

bool is_ring(const Slot &head) {
    ElementCursor cursor;
    open_cursor(*head.plan, head.address, cursor);
    const Byte *last_link = head.address;
    while (!cursor.is_done())
        last_link = add_offset(advance_cursor(*head.plan, head.address, cursor), 0 - head.plan->layout.element_offset);
    return load<Byte *>(last_link) == head.address;
}

// Leaves nothing in the root that refers to what is about to be freed.
void reset_pointers(const AllocationGraph &graph) {
    const Span<Slot> slots = graph.get_slots();
    // For a list's head, `target` now says whether it is a ring.
    for (Slot &slot : slots)
        if (!slot.plan->is_raw_pointer()) slot.target = is_ring(slot) ? 1 : 0;
    for (const Slot &slot : slots) {
        const uint32_t region = slot.plan->is_raw_pointer() ? graph.find_target_region(slot) : BlockSet::no_block;
        if (region != BlockSet::no_block && region != graph.get_region_of_block(0))
            store<Byte *>(slot.address, nullptr);
    }
    for (const Slot &slot : slots) {
        if (slot.plan->is_raw_pointer()) reset_count(slot);
        if (!slot.plan->is_raw_pointer() && slot.target != 0) close_ring(slot);
    }
}

// Empties the containers that an object holds by value, or without `is_applied` only finds one that cannot be emptied.
const TypePlan *clear_containers(ValueCursor value, bool is_applied) {
    const TypePlan &plan = *value.plan;
    if (!plan.has(property::is_nontrivial) || plan.opcode == Opcode::ignored) return nullptr;
    if (can_clear(plan) || plan.type_ops->assign_text != nullptr) {
        if (is_applied)
            can_clear(plan) ? clear_container(plan, value.address)
                            : static_cast<void>(plan.type_ops->assign_text(value.address, "", 0));
        return nullptr;
    }
    const bool is_array =
        plan.opcode == Opcode::sequence && plan.storage == Storage::in_place && !plan.is_flexible_array();
    if (plan.opcode == Opcode::wrapper && !plan.declares_copy)
        return clear_containers(unwrap(plan, value.address), is_applied);
    if (!is_array && (plan.opcode != Opcode::record || plan.declares_copy)) return &plan;
    for (size_t index = 0; index < (is_array ? plan.layout.capacity : plan.fields.size); index++) {
        if (!is_array && (plan.fields[index].flags & (ALVIS_VALUE_SKIPPED | ALVIS_VALUE_BORROWED)) != 0) continue;
        const ValueCursor part = is_array
                                     ? ValueCursor{plan.element_plan, value.address + (index * plan.stride)}
                                     : ValueCursor{plan.fields[index].plan, value.address + plan.fields[index].offset};
        if (const TypePlan *obstacle = clear_containers(part, is_applied)) return obstacle;
    }
    return nullptr;
}

alvis_status release_owned(const alvis_value &value, AllocationGraph::Purpose purpose, const alvis_allocator &allocator,
                           alvis_error *error) {
    ValueCursor root;
    if (const alvis_status status = open_whole_object(value, root, error)) return status;
    const bool keeps_root = purpose == AllocationGraph::Purpose::clear;
    const bool is_mutable = is_writable(value.flags | (root.plan->is_const ? value_flag::constant : 0U));
    if (keeps_root && !is_mutable) return report_error(error, ALVIS_READ_ONLY);
    AllocationGraph graph(allocator, purpose);
    if (const alvis_status status = graph.collect_allocations(root, error)) return status;
    if (const TypePlan *obstacle = keeps_root ? clear_containers(root, false) : nullptr)
        return report_error(error, ALVIS_UNSAFE,
                            {"cannot clear '", obstacle->type,
                             "': it has no `clear` operation, so only its destructor can release what it owns"});

    const AllocationGraph::Region &root_region = graph.get_regions()[graph.get_region_of_block(0)];
    if (keeps_root || (is_mutable && graph.is_static(root_region))) reset_pointers(graph);
    if (keeps_root) clear_containers(root, true);
    graph.free_regions([&](const AllocationGraph::Region &region) { return !keeps_root || &region != &root_region; });
    return report_success(error);
}

} // namespace
} // namespace alvis::runtime

using namespace alvis::runtime;

alvis_status alvis_free(alvis_value value, const alvis_allocator *allocator, alvis_error *error) {
    if (alvis_type_status(value.type) == ALVIS_NULL_POINTER) return report_success(error);
    if (value.type.data != nullptr && (value.holder_ != nullptr || (value.flags & value_flag::element) != 0))
        return report_error(error, ALVIS_UNSAFE, {"the value is part of another object; use alvis_clear"});
    return release_owned(value, AllocationGraph::Purpose::free, get_allocator(allocator), error);
}

alvis_status alvis_clear(alvis_value value, const alvis_allocator *allocator, alvis_error *error) {
    return release_owned(value, AllocationGraph::Purpose::clear, get_allocator(allocator), error);
}
