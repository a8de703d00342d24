#include "loader/plan/plan_cache.hpp"

using namespace alvis::runtime;

alvis_status alvis_register_type_ops(alvis_type type, const alvis_type_ops *ops) {
    type = alvis_type_resolve(type);
    if (const alvis_status status = alvis_type_status(type)) return status;
    if (ops == nullptr) return ALVIS_NULL_POINTER;
    const bool has_elements = ops->size != nullptr && (ops->data != nullptr || ops->iterate != nullptr);
    const bool is_readable = ops->kind >= ALVIS_OPS_OPTIONAL ? ops->get_alternative != nullptr : has_elements;
    const bool has_types =
        ops->get_element_type != nullptr && (ops->kind != ALVIS_OPS_MAP || ops->get_key_type != nullptr);
    if (ops->kind != ALVIS_OPS_OBJECT && !(is_readable && has_types)) return ALVIS_WRONG_KIND;

    PlanStore *store = get_store(type.data);
    auto *registration = store != nullptr ? store->allocate<Registration>() : nullptr;
    if (registration == nullptr) return ALVIS_NO_MEMORY;
    *registration = {store->get_registrations(), type, ops};
    // Each translation unit that includes a header repeats its registrations.
    for (const Registration *older = registration->next; older != nullptr; older = older->next) {
        if (older->type.id != type.id) continue;
        if (older->type_ops == ops) return ALVIS_OK;
        break;
    }
    while (!__atomic_compare_exchange_n(&store->registrations, &registration->next, registration, false,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        continue;
    // Any plan may hold the type, so all are compiled again. The old ones stay valid for calls that are under way.
    __atomic_store_n(&store->table, nullptr, __ATOMIC_RELEASE);
    return ALVIS_OK;
}
