// The names of functions and variables: sorted, in blocks, each name sharing a prefix with the one before it.
#pragma once

#include "format/view.hpp"
#include "loader/core/data.hpp"

namespace alvis::loader {

namespace name_blocks = format::name_blocks;

class NameCursor {
public:
    [[gnu::noinline]] NameCursor(const void *data, uint32_t id)
        : data_(data), id_(id - (id % name_blocks::names_per_block)) {
        read(cell(data, name_blocks::offset, id / name_blocks::names_per_block));
        while (id_ != id) advance();
    }

    void advance() {
        size_t length = 0;
        for (; suffix_[length] != 0; length++)
            if (shared_ < sizeof prefix_) prefix_[shared_++] = suffix_[length];
        id_++;
        read(offset_ + length + 2);
    }

    [[nodiscard]] uint32_t id() const { return id_; }

    // Orders `leaf` against this name, as strcmp would.
    [[nodiscard]] int compare(Text leaf) const {
        for (size_t i = 0;; i++) {
            const auto ours = static_cast<unsigned char>(i < shared_ ? prefix_[i] : suffix_[i - shared_]);
            if (i == leaf.size()) return -ours;
            const int difference = static_cast<unsigned char>(leaf.begin[i]) - ours;
            if (difference != 0) return difference;
        }
    }

    void write(TextBuffer &out) const {
        out.put(Text{prefix_, prefix_ + shared_});
        out.put(suffix_);
    }

private:
    void read(uint64_t offset) {
        offset_ = offset;
        suffix_ = "";
        const uint32_t size = rows(data_, Table::symbol_names);
        if (size < 2 || offset > size - 2) return;
        const unsigned char *entry = format::View(data_).bytes(Table::symbol_names) + offset;
        if (entry[0] < shared_) shared_ = entry[0];
        suffix_ = reinterpret_cast<const char *>(entry + 1);
    }

    const void *data_;
    uint32_t id_;
    uint64_t offset_ = 0;
    size_t shared_ = 0;
    const char *suffix_ = "";
    char prefix_[name_blocks::max_shared];
};

} // namespace alvis::loader
