#include "dedup/interner.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <memory>
#include <stdexcept>

namespace alvis {

Interner::Interner() { reserve(0); }

void Interner::reserve(std::size_t count) {
    constexpr std::size_t least = 16;
    const std::size_t slots = 3 * std::min<std::size_t>(count, max_count) / 2 / shards_.size();
    for (std::size_t shard = 0; shard < shards_.size(); shard++) grow(shard, std::bit_ceil(std::max(least, slots)));
}

void Interner::grow(std::size_t shard, std::size_t slots) {
    const std::scoped_lock guard(growth_locks_[shard]);
    const Table *outgrown = shards_[shard];
    if (outgrown != nullptr && outgrown->size() >= slots) return;
    std::unique_lock memory_guard(memory_lock_);
    const Table &table = tables_.emplace_back(static_cast<Slot *>(memory_.allocate(slots * sizeof(Slot))), slots);
    memory_guard.unlock();
    std::uninitialized_value_construct(table.begin(), table.end());
    const Table old = outgrown != nullptr ? *outgrown : Table();
    for (Slot &each : old) {
        uint64_t held = each;
        if (held == empty) each.compare_exchange_strong(held, closed);
        if (held != empty) __builtin_prefetch(entry_in(held));
    }
    for (const Slot &each : old) {
        const uint64_t held = each;
        if (held == closed) continue;
        uint64_t at = entry_in(held)->hash;
        while (table[at & (slots - 1)].load(std::memory_order_relaxed) != empty) at++;
        table[at & (slots - 1)].store(held, std::memory_order_relaxed);
    }
    shards_[shard].store(&table, std::memory_order_release);
}

Interner::Entry *&Interner::entry_at(uint32_t id) {
    std::atomic<Entry **> &chunk = chunks_[id >> chunk_bits];
    if (chunk == nullptr) {
        const std::scoped_lock guard(memory_lock_);
        if (chunk == nullptr) chunk = static_cast<Entry **>(memory_.allocate(chunk_size * sizeof(Entry *)));
    }
    return chunk.load()[id & (chunk_size - 1)];
}

uint64_t Interner::Writer::fill(Slot &slot, const Entry &entry, std::size_t probes, std::size_t slots) {
    const uint64_t filled = tag_of(entry.hash) << address_bits | reinterpret_cast<uintptr_t>(&entry);
    if (uint64_t held = empty; !slot.compare_exchange_strong(held, filled)) {
        all_->entry_at(--next_id_) = all_->first_entry_;
        return held;
    }
    // No shard counts its strings: they hold about as many each, and the latest number tells how many.
    if (probes != 0 && std::size_t{entry.id} * 4 > slots * all_->shards_.size() * 3)
        all_->grow(entry.hash >> (64 - shard_bits), slots * growth);
    return filled;
}

// At most half of a writer's numbers stay unused.
void Interner::Writer::take_numbers() {
    constexpr uint32_t most = 256;
    next_id_ = all_->count_.fetch_add(ids_to_take_);
    end_id_ = next_id_ + ids_to_take_;
    if (end_id_ > max_count) throw std::length_error("it has more than 2^27 distinct types or names");
    ids_to_take_ = std::min(ids_to_take_ * 2, most);
    for (uint32_t id = next_id_; id < end_id_; id++) all_->entry_at(id) = all_->first_entry_;
}

Interner::Entry &Interner::Writer::store(uint64_t hash, Bytes head, Bytes tail) {
    if (tail.size() > std::numeric_limits<uint32_t>::max()) throw std::length_error("a type or name exceeds 4 GiB");
    if (next_id_ == end_id_) take_numbers();
    auto *entry = new (arena_->allocate(sizeof(Entry) + head.size() + tail.size()))
        Entry{hash, next_id_++, static_cast<uint32_t>(tail.size())};
    std::copy(tail.begin(), tail.end(), std::copy(head.begin(), head.end(), reinterpret_cast<std::byte *>(entry + 1)));
    if (entry->id == 0) all_->first_entry_ = entry;
    return *(all_->entry_at(entry->id) = entry);
}

} // namespace alvis
