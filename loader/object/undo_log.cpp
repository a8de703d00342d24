#include "loader/object/undo_log.hpp"

#include <algorithm>

#include "loader/object/lifetime.hpp"

namespace alvis::runtime {

bool UndoLog::save_bytes(Byte *address, size_t size) {
    constexpr size_t word_size = sizeof(Entry::bytes);
    if (size <= 4 * word_size) {
        for (size_t offset = 0; offset < size; offset += word_size)
            if (!save_word(address + offset, min(size - offset, word_size))) return false;
        return true;
    }
    auto *saved = static_cast<Byte *>(entries_.reserve_more(1) ? allocate(allocator_, size, 1) : nullptr);
    if (saved == nullptr) return false;
    __builtin_memcpy(saved, address, size);
    has_saved_storage_ = true;
    return entries_.push_back({.kind = Kind::block, .address = address, .block_size = size, .saved = saved});
}

bool UndoLog::can_stash(const TypePlan &plan) {
    return !plan.has(property::lacks_destructor) &&
           (!plan.has(property::has_throwing_move) ||
            ((plan.type_ops->swap != nullptr || (plan.type_ops->flags & ALVIS_OPS_REPLACEABLE_) != 0) &&
             has_constructor(plan)));
}

bool UndoLog::stash_object(const TypePlan &plan, Byte *object) {
    if (!plan.has(property::is_nontrivial)) return save_bytes(object, plan.size);
    auto *saved =
        static_cast<Byte *>(entries_.reserve_more(1) ? allocate(allocator_, plan.size, get_alignment(plan)) : nullptr);
    const bool is_swapped = plan.has(property::has_throwing_move);
    if (saved != nullptr && is_swapped && plan.type_ops->swap == nullptr) return evict_object(plan, object, saved);
    if (saved == nullptr || !(is_swapped ? construct_object(plan, saved) : move_object(plan, saved, object))) {
        deallocate(allocator_, saved);
        return false;
    }
    if (is_swapped) plan.type_ops->swap(saved, object);
    has_saved_storage_ = true;
    return entries_.push_back(
        {.kind = is_swapped ? Kind::swapped : Kind::moved, .address = object, .plan = &plan, .saved = saved});
}

// A new object takes the address. The old one's bytes return there before any of its code runs again.
bool UndoLog::evict_object(const TypePlan &plan, Byte *object, Byte *saved) {
    __builtin_memcpy(saved, object, plan.size);
    if (!construct_object(plan, object)) {
        __builtin_memcpy(object, saved, plan.size);
        deallocate(allocator_, saved);
        return false;
    }
    has_saved_storage_ = true;
    return entries_.push_back({.kind = Kind::evicted, .address = object, .plan = &plan, .saved = saved});
}

Byte *UndoLog::allocate_memory(size_t size, size_t alignment, size_t *index) {
    void *memory = allocations_.reserve_more(1) ? allocate(allocator_, size, alignment) : nullptr;
    if (index != nullptr) *index = allocations_.size();
    return memory != nullptr && allocations_.push_back(memory) ? static_cast<Byte *>(memory) : nullptr;
}

Byte *UndoLog::replace_allocation(size_t index, size_t size, size_t alignment, size_t kept_size) {
    void *memory = allocate(allocator_, size, alignment);
    if (memory == nullptr) return nullptr;
    __builtin_memcpy(memory, allocations_[index], kept_size);
    deallocate(allocator_, allocations_[index]);
    allocations_[index] = memory;
    return static_cast<Byte *>(memory);
}

Byte *UndoLog::allocate_object(const TypePlan &plan) {
    Byte *object = entries_.reserve_more(1) ? allocate_memory(plan.size, get_alignment(plan)) : nullptr;
    if (object == nullptr || !construct_object(plan, object)) return nullptr;
    return !plan.has(property::is_nontrivial) || add_object(Kind::constructed, plan, object) ? object : nullptr;
}

void UndoLog::roll_back() {
    for (size_t index = entries_.size(); index-- != 0;) {
        const Entry &entry = entries_[index];
        switch (entry.kind) {
        case Kind::word: __builtin_memcpy(entry.address, entry.bytes, entry.size); break;
        case Kind::block: __builtin_memcpy(entry.address, entry.saved, entry.block_size); break;
        case Kind::empty: clear_container(*entry.plan, entry.address); break;
        case Kind::swapped: entry.plan->type_ops->swap(entry.address, entry.saved); break;
        case Kind::evicted: std::swap_ranges(entry.saved, entry.saved + entry.plan->size, entry.address); break;
        case Kind::constructed: destroy_object(*entry.plan, entry.address); break;
        case Kind::moved:
            destroy_object(*entry.plan, entry.address);
            move_object(*entry.plan, entry.address, entry.saved);
            break;
        }
    }
    release_saved_storage();
    for (void *memory : allocations_) deallocate(allocator_, memory);
}

void UndoLog::release_saved_storage() {
    for (const Entry &entry : entries_) {
        const bool is_object = entry.kind == Kind::moved || entry.kind == Kind::swapped;
        if (is_object) destroy_object(*entry.plan, entry.saved);
        if (entry.kind == Kind::evicted) {
            std::swap_ranges(entry.saved, entry.saved + entry.plan->size, entry.address);
            destroy_object(*entry.plan, entry.address);
            __builtin_memcpy(entry.address, entry.saved, entry.plan->size);
        }
        if (is_object || entry.kind == Kind::block || entry.kind == Kind::evicted) deallocate(allocator_, entry.saved);
    }
}

} // namespace alvis::runtime
