// Deep copy: each region is copied as C or C++ would copy it, and then the raw pointers in the copies are relocated.
#include "loader/object/allocation_graph.hpp"
#include "loader/object/lifetime.hpp"
#include "loader/operations/root_value.hpp"

namespace alvis::runtime {
namespace {

class Copier {
public:
    Copier(const alvis_allocator &allocator, alvis_error *error)
        : allocator_(allocator), error_(error), graph_(allocator, AllocationGraph::Purpose::copy), copies_(allocator) {}
    Copier(const Copier &) = delete;
    Copier &operator=(const Copier &) = delete;
    ~Copier() {
        for (size_t index = 0; index < constructed_count_; index++) {
            const AllocationGraph::Objects &objects = graph_.get_objects()[index];
            AllocationGraph::destroy_objects(objects, locate_copy(objects.address, objects.block));
        }
        for (Byte *copy : copies_) deallocate(allocator_, copy);
    }

    // `address` is the caller's, which for a base lies within `root`.
    alvis_status run(ValueCursor root, const void *address, void *&copy) {
        if (const alvis_status status = graph_.collect_allocations(root, error_)) return status;
        for (const AllocationGraph::Slot &slot : graph_.get_slots())
            if (!is_in_block(slot) && graph_.find_target_region(slot) != BlockSet::no_block)
                return report_error(error_, ALVIS_UNSAFE,
                                    {"cannot copy a '", slot.plan->key.type,
                                     "' that is in a container and points to what is being copied"});
        if (!copy_regions(root.plan->type.data) || !construct_objects()) return report_error(error_, ALVIS_NO_MEMORY);
        for (const AllocationGraph::Slot &slot : graph_.get_slots())
            if (const uint32_t region = graph_.find_target_region(slot); region != BlockSet::no_block)
                store(locate_copy(slot.address, slot.block), locate_in_region(load<Byte *>(slot.address), region));
        copy = locate_copy(address, 0);
        constructed_count_ = 0;
        copies_.clear();
        return report_success(error_);
    }

private:
    [[nodiscard]] bool is_in_block(const AllocationGraph::Slot &slot) const {
        const Block &block = graph_.get_blocks()[slot.block];
        return to_integer(slot.address) - to_integer(block.start) < block.size;
    }
    [[nodiscard]] Byte *locate_in_region(const void *address, uint32_t region) const {
        return add_offset(copies_[region], to_integer(address) - to_integer(graph_.get_regions()[region].start));
    }
    [[nodiscard]] Byte *locate_copy(const void *address, uint32_t block) const {
        return locate_in_region(address, graph_.get_region_of_block(block));
    }

    bool copy_regions(const void *data) {
        if (!copies_.reserve_more(graph_.get_regions().size)) return false;
        uint32_t type_id = 0;
        size_t type_alignment = 1;
        for (const AllocationGraph::Region &region : graph_.get_regions()) {
            if (const uint32_t first_type = graph_.get_blocks()[region.first_block].type_id; first_type != type_id) {
                type_id = first_type;
                type_alignment = static_cast<size_t>(alvis_type_alignment({data, type_id}));
            }
            // Elements may have been reached without their array, so any fundamental alignment may be needed.
            const auto size = static_cast<size_t>(region.end - region.start);
            void *copy = allocate(allocator_, size, max(type_alignment, min(size & (0 - size), alignof(max_align_t))));
            if (copy == nullptr) return false;
            __builtin_memcpy(copy, region.start, size);
            static_cast<void>(copies_.push_back(static_cast<Byte *>(copy)));
        }
        return true;
    }

    bool construct_objects() {
        for (AllocationGraph::Objects objects : graph_.get_objects()) {
            Byte *first = locate_copy(objects.address, objects.block);
            for (size_t index = 0; index < objects.count; index++) {
                if (copy_object(*objects.plan, first + (index * objects.plan->size),
                                objects.address + (index * objects.plan->size)))
                    continue;
                objects.count = index;
                AllocationGraph::destroy_objects(objects, first);
                return false;
            }
            constructed_count_++;
        }
        return true;
    }

    const alvis_allocator &allocator_;
    alvis_error *error_;
    AllocationGraph graph_;
    SmallVector<Byte *> copies_; // one for each region
    size_t constructed_count_ = 0;
};

// The copy is a `void *`, so its value is often made from the type alone. That value must be able to free it.
void remember_type_ops(const TypePlan &plan) {
    if (plan.key.type_ops == nullptr || plan.member_context != nullptr || !plan.has(property::is_nontrivial)) return;
    if (const TypePlan *plain = get_plan(PlanKey{plan.key.type})) plain->set_table(TableSlot::with_ops, &plan);
}

} // namespace
} // namespace alvis::runtime

using namespace alvis::runtime;

alvis_status alvis_copy(alvis_value value, void **copy, const alvis_allocator *allocator, alvis_error *error) {
    *copy = nullptr;
    ValueCursor root;
    if (const alvis_status status = open_whole_object(value, root, error)) return status;
    remember_type_ops(*root.plan);
    return Copier(get_allocator(allocator), error).run(root, value.address, *copy);
}
