#include "loader/plan/plan_cache.hpp"

#include "format/view.hpp"
#include "loader/core/platform.hpp"
#include "loader/plan/plan_compiler.hpp"

namespace alvis::runtime {
namespace {

constexpr size_t chunk_size = 64 * 1024;
constexpr size_t chunk_header_size = 32;

// A slot stays bound to its address. A different checksum there means that the old data is gone, as when a plugin is
// reloaded, so nothing uses the old store.
struct StoreSlot {
    const void *data;
    uintptr_t checksum;
    PlanStore *store;
};

struct SlotBlock {
    StoreSlot slots[16];
    SlotBlock *next;
};
SlotBlock first_block;

template <class Value>
Value load_acquire(const Value &variable) {
    return __atomic_load_n(&variable, __ATOMIC_ACQUIRE);
}

template <class Value>
bool compare_and_swap(Value &variable, Value expected, Value desired) {
    return __atomic_compare_exchange_n(&variable, &expected, desired, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

[[gnu::always_inline]] inline uintptr_t get_checksum(const void *data) {
    return static_cast<uintptr_t>(format::View(data).field<uint64_t>(format::header::checksum));
}

PlanStore::Chunk *map_chunk(size_t used_size) {
    const size_t size = max(chunk_size, chunk_header_size + used_size);
    auto *chunk = static_cast<PlanStore::Chunk *>(loader::map_pages(size));
    if (chunk != nullptr) *chunk = {nullptr, size, chunk_header_size + used_size};
    return chunk;
}

// The store itself is in the last chunk of the list.
void release_store(PlanStore *store) {
    for (PlanStore::Chunk *chunk = store != nullptr ? store->chunks : nullptr; chunk != nullptr;) {
        PlanStore::Chunk *next = chunk->next;
        loader::unmap_pages(chunk, chunk->size);
        chunk = next;
    }
}

StoreSlot *find_slot(const void *data, bool may_add) {
    for (SlotBlock *block = &first_block;; block = load_acquire(block->next)) {
        for (StoreSlot &slot : block->slots) {
            if (load_acquire(slot.data) == nullptr) {
                if (!may_add) return nullptr;
                compare_and_swap<const void *>(slot.data, nullptr, data);
            }
            if (load_acquire(slot.data) == data) return &slot;
        }
        if (load_acquire(block->next) != nullptr) continue;
        auto *added = static_cast<SlotBlock *>(may_add ? loader::map_pages(sizeof(SlotBlock)) : nullptr);
        if (added == nullptr) return nullptr;
        if (!compare_and_swap<SlotBlock *>(block->next, nullptr, added)) loader::unmap_pages(added, sizeof(SlotBlock));
    }
}

void release_plans(const void *data) {
    if (StoreSlot *slot = find_slot(data, false))
        release_store(__atomic_exchange_n(&slot->store, nullptr, __ATOMIC_ACQ_REL));
}

[[gnu::cold, gnu::noinline]] const TypePlan *compile_and_publish(const PlanKey &key) {
    PlanStore *store = get_store(key.type.data);
    if (store == nullptr) return nullptr;
    PlanTable *table = load_acquire(store->table);
    while (table == nullptr) {
        auto *added = store->allocate<PlanTable>();
        if (added == nullptr) return nullptr;
        compare_and_swap<PlanTable *>(store->table, nullptr, added);
        table = load_acquire(store->table);
    }
    return PlanCompiler(*store, *table).compile_root(key);
}

[[gnu::always_inline]] inline TypePlan **follow_links(TypePlan **link, size_t link_count, const PlanKey &key) {
    const uint64_t identity = to_integer(key.type_ops) + (uint64_t{key.context} << 32) + key.type.id;
    auto hash = static_cast<uint32_t>(identity * 0x9e37'79b9'7f4a'7c15 >> 32);
    for (link += (hash >> 26) & (link_count - 1);; hash <<= 2) {
        TypePlan *plan = load_acquire(*link);
        if (plan == nullptr || plan->key == key) return link;
        link = &plan->cache_links[hash >> 24 & 3];
    }
}

} // namespace

[[gnu::cold]] void *PlanStore::allocate_bytes(size_t size) {
    size = (size + 7) & ~size_t{7};
    for (Chunk *chunk = load_acquire(chunks);; chunk = load_acquire(chunks)) {
        if (size <= chunk->size) {
            const size_t offset = __atomic_fetch_add(&chunk->used_size, size, __ATOMIC_RELAXED);
            if (offset <= chunk->size - size) return add_offset(chunk, offset);
        }
        Chunk *added = map_chunk(size);
        if (added == nullptr) return nullptr;
        added->next = chunk;
        if (compare_and_swap(chunks, chunk, added)) return add_offset(added, chunk_header_size);
        loader::unmap_pages(added, added->size);
    }
}

[[gnu::cold]] TypePlan **find_link(TypePlan **link, size_t link_count, const PlanKey &key) {
    return follow_links(link, link_count, key);
}

[[gnu::cold]] PlanStore *get_store(const void *data) {
    StoreSlot *slot = find_slot(data, true);
    if (slot == nullptr) return nullptr;
    PlanStore *stale_store = load_acquire(slot->store);
    const bool is_stale = load_acquire(slot->checksum) != get_checksum(data);
    if (!is_stale || !compare_and_swap<PlanStore *>(slot->store, stale_store, nullptr)) stale_store = nullptr;
    __atomic_store_n(&slot->checksum, get_checksum(data), __ATOMIC_RELEASE);
    if (PlanStore::Chunk *chunk = load_acquire(slot->store) == nullptr ? map_chunk(chunk_header_size) : nullptr) {
        static_assert(sizeof(PlanStore) <= chunk_header_size);
        auto *store = reinterpret_cast<PlanStore *>(add_offset(chunk, chunk_header_size));
        store->chunks = chunk;
        __atomic_store_n(&loader::release_plans_hook, &release_plans, __ATOMIC_RELAXED);
        if (!compare_and_swap<PlanStore *>(slot->store, nullptr, store)) release_store(store);
    }
    // Only now, so that a racing thread cannot take the new store's address for the stale one.
    release_store(stale_store);
    return load_acquire(slot->store);
}

const TypePlan *get_plan(const PlanKey &key) {
    for (const SlotBlock *block = &first_block; block != nullptr; block = load_acquire(block->next)) {
        for (const StoreSlot &slot : block->slots) {
            if (load_acquire(slot.data) != key.type.data) continue;
            const PlanStore *store =
                load_acquire(slot.checksum) == get_checksum(key.type.data) ? load_acquire(slot.store) : nullptr;
            PlanTable *table = store != nullptr ? load_acquire(store->table) : nullptr;
            const TypePlan *plan =
                table != nullptr ? load_acquire(*follow_links(table->roots, PlanTable::root_count, key)) : nullptr;
            // Another thread may have filled a null link since.
            return plan != nullptr && plan->key == key ? plan : compile_and_publish(key);
        }
    }
    return compile_and_publish(key);
}

[[gnu::cold]] const TypePlan *get_target_plan(const TypePlan &pointer) {
    if (pointer.element_plan != nullptr) return pointer.element_plan;
    const auto *target = pointer.get_table<TypePlan>(TableSlot::target);
    if (target == nullptr) {
        target = get_plan(PlanKey{pointer.target_type, pointer.key.type_ops, pointer.key.runtime});
        pointer.set_table(TableSlot::target, target);
    }
    return target;
}

} // namespace alvis::runtime
