#include "loader/support/small_vector.hpp"

namespace alvis::runtime {

bool SmallVectorBase::grow_storage(size_t extra_count, size_t element_size) {
    constexpr size_t min_count = 16;
    const auto used_size = static_cast<size_t>(end_ - begin_);
    const size_t count = used_size / element_size;
    const size_t max_count = PTRDIFF_MAX / 2 / element_size;
    if (count > max_count || extra_count > max_count) return false;
    const size_t capacity = (count + max(extra_count, max(count, min_count))) * element_size;
    auto *storage = static_cast<Byte *>(allocate(*allocator_, capacity, alignof(uint64_t)));
    if (storage == nullptr) return false;
    __builtin_memmove(storage, begin_, used_size); // gcc makes memcpy a slow string instruction
    if (is_allocated_) deallocate(*allocator_, begin_);
    begin_ = storage;
    end_ = storage + used_size;
    capacity_end_ = storage + capacity;
    is_allocated_ = true;
    return true;
}

} // namespace alvis::runtime
