// A *sketch* of a struct, a union, an enum or a function type is what its entries say, in two words a member, with
// names left as offsets. It is much cheaper to make than the type's items, and equal sketches give equal types. So each
// thread builds a type only for a sketch that it has not seen.
#pragma once

#include <tsl/robin_map.h>

#include "dedup/arena.hpp"
#include "dedup/node.hpp"

namespace alvis::dwarf {

struct SketchRow {
    uint64_t name_and_type;
    uint64_t numbers;
};
using Sketch = std::span<const SketchRow>;

// The sketches that are being made. A member's type may need one while its struct's is half done.
class SketchStack {
public:
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] Sketch from(std::size_t first) const { return {rows_.data() + first, size_ - first}; }
    // It is never empty.
    [[nodiscard]] std::span<SketchRow> room() { return std::span(rows_).subspan(size_); }
    void fill(std::size_t rows) {
        size_ += rows;
        if (size_ == rows_.size()) [[unlikely]]
            rows_.resize(size_ * 2);
    }
    void push(SketchRow row) {
        rows_[size_] = row;
        fill(1);
    }
    void cut(std::size_t size) { size_ = size; }

private:
    std::vector<SketchRow> rows_ = std::vector<SketchRow>(256);
    std::size_t size_ = 0;
};

class SketchCache {
public:
    // Void if it is new.
    NodeId find(Sketch sketch);
    void add(Sketch sketch, NodeId type);

private:
    // Its rows follow it in memory.
    struct Seen {
        // What was asked for next, the last time. Units have their types in much the same order.
        Seen *next;
        NodeId type;
        uint32_t size;
    };

    static bool holds(const Seen *seen, Sketch sketch);
    NodeId step_to(Seen &seen);

    tsl::robin_map<uint64_t, Seen *> by_hash_;
    Arena arena_;
    Seen *latest_ = nullptr;
};

} // namespace alvis::dwarf
