// Deep equality. One traversal goes over both values in step, and pairs the blocks that their pointers reach. The
// values are equal when it meets the same things and pairs each block with only one other: so cycles end, sharing
// counts, and the time is linear.
#pragma once

#include "loader/operations/hash.hpp"

namespace alvis::runtime {

class Comparison {
public:
    // Without `report`, it stops at the first difference.
    Comparison(const alvis_allocator &allocator, alvis_report report, void *context, alvis_error *error)
        : allocator_(allocator), report_(report), context_(context), error_(error), frames_(allocator),
          entries_(allocator), ranges_(allocator), left_blocks_(allocator), right_blocks_(allocator) {}

    alvis_status compare_roots(const alvis_value &left, const alvis_value &right);
    [[nodiscard]] bool has_difference() const { return has_difference_; }

private:
    // Borrowed pointers that differ are equal if they lead to corresponding places in their own values. Only if there
    // are such pointers, a second pass collects what corresponds, and a third compares them.
    enum class Pass : uint8_t { values, ranges, borrowed };

    struct Frame : TraversalFrame {
        Byte *right;
        const TypePlan *right_plan;
        const Run *run;
        size_t first_entry; // of a container whose entries are matched by key; otherwise SIZE_MAX
        bool has_pending_value;
        ElementCursor right_cursor;
    };
    // One side is null if only the other has the key.
    struct EntryPair {
        Byte *keys[2];
        Byte *elements[2];
        uint64_t hash;
        size_t next_in_bucket;
    };
    struct RangePair {
        uintptr_t left;
        uintptr_t right;
        size_t size;
        uintptr_t max_end; // of this range and all before it
    };

    // compare.cpp
    void run_pass(Pass pass);
    void compare_values(ValueCursor left, ValueCursor right);
    void compare_records(const TypePlan &plan, Byte *left, Byte *right);
    void compare_containers(ValueCursor left, ValueCursor right);
    void compare_next_field(Frame &frame);
    void compare_next_element(Frame &frame);
    Frame *push_frame(const TypePlan &plan, Byte *left, Byte *right);
    bool check_access(AccessError access_error, const TypePlan &subject);
    // A side with no plan is absent.
    void report_difference(ValueCursor left, ValueCursor right, Pass pass = Pass::values,
                           bool differs_in_sharing = false);

    // compare_pointers.cpp. Each returns whether the targets remain to be compared.
    bool compare_pointers(ValueCursor left, ValueCursor right);
    bool follow_pointers(ValueCursor &left, ValueCursor &right);
    bool pair_blocks(const Block &left_block, const Block &right_block, ValueCursor left, ValueCursor right);
    void add_range(const Byte *left, const Byte *right, size_t size);
    void sort_ranges();
    [[nodiscard]] bool are_corresponding(uintptr_t left, uintptr_t right) const;

    // compare_entries.cpp
    void match_entries(Frame &frame);
    void compare_next_entry(Frame &frame);

    const alvis_allocator &allocator_;
    alvis_report report_;
    void *context_;
    alvis_error *error_;
    alvis_status status_ = ALVIS_OK;
    Pass pass_ = Pass::values;
    bool is_stopped_ = false;
    bool has_difference_ = false;
    bool has_unequal_borrowed_ = false;
    const alvis_value *values_[2];
    ValueCursor roots_[2];
    size_t redacted_depth_ = SIZE_MAX; // the number of frames up to the outermost redacted field
    bool is_secret_reported_ = false;
    SmallVector<Frame, 6> frames_;
    SmallVector<EntryPair> entries_;
    SmallVector<RangePair> ranges_;
    BlockSet left_blocks_; // a block's tag is its partner's number
    BlockSet right_blocks_;
};

} // namespace alvis::runtime
