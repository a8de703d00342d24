#pragma once

#include "loader/object/block_set.hpp"
#include "loader/plan/run_table.hpp"
#include "loader/plan/traversal_frame.hpp"

namespace alvis::runtime {

// The bits by which numbers are compared. All NaNs are equal, so that a value equals its copy, and so are both zeros.
UInt128 get_comparable_bits(const NumberLayout &layout, const void *address);

// Why equality and hashing refuse a field that is active.
inline AccessError get_comparison_error(const FieldPlan &field) {
    return field.is_uneven ? AccessError::unknown_union_member : field.error;
}

// A hash that is equal for equal values. It does not depend on the order of unordered containers or on addresses.
class Hasher {
public:
    // With `hashes_borrowed`, borrowed pointers count by their addresses, as they must for the keys of a container.
    Hasher(const alvis_allocator &allocator, const TypePlan &root_plan, alvis_error *error, bool hashes_borrowed)
        : allocator_(allocator), root_plan_(root_plan), error_(error), hashes_borrowed_(hashes_borrowed),
          frames_(allocator), blocks_(allocator) {}

    // An error's message lacks the path, until add_path() is called.
    alvis_status compute_hash(ValueCursor value, uint64_t &hash, const void *view_end = nullptr);
    alvis_status add_path(alvis_status status) const {
        return add_error_path(error_, status, frames_.begin(), frames_.end());
    }

private:
    struct Frame : TraversalFrame {
        const Run *run;
        uint64_t outer_hash; // a keyed container's entries are hashed apart, and summed
        uint64_t entry_sum;
        uint16_t shared_depth; // pointers that may be shared, on the way from the outermost keyed container
        bool has_pending_value;
    };

    void visit_value(ValueCursor value, uint16_t shared_depth);
    void visit_record(const TypePlan &plan, Byte *object, uint16_t shared_depth);
    void visit_container(const TypePlan &plan, Byte *object, uint16_t shared_depth);
    void visit_next_part(Frame &frame);
    // False if the pointer is null, or is not to be followed.
    bool visit_pointer(const TypePlan &plan, const Byte *object);
    bool is_first_visit(const Block &block, uint16_t &shared_depth);
    Frame *push_frame(const TypePlan &plan, Byte *object, uint16_t shared_depth);
    bool check_access(AccessError access_error, const TypePlan &subject);

    const alvis_allocator &allocator_;
    const TypePlan &root_plan_;
    alvis_error *error_;
    bool hashes_borrowed_;
    alvis_status status_ = ALVIS_OK;
    uint64_t hash_ = 0;
    size_t keyed_depth_ = 0;
    ValueCursor root_{};
    const void *view_end_ = nullptr;
    SmallVector<Frame, 6> frames_;
    BlockSet blocks_;
};

} // namespace alvis::runtime
