// Finds all that an object owns through raw pointers, before anything is copied or freed, so that a refusal leaves
// nothing half done. What a C++ class or container owns is left to its own operations.
//
// Pointers may lead into the middle of what other pointers lead to: to an array's element, or to a struct's member. So
// blocks that overlap are merged into regions, and it is regions that were allocated.
#pragma once

#include "loader/object/block_set.hpp"
#include "loader/plan/traversal_frame.hpp"
#include "loader/support/static_storage.hpp"

namespace alvis::runtime {

class AllocationGraph {
public:
    enum class Purpose : uint8_t { copy, free, clear };

    struct Region {
        Byte *start;
        Byte *end;
        uint32_t first_block;
    };
    // Where a raw pointer, or the head of an intrusive list, is stored.
    struct Slot {
        Byte *address;
        const TypePlan *plan;
        uint32_t block;
        uint32_t target; // no_block if it is borrowed
    };
    // Objects that only their own operations may copy or destroy.
    struct Objects {
        const TypePlan *plan;
        Byte *address;
        size_t count;
        uint32_t block;
    };

    AllocationGraph(const alvis_allocator &allocator, Purpose purpose)
        : allocator_(allocator), purpose_(purpose), blocks_(allocator), regions_(allocator), slots_(allocator),
          objects_(allocator), frames_(allocator) {}

    // Block 0 is the root. Unless the purpose is to copy, slots are listed only for the root.
    alvis_status collect_allocations(ValueCursor root, alvis_error *error);
    [[nodiscard]] const BlockSet &get_blocks() const { return blocks_; }
    [[nodiscard]] Span<Region> get_regions() const { return {regions_.begin(), regions_.size()}; }
    [[nodiscard]] Span<Slot> get_slots() const { return {slots_.begin(), slots_.size()}; }
    [[nodiscard]] Span<Objects> get_objects() const { return {objects_.begin(), objects_.size()}; }
    [[nodiscard]] uint32_t get_region_of_block(uint32_t block) const { return blocks_[block].tag; }
    // The region that the slot's pointer points into, or just past if that is an array; or no_block.
    [[nodiscard]] uint32_t find_target_region(const Slot &slot) const;
    [[nodiscard]] bool is_static(const Region &region) { return static_storage_.holds(region.start); }

    // Destroys and frees each region that `should_free` accepts, but for static storage.
    template <class Predicate>
    void free_regions(Predicate should_free) {
        for (const Objects &objects : objects_)
            if (const Region &region = regions_[get_region_of_block(objects.block)];
                should_free(region) && !is_static(region))
                destroy_objects(objects, objects.address);
        for (const Region &region : regions_)
            if (should_free(region) && !is_static(region)) deallocate(allocator_, region.start);
    }
    static void destroy_objects(const Objects &objects, Byte *first);

private:
    struct Frame : TraversalFrame {
        uint32_t block;
    };

    void visit_value(ValueCursor value, uint32_t block);
    void visit_container(const TypePlan &plan, Byte *object, uint32_t block);
    void visit_pointer(const TypePlan &plan, Byte *slot, uint32_t block);
    void visit_next_part(Frame &frame);
    // False if the block is not new, or after an error.
    bool add_block(const Block &block, const TypePlan *element, size_t count, uint32_t &number);
    void add_slot(const Slot &slot);
    bool merge_blocks();
    void require_memory(bool has_memory);
    void refuse_value(AccessError access_error, const TypePlan &subject);

    const alvis_allocator &allocator_;
    Purpose purpose_;
    alvis_status status_ = ALVIS_OK;
    alvis_error *error_ = nullptr;
    const TypePlan *root_plan_ = nullptr;
    StaticStorage static_storage_;
    BlockSet blocks_;
    SmallVector<Region> regions_;
    SmallVector<Slot> slots_;
    SmallVector<Objects> objects_;
    SmallVector<Frame, 4> frames_;
};

} // namespace alvis::runtime
