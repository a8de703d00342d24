#pragma once

#include "loader/support/allocator.hpp"
#include "loader/support/bytes.hpp"

namespace alvis::runtime {

// What does not depend on the element type, so that a program has it once.
class SmallVectorBase {
public:
    SmallVectorBase(const SmallVectorBase &) = delete;
    SmallVectorBase &operator=(const SmallVectorBase &) = delete;

protected:
    SmallVectorBase(const alvis_allocator &allocator, Byte *inline_storage, size_t inline_size)
        : begin_(inline_storage), end_(inline_storage), capacity_end_(inline_storage + inline_size),
          allocator_(&allocator) {}
    ~SmallVectorBase() {
        if (is_allocated_) deallocate(*allocator_, begin_);
    }

    [[nodiscard]] bool grow_storage(size_t extra_count, size_t element_size);

    Byte *begin_;
    Byte *end_;
    Byte *capacity_end_;
    const alvis_allocator *allocator_;
    bool is_allocated_ = false;
};

// A vector of trivially copyable elements, of which the first `inline_count` need no allocation. A call that returns
// false or null has run out of memory.
template <class Element, size_t inline_count = 1>
class SmallVector : SmallVectorBase {
public:
    explicit SmallVector(const alvis_allocator &allocator) : SmallVectorBase(allocator, storage_, sizeof storage_) {}

    [[nodiscard]] bool reserve_more(size_t count) {
        return count <= static_cast<size_t>(capacity_end_ - end_) / element_size || grow_storage(count, element_size);
    }
    // The new element is uninitialised.
    [[nodiscard, gnu::always_inline]] Element *emplace_back() {
        if (end_ == capacity_end_ && !grow_storage(1, element_size)) [[unlikely]]
            return nullptr;
        end_ += element_size;
        return &back();
    }
    [[nodiscard, gnu::always_inline]] bool push_back(const Element &element) {
        Element *added = emplace_back();
        if (added != nullptr) *added = element;
        return added != nullptr;
    }
    // New elements are zeros.
    [[nodiscard]] bool resize(size_t count) {
        if (count > size()) {
            if (!reserve_more(count - size())) return false;
            __builtin_memset(end_, 0, (count - size()) * element_size);
        }
        set_size(count);
        return true;
    }
    // `count` must be within the capacity.
    void set_size(size_t count) { end_ = begin_ + (count * element_size); }
    void pop_back() { end_ -= element_size; }
    void clear() { end_ = begin_; }

    [[nodiscard]] size_t size() const { return static_cast<size_t>(end() - begin()); }
    [[nodiscard]] bool empty() const { return end_ == begin_; }
    [[nodiscard]] bool is_full() const { return end_ == capacity_end_; }
    Element &operator[](size_t index) const { return begin()[index]; }
    [[nodiscard]] Element &back() const { return end()[-1]; }
    [[nodiscard]] Element *begin() const { return reinterpret_cast<Element *>(begin_); }
    [[nodiscard]] Element *end() const { return reinterpret_cast<Element *>(end_); }

private:
    static constexpr size_t element_size = sizeof(Element);

    alignas(uint64_t) Byte storage_[inline_count * element_size];
};

} // namespace alvis::runtime
