#include "loader/object/allocation_graph.hpp"

#include <algorithm>

#include "loader/object/lifetime.hpp"
#include "loader/plan/access_error.hpp"

namespace alvis::runtime {

using namespace property;

alvis_status AllocationGraph::collect_allocations(ValueCursor root, alvis_error *error) {
    error_ = error;
    root_plan_ = root.plan;
    uint32_t block = 0;
    if (add_block(make_object_block(*root.plan, root.address), purpose_ != Purpose::clear ? root.plan : nullptr, 1,
                  block))
        visit_value(root, block);
    while (!frames_.empty() && status_ == ALVIS_OK) visit_next_part(frames_.back());
    if (status_ == ALVIS_OK) require_memory(merge_blocks());
    return status_ == ALVIS_OK ? ALVIS_OK : add_error_path(error_, status_, frames_.begin(), frames_.end());
}

void AllocationGraph::require_memory(bool has_memory) {
    if (!has_memory && status_ == ALVIS_OK) status_ = report_error(error_, ALVIS_NO_MEMORY);
}

void AllocationGraph::refuse_value(AccessError access_error, const TypePlan &subject) {
    status_ = report_access_error(error_, access_error, subject, *root_plan_, allocator_);
}

bool AllocationGraph::add_block(const Block &block, const TypePlan *element, size_t count, uint32_t &number) {
    bool is_new = false;
    number = blocks_.insert(block, is_new);
    require_memory(number != BlockSet::no_block);
    if (!is_new || element == nullptr || !element->has(is_nontrivial)) return is_new;
    const unsigned missing_property =
        purpose_ == Purpose::copy && element->has(lacks_copy) ? lacks_copy : lacks_destructor;
    if (element->error != AccessError::none)
        refuse_value(element->error, *element);
    else if (element->has(missing_property))
        status_ =
            report_missing_ops(error_, missing_property == lacks_copy ? "copy" : "destroy", *element, missing_property);
    else
        require_memory(objects_.push_back({element, block.start, count, number}));
    return status_ == ALVIS_OK;
}

void AllocationGraph::add_slot(const Slot &slot) {
    if (purpose_ == Purpose::copy || slot.block == 0) require_memory(slots_.push_back(slot));
}

[[gnu::always_inline]] inline void AllocationGraph::visit_next_part(Frame &frame) {
    const TypePlan &plan = *frame.plan;
    ElementCursor &cursor = frame.cursor;
    uint32_t block = frame.block;
    if (plan.opcode == Opcode::record) {
        while (cursor.index < plan.fields.size) {
            const FieldPlan &field = plan.fields[cursor.index++];
            if ((!field.plan->has(has_raw_pointers) && field.error == AccessError::none) ||
                !is_field_active(field, frame.address))
                continue;
            const bool is_unknown = field.plan->opcode == Opcode::unsupported;
            if (field.error != AccessError::none) return refuse_value(field.error, *field.plan);
            if (!is_unknown || (field.flags & ALVIS_VALUE_SKIPPED) == 0)
                return visit_value({field.plan, frame.address + field.offset}, block);
        }
        return frames_.pop_back();
    }
    if (cursor.is_done()) return frames_.pop_back();
    const ValueCursor element{plan.element_plan, advance_cursor(plan, frame.address, cursor)};
    if (plan.storage == Storage::intrusive_list) {
        if (purpose_ != Purpose::copy && static_storage_.holds(element.address)) return;
        if (!add_block(make_object_block(*element.plan, element.address), element.plan, 1, block)) return;
    }
    const ValueCursor key{plan.opcode == Opcode::map ? plan.key_plan : nullptr, cursor.get_key()};
    visit_value(element, block);
    if (key.plan != nullptr && status_ == ALVIS_OK) visit_value(key, block);
}

void AllocationGraph::visit_value(ValueCursor value, uint32_t block) {
    for (size_t index = 0; value.plan != nullptr && value.plan->has(has_raw_pointers);) {
        const TypePlan &plan = *value.plan;
        // Such a class manages its own pointers.
        if (plan.declares_copy && plan.type_ops->destroy != nullptr) return;
        if (plan.is_raw_pointer()) return visit_pointer(plan, value.address, block);
        if (plan.opcode == Opcode::wrapper) {
            value = unwrap(plan, value.address);
        } else if (plan.opcode == Opcode::optional || plan.opcode == Opcode::variant) {
            value = get_alternative(plan, value.address, index);
        } else if (plan.opcode == Opcode::pointer) {
            value.address = load_target(plan, value.address);
            value.plan = value.address != nullptr ? plan.element_plan : nullptr;
            if (const AccessError error = value.plan != nullptr && value.plan->is_polymorphic
                                              ? resolve_dynamic_type(value)
                                              : AccessError::none;
                error != AccessError::none)
                return refuse_value(error, *value.plan);
        } else if (plan.opcode == Opcode::record) {
            Frame *frame = frames_.emplace_back();
            require_memory(frame != nullptr);
            if (frame == nullptr) return;
            frame->plan = &plan;
            frame->address = value.address;
            frame->cursor.index = 0;
            frame->block = block;
            return;
        } else {
            return visit_container(plan, value.address, block);
        }
    }
}

void AllocationGraph::visit_container(const TypePlan &plan, Byte *object, uint32_t block) {
    if (plan.opcode == Opcode::unsupported) {
        // An enclosing class's operations handle an unknown class, and freeing needs no length of numbers.
        const bool is_array = plan.error == AccessError::unknown_length;
        const TypePlan *element = is_array && purpose_ != Purpose::copy ? get_plan(PlanKey{plan.target_type}) : nullptr;
        if (is_array ? element == nullptr || element->has(has_raw_pointers | is_nontrivial)
                     : !plan.has(lacks_destructor))
            refuse_value(plan.error, plan);
        return;
    }
    Frame frame{{&plan, object}, block};
    if (const AccessError error = open_cursor(plan, object, frame.cursor); error != AccessError::none)
        return refuse_value(error, plan);
    if (plan.is_flexible_array()) {
        const Block tail = make_array_block(plan, object, frame.cursor.count);
        blocks_[block].size =
            max(blocks_[block].size, to_integer(tail.start) + tail.size - to_integer(blocks_[block].start));
        if (plan.element_plan->has(is_nontrivial))
            status_ = report_error(error_, ALVIS_UNSAFE, {"a flexible array of classes is not supported"});
    }
    const bool is_list = plan.storage == Storage::intrusive_list;
    if (is_list) {
        if (purpose_ != Purpose::copy) add_slot({object, &plan, block, BlockSet::no_block});
        visit_value({plan.key_plan, object}, block);
    }
    if (is_list ? plan.ownership == Ownership::owned : plan.opcode != Opcode::text)
        require_memory(frames_.push_back(frame));
}

void AllocationGraph::visit_pointer(const TypePlan &plan, Byte *slot, uint32_t block) {
    ValueCursor target{plan.element_plan, load_target(plan, slot)};
    if (target.address == nullptr) return;
    const bool is_followed = plan.ownership == Ownership::owned || plan.ownership == Ownership::unknown;
    if (is_followed && plan.error != AccessError::none) return refuse_value(plan.error, plan);
    uint32_t target_block = BlockSet::no_block;
    if (!is_followed || (purpose_ != Purpose::copy && static_storage_.holds(target.address)))
        return add_slot({slot, &plan, block, target_block});

    if (plan.opcode == Opcode::pointer) {
        if (const AccessError error = target.plan->is_polymorphic ? resolve_dynamic_type(target) : AccessError::none;
            error != AccessError::none)
            return refuse_value(error, *target.plan);
        if (add_block(make_object_block(*target.plan, target.address), target.plan, 1, target_block))
            visit_value(target, target_block);
    } else {
        Frame frame{{&plan, slot}};
        if (const AccessError error = open_cursor(plan, slot, frame.cursor); error != AccessError::none)
            return refuse_value(error, plan);
        const bool is_new = add_block(make_array_block(plan, target.address, frame.cursor.count), target.plan,
                                      frame.cursor.count, target_block);
        frame.block = target_block;
        if (is_new && target.plan != nullptr && target.plan->has(has_raw_pointers))
            require_memory(frames_.push_back(frame));
    }
    if (status_ == ALVIS_OK) add_slot({slot, &plan, block, target_block});
}

bool AllocationGraph::merge_blocks() {
    if (!regions_.reserve_more(blocks_.size())) return false;
    regions_.set_size(blocks_.size());
    for (uint32_t index = 0; index < blocks_.size(); index++)
        regions_[index] = {blocks_[index].start, add_offset(blocks_[index].start, blocks_[index].size), index};
    // Of two that start together the larger comes first, so that a struct, and not its first member, names the region.
    const auto is_before = [](const Region &left, const Region &right) {
        return left.start != right.start ? to_integer(left.start) < to_integer(right.start)
                                         : to_integer(left.end) > to_integer(right.end);
    };
    // A list is mostly in the order of its allocation, or in the reverse.
    if (is_before(regions_.back(), regions_[0])) std::reverse(regions_.begin(), regions_.end());
    if (!std::is_sorted(regions_.begin(), regions_.end(), is_before))
        std::sort(regions_.begin(), regions_.end(), is_before);
    size_t count = 0;
    for (const Region region : regions_) {
        Region *last = count != 0 ? &regions_[count - 1] : nullptr;
        if (last == nullptr || (to_integer(region.start) >= to_integer(last->end) && region.start != last->start))
            regions_[count++] = region;
        else
            last->end = to_address(max(to_integer(last->end), to_integer(region.end)));
        blocks_[region.first_block].tag = (count - 1) & INT32_MAX;
    }
    regions_.set_size(count);
    // An object within another is copied and destroyed with it.
    size_t kept_count = 0;
    for (const Objects &objects : objects_)
        if (regions_[get_region_of_block(objects.block)].first_block == objects.block) objects_[kept_count++] = objects;
    objects_.set_size(kept_count);
    return true;
}

uint32_t AllocationGraph::find_target_region(const Slot &slot) const {
    if (slot.target != BlockSet::no_block) return get_region_of_block(slot.target);
    const auto address = load<uintptr_t>(slot.address);
    const Region *next =
        std::upper_bound(regions_.begin(), regions_.end(), address,
                         [](uintptr_t value, const Region &region) { return value < to_integer(region.start); });
    if (next == regions_.begin() || address >= to_integer(next[-1].end) + blocks_[next[-1].first_block].is_array)
        return BlockSet::no_block;
    return static_cast<uint32_t>(next - 1 - regions_.begin());
}

void AllocationGraph::destroy_objects(const Objects &objects, Byte *first) {
    for (size_t index = 0; index < objects.count; index++)
        destroy_object(*objects.plan, first + (index * objects.plan->size));
}

} // namespace alvis::runtime
