// The blocks of memory that a deep operation has reached, numbered in the order of their discovery.
#pragma once

#include "loader/plan/type_plan.hpp"
#include "loader/support/small_vector.hpp"

namespace alvis::runtime {

struct Block {
    Byte *start;
    size_t size;
    uint32_t type_id;  // of the object, or of the elements
    uint32_t tag : 31; // for the caller to use
    uint32_t is_array : 1;

    // A struct's block grows when its flexible array is found, so only arrays are told apart by their size.
    [[nodiscard]] bool is_same_block(const Block &other) const {
        return start == other.start && type_id == other.type_id && is_array == other.is_array &&
               (is_array == 0 || size == other.size);
    }
};

inline Block make_object_block(const TypePlan &plan, Byte *object) { return {object, plan.size, plan.type.id}; }
// Of the elements that a raw pointer points to, with a terminator if they have one.
inline Block make_array_block(const TypePlan &pointer, Byte *data, size_t count) {
    const size_t size = (count + (pointer.length == Length::terminated ? 1 : 0)) * pointer.stride;
    return {data, size, pointer.element_plan != nullptr ? pointer.element_plan->type.id : 0, 0, 1};
}

class BlockSet {
public:
    static constexpr uint32_t no_block = UINT32_MAX;

    explicit BlockSet(const alvis_allocator &allocator) : blocks_(allocator), slots_(allocator) {}

    // The block's number, or no_block if memory ran out.
    uint32_t insert(const Block &block, bool &is_new);
    void clear() {
        blocks_.clear();
        slots_.clear();
    }
    [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(blocks_.size()); }
    Block &operator[](size_t index) const { return blocks_[index]; }

private:
    static constexpr size_t max_linear_count = 4; // so few need no table

    uint32_t &find_slot(const Block &block);

    SmallVector<Block, max_linear_count> blocks_;
    SmallVector<uint32_t, 2> slots_; // a block's number plus one
};

} // namespace alvis::runtime
