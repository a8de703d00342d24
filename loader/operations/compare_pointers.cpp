// The part of a comparison that decides what two pointers mean to each other.
#include <algorithm>

#include "loader/operations/comparison.hpp"

namespace alvis::runtime {

bool Comparison::compare_pointers(ValueCursor left, ValueCursor right) {
    const TypePlan &plan = *left.plan;
    const auto first = load<uintptr_t>(left.address + plan.layout.data_offset);
    const auto second = load<uintptr_t>(right.address + plan.layout.data_offset);
    const bool is_list = plan.storage == Storage::intrusive_list;
    const bool is_borrowed = plan.ownership == Ownership::borrowed && plan.opcode != Opcode::text;
    // One address is one value, whatever lies there. A count may still differ.
    if (first == second && (first == 0 || is_borrowed || plan.error != AccessError::none)) return false;
    if (!is_borrowed && !check_access(plan.error, plan)) return false;
    if (is_list && !is_borrowed) return true;
    if (first == 0 || second == 0) {
        report_difference(left, right);
    } else if (is_borrowed) {
        has_unequal_borrowed_ = true;
        if (pass_ == Pass::borrowed && !are_corresponding(first, second))
            report_difference(left, right, Pass::borrowed);
    }
    return first != 0 && second != 0 && !is_borrowed;
}

bool Comparison::follow_pointers(ValueCursor &left, ValueCursor &right) {
    const TypePlan &plan = *left.plan;
    ValueCursor first{plan.element_plan, load_target(plan, left.address)};
    ValueCursor second{plan.element_plan, load_target(plan, right.address)};
    if (first.plan->is_polymorphic) {
        if (!check_access(resolve_dynamic_type(first), *first.plan) ||
            !check_access(resolve_dynamic_type(second), *second.plan))
            return false;
        // Two modules may each describe one class.
        if (first.plan->type.data != second.plan->type.data &&
            __builtin_strcmp(alvis_type_name(first.plan->type), alvis_type_name(second.plan->type)) == 0)
            return check_access(AccessError::unknown_dynamic_type, *plan.element_plan);
        if (!is_same_type(first.plan->type, second.plan->type)) {
            report_difference(left, right);
            return false;
        }
    }
    if (plan.ownership != Ownership::unique &&
        !pair_blocks(make_object_block(*first.plan, first.address), make_object_block(*first.plan, second.address),
                     left, right))
        return false;
    if (pass_ == Pass::ranges) add_range(first.address, second.address, first.plan->size);
    left = first;
    right = {first.plan, second.address};
    return true;
}

bool Comparison::pair_blocks(const Block &left_block, const Block &right_block, ValueCursor left, ValueCursor right) {
    bool is_left_new = false;
    bool is_right_new = false;
    if (left_blocks_.size() == 0) {
        left_blocks_.insert(make_object_block(*roots_[0].plan, roots_[0].address), is_left_new);
        right_blocks_.insert(make_object_block(*roots_[0].plan, roots_[1].address), is_right_new);
    }
    const uint32_t first = left_blocks_.insert(left_block, is_left_new);
    const uint32_t second = right_blocks_.insert(right_block, is_right_new);
    if (first == BlockSet::no_block || second == BlockSet::no_block)
        return check_access(AccessError::no_memory, *left.plan);
    if (is_left_new) left_blocks_[first].tag = second & INT32_MAX;
    if (is_left_new != is_right_new || left_blocks_[first].tag != second)
        report_difference(left, right, Pass::values, true);
    return is_left_new && is_right_new;
}

void Comparison::add_range(const Byte *left, const Byte *right, size_t size) {
    if (!ranges_.push_back({to_integer(left), to_integer(right), size}))
        check_access(AccessError::no_memory, *roots_[0].plan);
}

void Comparison::sort_ranges() {
    std::sort(ranges_.begin(), ranges_.end(),
              [](const RangePair &first, const RangePair &second) { return first.left < second.left; });
    uintptr_t max_end = 0;
    for (RangePair &range : ranges_) range.max_end = max_end = max<uintptr_t>(max_end, range.left + range.size);
}

// A pointer may also point just past the end of a range.
bool Comparison::are_corresponding(uintptr_t left, uintptr_t right) const {
    const RangePair *range =
        std::upper_bound(ranges_.begin(), ranges_.end(), left,
                         [](uintptr_t address, const RangePair &each) { return address < each.left; });
    while (range != ranges_.begin() && (--range)->max_end >= left)
        if (left - range->left <= range->size && left - range->left == right - range->right) return true;
    return false;
}

} // namespace alvis::runtime
