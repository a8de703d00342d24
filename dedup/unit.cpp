#include "dedup/unit.hpp"

#include <stdexcept>
#include <utility>

namespace alvis {

uint32_t UnitReader::add_keys(std::size_t count) {
    const std::size_t first = known_.size();
    if (first + count > index_of(in_progress)) throw std::length_error("a unit has more than 2^32 entries");
    known_.resize(first + count);
    return static_cast<uint32_t>(first);
}

uint32_t UnitReader::add_root(NodeId node) {
    unit_.roots.push_back(node);
    return static_cast<uint32_t>(unit_.roots.size() - 1);
}

uint32_t UnitReader::add_root(const Node &node, std::size_t first) {
    const std::span<const Item> items = items_from(first);
    const uint32_t root = add_root(NodeId::void_type);
    waiting_roots_.push_back({node, GraphWriter::hash_of(node, items), root, static_cast<uint32_t>(items.size())});
    waiting_items_.insert(waiting_items_.end(), items.begin(), items.end());
    drop_items(first);
    writer_.prefetch_slot(waiting_roots_.back().hash);
    if (constexpr std::size_t batch = 32; waiting_roots_.size() == batch) intern_waiting_roots();
    return root;
}

void UnitReader::intern_waiting_roots() {
    for (const WaitingRoot &waiting : waiting_roots_) writer_.prefetch_entry(waiting.hash);
    std::span<const Item> items = waiting_items_;
    for (const WaitingRoot &waiting : waiting_roots_) {
        unit_.roots[waiting.root] = writer_.intern_hashed(waiting.node, items.first(waiting.item_count), waiting.hash);
        items = items.subspan(waiting.item_count);
    }
    waiting_roots_.clear();
    waiting_items_.clear();
}

UnitReader::Tag &UnitReader::tag_of(const Node &forward) {
    const uint64_t key = uint64_t{forward.flags} << 32 | index_of(forward.name);
    if (++latest_tag_ < tags_.size() && tags_[latest_tag_].key == key) return tags_[latest_tag_];
    const auto [known, is_new] = tag_indexes_.try_emplace(key, tags_.size());
    if (is_new) tags_.push_back({key, writer_.intern_hashed(forward, {}, GraphWriter::hash_of(forward, {}))});
    return tags_[latest_tag_ = known->second];
}

NodeId UnitReader::slot_for(Key key, const Declaration &declared) {
    Tag &tag = tag_of(declared.forward);
    if (!declared.is_definition) return tag.slot;
    if (std::exchange(tag.unit, unit_number_) != unit_number_) tag.definitions = 0;
    known_[static_cast<uint32_t>(key)].is_used = true; // its binding keeps it
    NodeId slot = tag.slot;
    if (const uint32_t rivals = tag.definitions++ + (declared.is_rivalled ? 1 : 0); rivals != 0) {
        Node later = declared.forward;
        later.count = rivals;
        slot = writer_.intern(later);
    }
    undefined_.push_back({key, declared.forward.name, slot});
    return slot;
}

NodeId UnitReader::first_reference(Key key) {
    constexpr unsigned max_depth = 128;
    const auto index = static_cast<uint32_t>(key);
    NodeId node{};
    if (const std::optional<Declaration> declared = declaration(key)) {
        node = slot_for(key, *declared);
    } else if (known_[index].node == in_progress || depth_ == max_depth) {
        node = slot_for(key, {{.kind = Kind::forward}, true, true});
    } else {
        known_[index].node = in_progress;
        depth_++;
        node = build(key, NameId::none);
        depth_--;
        // It was found to lie on a cycle, and is built again for its slot.
        if (known_[index].node != in_progress) return known_[index].node;
    }
    return known_[index].node = node;
}

Unit UnitReader::finish_unit() {
    // In the order found, which is mostly the order in the file. Building one may add more.
    for (std::size_t next = 0; next < undefined_.size(); next++) {
        const auto [key, name, slot] = undefined_[next];
        unit_.bindings.push_back({slot, build(key, name)});
    }
    intern_waiting_roots();
    for (const Known &known : known_)
        if (known.is_kept && !known.is_used) add_root(known.node);
    Unit unit = unit_; // a copy has no spare capacity
    unit_.bindings.clear();
    unit_.roots.clear();
    undefined_.clear();
    unit_number_++;
    known_.clear();
    return unit;
}

} // namespace alvis
