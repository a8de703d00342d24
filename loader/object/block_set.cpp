#include "loader/object/block_set.hpp"

namespace alvis::runtime {

[[gnu::always_inline]] inline uint32_t &BlockSet::find_slot(const Block &block) {
    // Neighbours in memory stay neighbours in the table, which spares a cache miss for most nodes of a list.
    const uintptr_t address = to_integer(block.start);
    size_t slot = static_cast<size_t>(mix_hash(0, address >> 12)) + (address >> 4 & 255);
    if (block.is_array != 0) slot += static_cast<size_t>(mix_hash(0, block.size));
    for (const size_t mask = slots_.size() - 1;; slot += 257) {
        uint32_t &entry = slots_[slot & mask];
        if (entry == 0 || blocks_[entry - 1].is_same_block(block)) return entry;
    }
}

uint32_t BlockSet::insert(const Block &block, bool &is_new) {
    is_new = false;
    if (size() < max_linear_count) {
        for (uint32_t index = 0; index < size(); index++)
            if (blocks_[index].is_same_block(block)) return index;
        is_new = blocks_.push_back(block);
        return size() - 1;
    }
    if (blocks_.size() * 2 >= slots_.size()) {
        const size_t slot_count = max<size_t>(slots_.size() * 4, 64);
        slots_.clear();
        if (size() >= INT32_MAX / 4 || !slots_.resize(slot_count)) return no_block;
        for (uint32_t index = 0; index < size(); index++) find_slot(blocks_[index]) = index + 1;
    }
    uint32_t &entry = find_slot(block);
    if (entry != 0) return entry - 1;
    if (!blocks_.push_back(block)) return no_block;
    is_new = true;
    entry = size();
    return entry - 1;
}

} // namespace alvis::runtime
