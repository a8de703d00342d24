// The part of a comparison that pairs the entries of maps and sets. A hash of the key proposes each pair, and the
// comparison of the keys themselves decides.
#include "loader/operations/comparison.hpp"

namespace alvis::runtime {

void Comparison::match_entries(Frame &frame) {
    const TypePlan &plan = *frame.plan;
    const bool is_map = plan.opcode == Opcode::map;
    Hasher hasher(allocator_, *roots_[0].plan, error_, true);
    const auto read_entry = [&](size_t side, Byte *object, ElementCursor &cursor, EntryPair &entry) {
        entry.elements[side] = advance_cursor(plan, object, cursor);
        entry.keys[side] = is_map ? cursor.get_key() : entry.elements[side];
        status_ = hasher.compute_hash({is_map ? plan.key_plan : plan.element_plan, entry.keys[side]}, entry.hash);
        // The values of one key come in any order.
        if (uint64_t value_hash = 0; status_ == ALVIS_OK && is_map && plan.is_unordered && plan.has_duplicate_keys) {
            status_ = hasher.compute_hash({plan.element_plan, entry.elements[side]}, value_hash);
            entry.hash = mix_hash(entry.hash, value_hash);
        }
        is_stopped_ = status_ != ALVIS_OK;
        return !is_stopped_;
    };

    const size_t first_entry = entries_.size();
    const size_t bucket_count = frame.cursor.count + 1;
    SmallVector<size_t, 8> buckets(allocator_); // an entry's index plus one
    if (!buckets.resize(bucket_count) || !entries_.reserve_more(frame.cursor.count + frame.right_cursor.count))
        return static_cast<void>(check_access(AccessError::no_memory, plan));
    for (EntryPair entry{}; !frame.cursor.is_done(); static_cast<void>(entries_.push_back(entry)))
        if (!read_entry(0, frame.address, frame.cursor, entry)) return;
    // Backwards, so that equal keys are paired in their order.
    for (size_t index = entries_.size(); index-- != first_entry;) {
        size_t &bucket = buckets[static_cast<size_t>(entries_[index].hash % bucket_count)];
        entries_[index].next_in_bucket = bucket;
        bucket = index + 1;
    }
    frame.cursor.index = 0;
    for (EntryPair entry{}; !frame.right_cursor.is_done();) {
        if (!read_entry(1, frame.right, frame.right_cursor, entry)) return;
        size_t *link = &buckets[static_cast<size_t>(entry.hash % bucket_count)];
        while (*link != 0 && entries_[*link - 1].hash != entry.hash) link = &entries_[*link - 1].next_in_bucket;
        if (*link == 0) {
            static_cast<void>(entries_.push_back(entry));
            continue;
        }
        EntryPair &partner = entries_[*link - 1];
        partner.keys[1] = entry.keys[1];
        partner.elements[1] = entry.elements[1];
        *link = partner.next_in_bucket;
    }
    frame.first_entry = first_entry;
    frame.cursor.count = entries_.size() - first_entry;
}

void Comparison::compare_next_entry(Frame &frame) {
    if (frame.cursor.is_done()) {
        entries_.set_size(frame.first_entry);
        return frames_.pop_back();
    }
    const TypePlan &plan = *frame.plan;
    const EntryPair entry = entries_[frame.first_entry + frame.cursor.index++];
    const size_t named_side = entry.keys[0] != nullptr ? 0 : 1;
    frame.cursor.iterator.key = entry.keys[named_side];
    frame.cursor.iterator.element = entry.elements[named_side];
    frame.right_cursor.iterator.element = entry.elements[1];
    if (entry.keys[0] == nullptr || entry.keys[1] == nullptr)
        return report_difference({named_side == 0 ? plan.element_plan : nullptr, entry.elements[0]},
                                 {named_side == 1 ? plan.element_plan : nullptr, entry.elements[1]});
    if (pass_ == Pass::ranges) add_range(entry.elements[0], entry.elements[1], plan.element_plan->size);
    frame.has_pending_value = plan.opcode == Opcode::map;
    const TypePlan *key_plan = frame.has_pending_value ? plan.key_plan : plan.element_plan;
    compare_values({key_plan, entry.keys[0]}, {key_plan, entry.keys[1]});
}

} // namespace alvis::runtime
