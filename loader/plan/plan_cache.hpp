// Keeps the plans of each database. Nothing here takes a lock or uses the heap, so any thread and any signal handler
// may compile and read plans. Threads that race to compile one type each finish, and the first plan to be published
// stays.
#pragma once

#include "loader/plan/type_plan.hpp"

namespace alvis::runtime {

struct Registration {
    const Registration *next;
    alvis_type type;
    const alvis_type_ops *type_ops;
};

// A hash trie: each plan links to four others, chosen by the next bits of their hashes.
struct PlanTable {
    static constexpr size_t root_count = 64;

    TypePlan *roots[root_count];
};

struct PlanStore {
    struct Chunk {
        Chunk *next;
        size_t size;
        size_t used_size;
    };

    // Zeroed, or null. It lives as long as the store.
    void *allocate_bytes(size_t size);
    template <class Element>
    Element *allocate(size_t count = 1) {
        return count < SIZE_MAX / 4 / sizeof(Element) ? static_cast<Element *>(allocate_bytes(count * sizeof(Element)))
                                                      : nullptr;
    }
    [[nodiscard]] const Registration *get_registrations() const {
        return __atomic_load_n(&registrations, __ATOMIC_ACQUIRE);
    }

    PlanTable *table;
    Chunk *chunks;
    const Registration *registrations;
};

// The link that leads to the plan with this key, or else the null link where it belongs.
TypePlan **find_link(TypePlan **link, size_t link_count, const PlanKey &key);

// These return null if memory ran out.
PlanStore *get_store(const void *data);
const TypePlan *get_plan(const PlanKey &key);
// What a raw pointer points to. Unless the pointer owns it, it is compiled on first use.
const TypePlan *get_target_plan(const TypePlan &pointer);

} // namespace alvis::runtime
