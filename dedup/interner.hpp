// Gives equal byte strings one number, from many threads at once. A word that two processors write in turn costs more
// than all else here, so no lock is taken unless a table grows, and each thread has numbers of its own to give out.
// Which string gets which depends on timing. A number that was never given out stands for the first string.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <deque>
#include <mutex>
#include <span>

#include "dedup/arena.hpp"

namespace alvis {

class Interner {
public:
    // The string follows it in memory.
    struct Entry {
        uint64_t hash;
        uint32_t id;
        uint32_t tail_size;
    };
    class Writer;

    static constexpr uint32_t max_count = 1U << 27;

    Interner();

    // Growing a table means visiting every string in it, so it pays to know about how many are to come.
    void reserve(std::size_t count);

    // A lookup waits for memory twice. A caller that knows its hashes early calls the first of these for all of them,
    // and then the second.
    void prefetch_slot(uint64_t hash) const { __builtin_prefetch(&first_slot(hash)); }
    void prefetch_entry(uint64_t hash) const {
        const uint64_t slot = first_slot(hash).load(std::memory_order_relaxed);
        if (slot >> address_bits == tag_of(hash)) prefetch(*entry_in(slot));
    }
    static void prefetch(const Entry &entry) {
        __builtin_prefetch(&entry);
        __builtin_prefetch(reinterpret_cast<const char *>(&entry) + 64);
    }

    [[nodiscard]] Entry &operator[](uint32_t id) const {
        return *chunks_[id >> chunk_bits].load(std::memory_order_relaxed)[id & (chunk_size - 1)];
    }
    // Above every number that has been given out.
    [[nodiscard]] uint32_t size() const { return count_; }

private:
    static constexpr unsigned shard_bits = 6;
    static constexpr unsigned chunk_bits = 16;
    static constexpr uint32_t chunk_size = 1U << chunk_bits;

    // A slot is an entry's address, below 16 bits of its hash that spare most false matches a cache miss.
    using Slot = std::atomic<uint64_t>;
    using Table = std::span<Slot>;
    static constexpr uint64_t empty = 0;
    static constexpr uint64_t closed = 1; // it was empty when its table was outgrown
    static constexpr unsigned address_bits = 48;
    static uint64_t tag_of(uint64_t hash) { return ((hash >> 32) & 0xffff) | 1; }
    static const Entry *entry_in(uint64_t slot) {
        return reinterpret_cast<const Entry *>(static_cast<uintptr_t>(slot & ((uint64_t{1} << address_bits) - 1)));
    }

    [[nodiscard]] const Table &table_for(uint64_t hash) const {
        return *shards_[hash >> (64 - shard_bits)].load(std::memory_order_acquire);
    }
    [[nodiscard]] const Slot &first_slot(uint64_t hash) const {
        const Table &table = table_for(hash);
        return table[hash & (table.size() - 1)];
    }
    // Returns once the shard's table has at least this many slots.
    void grow(std::size_t shard, std::size_t slots);
    Entry *&entry_at(uint32_t id);

    std::array<std::atomic<const Table *>, 1U << shard_bits> shards_{};
    std::array<std::atomic<Entry **>, max_count / chunk_size> chunks_{};
    Entry *first_entry_ = nullptr;
    alignas(64) std::atomic<uint32_t> count_ = 0;
    std::array<std::mutex, 1U << shard_bits> growth_locks_;
    std::mutex memory_lock_;
    Arena memory_;             // of chunks and tables; another thread may still be reading an outgrown one
    std::deque<Table> tables_; // side by side, as every lookup reads one
};

// One thread's way of adding strings. A string is a head of fixed size and a tail, so that callers need not join the
// two.
class Interner::Writer {
public:
    using Bytes = std::span<const std::byte>;

    Writer(Interner &all, Arena &arena) : all_(&all), arena_(&arena) {}

    template <class Head>
    const Entry &intern(uint64_t hash, const Head &head, Bytes tail) {
        while (true) {
            const Table table = all_->table_for(hash);
            for (std::size_t probes = 0; probes < table.size(); probes++) {
                Slot &slot = table[(hash + probes) & (table.size() - 1)];
                uint64_t held = slot.load(std::memory_order_acquire);
                if (held == empty)
                    held = fill(slot, store(hash, std::as_bytes(std::span(&head, 1)), tail), probes, table.size());
                if (held >> address_bits == tag_of(hash) && holds(*entry_in(held), head, tail)) return *entry_in(held);
                if (held == closed) break;
            }
            all_->grow(hash >> (64 - shard_bits), table.size() * growth);
        }
    }

    // Adds a string that `intern` will never find.
    Entry &store(uint64_t hash, Bytes head, Bytes tail);

    template <class Head>
    static bool holds(const Entry &entry, const Head &head, Bytes tail) {
        static_assert(std::has_unique_object_representations_v<Head>);
        const auto *bytes = reinterpret_cast<const std::byte *>(&entry + 1);
        return entry.tail_size == tail.size() && std::memcmp(bytes, &head, sizeof head) == 0 &&
               (tail.empty() || std::memcmp(bytes + sizeof head, tail.data(), tail.size()) == 0);
    }

private:
    static constexpr std::size_t growth = 4;

    // Returns what the slot holds afterwards. If another thread came first, the entry's number is taken back.
    uint64_t fill(Slot &slot, const Entry &entry, std::size_t probes, std::size_t slots);
    void take_numbers();

    Interner *all_;
    Arena *arena_;
    uint32_t next_id_ = 0;
    uint32_t end_id_ = 0;
    uint32_t ids_to_take_ = 1;
};

} // namespace alvis
