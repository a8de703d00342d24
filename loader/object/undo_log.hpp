// Changes to live objects, which are all undone unless commit() is reached. Neither that nor undoing can fail.
#pragma once

#include "loader/plan/type_plan.hpp"
#include "loader/support/small_vector.hpp"

namespace alvis::runtime {

// A call that returns false has run out of memory. Each is made before the change that it records.
class UndoLog {
public:
    explicit UndoLog(const alvis_allocator &allocator)
        : allocator_(allocator), entries_(allocator), allocations_(allocator) {}
    UndoLog(const UndoLog &) = delete;
    UndoLog &operator=(const UndoLog &) = delete;
    ~UndoLog() {
        if (!is_committed_) roll_back();
    }

    // `size` is at most 8.
    [[nodiscard, gnu::always_inline]] bool save_word(Byte *address, size_t size) {
        Entry *entry = entries_.emplace_back();
        if (entry == nullptr) return false;
        entry->kind = Kind::word;
        entry->address = address;
        entry->size = static_cast<uint32_t>(size);
        __builtin_memcpy(entry->bytes, address, size);
        return true;
    }
    [[nodiscard]] bool save_bytes(Byte *address, size_t size);
    // The container is empty now, and is emptied again by a rollback.
    [[nodiscard, gnu::always_inline]] bool save_empty(const TypePlan &plan, Byte *container) {
        return add_object(Kind::empty, plan, container);
    }
    static bool can_stash(const TypePlan &plan);
    // Moves the object's value into the log, and leaves the object valid.
    [[nodiscard]] bool stash_object(const TypePlan &plan, Byte *object);

    // Memory that a rollback frees. `index` names it for replace_allocation().
    Byte *allocate_memory(size_t size, size_t alignment, size_t *index = nullptr);
    // Copies the first `kept_size` bytes to a new block, and frees the old one.
    Byte *replace_allocation(size_t index, size_t size, size_t alignment, size_t kept_size);
    // A constructed object that a rollback destroys before it frees the memory.
    Byte *allocate_object(const TypePlan &plan);

    void commit() {
        is_committed_ = true;
        if (has_saved_storage_) release_saved_storage();
    }

private:
    enum class Kind : uint8_t { word, block, empty, moved, swapped, evicted, constructed };
    struct Entry {
        Kind kind;
        uint32_t size;
        Byte *address;
        union {
            const TypePlan *plan;
            size_t block_size;
        };
        union {
            Byte bytes[8];
            Byte *saved;
        };
    };

    [[gnu::always_inline]] bool add_object(Kind kind, const TypePlan &plan, Byte *object) {
        Entry *entry = entries_.emplace_back();
        if (entry == nullptr) return false;
        entry->kind = kind;
        entry->address = object;
        entry->plan = &plan;
        return true;
    }
    bool evict_object(const TypePlan &plan, Byte *object, Byte *saved);
    void roll_back();
    void release_saved_storage();

    const alvis_allocator &allocator_;
    bool is_committed_ = false;
    bool has_saved_storage_ = false;
    SmallVector<Entry, 24> entries_;
    SmallVector<void *, 4> allocations_;
};

} // namespace alvis::runtime
