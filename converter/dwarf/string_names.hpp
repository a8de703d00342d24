// The global name that each string of .debug_str has become, by its offset. All threads that read a file share them.
#pragma once

#include "converter/dwarf/file.hpp"
#include "dedup/graph_writer.hpp"

namespace alvis::dwarf {

// g++ calls some unnamed structs by a whole declaration, such as `typedef f(int)::pair pair`.
constexpr std::string_view whole_typedef = "typedef ";

// Whether compilers may spell it in several ways.
bool may_need_normal_form(std::string_view name);

class StringNames {
public:
    StringNames() = default;
    explicit StringNames(const File &file);

    [[nodiscard]] bool covers(const char *text) const { return offset_of(text) < strings_.size(); }
    // `none` if it is not known.
    [[nodiscard, gnu::always_inline]] NameId find(uintptr_t address) const {
        const uint64_t offset = address - reinterpret_cast<uintptr_t>(strings_.data());
        if (offset >= strings_.size()) return NameId::none;
        const uint32_t held = slot_at(offset).load(std::memory_order_acquire) ^ tag_of(offset);
        return held < Interner::max_count ? NameId{held} : NameId::none;
    }

    void prefetch(const char *text) const { __builtin_prefetch(slots_ + ((offset_of(text) / 4) & slot_mask_)); }

    // These take only what it covers.
    NameId remember(const char *text, NameId name) const;
    static constexpr std::size_t most_at_once = 192;
    // They must need no normal form.
    void intern_all(std::span<const std::string_view> leaves, GraphWriter &writer) const;
    // A unit's new strings lie together, and are interned much quicker together. Does nothing the second time.
    void intern_neighbours(const char *text, GraphWriter &writer) const;

private:
    // A slot stands for four bytes, in up to eight places of the section. The bits above its name say which of the 32.
    static constexpr unsigned name_bits = 27;
    static_assert(Interner::max_count == 1U << name_bits);
    static constexpr std::size_t bytes_per_block = 1024;

    [[nodiscard]] uint64_t offset_of(const char *text) const {
        return reinterpret_cast<uintptr_t>(text) - reinterpret_cast<uintptr_t>(strings_.data());
    }
    [[nodiscard]] std::atomic<uint32_t> &slot_at(uint64_t offset) const { return slots_[(offset / 4) & slot_mask_]; }
    [[nodiscard]] uint32_t tag_of(uint64_t offset) const {
        return static_cast<uint32_t>((offset >> lap_shift_) << 2 | (offset & 3)) << name_bits;
    }

    std::string_view strings_;
    std::atomic<uint32_t> *slots_ = nullptr;
    std::atomic<bool> *is_block_done_ = nullptr;
    uint64_t slot_mask_ = 0;
    unsigned lap_shift_ = 0;
};

} // namespace alvis::dwarf
