#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace alvis {

// Memory that is not cleared.
class Block {
public:
    Block() = default;
    explicit Block(std::size_t size) : memory_(std::make_unique_for_overwrite<unsigned char[]>(size)), size_(size) {}

    [[nodiscard]] std::span<unsigned char> bytes() const { return {memory_.get(), size_}; }

private:
    std::unique_ptr<unsigned char[]> memory_;
    std::size_t size_ = 0;
};

// Hands out memory, aligned to eight bytes, that lives as long as the arena. For one thread.
class Arena {
public:
    void *allocate(std::size_t size) {
        size = (size + 7) & ~std::size_t{7};
        if (size > free_.size()) grow(size);
        void *memory = free_.data();
        free_ = free_.subspan(size);
        return memory;
    }

    template <class Value>
    std::span<Value> copy(std::span<const Value> values) {
        auto *kept = static_cast<Value *>(allocate(values.size_bytes()));
        return {kept, std::uninitialized_copy(values.begin(), values.end(), kept)};
    }

private:
    void grow(std::size_t size) {
        const std::size_t usual = std::size_t{16 << 10} << std::min<std::size_t>(blocks_.size(), 6);
        free_ = blocks_.emplace_back(std::max(size, usual)).bytes();
    }

    std::vector<Block> blocks_;
    std::span<unsigned char> free_;
};

} // namespace alvis
