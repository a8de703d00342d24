// A plan together with an object, and the steps from it that every operation shares.
#pragma once

#include "loader/plan/element_cursor.hpp"
#include "loader/plan/plan_cache.hpp"

namespace alvis::runtime {

// The bits of alvis_value::flags.
namespace value_flag {
constexpr unsigned constant = ALVIS_VALUE_CONST, redacted = ALVIS_VALUE_REDACTED; // public, as integers
constexpr unsigned owned = 1U << 9;
constexpr unsigned element = 1U << 10; // of a container, and so no allocation of its own
constexpr unsigned key = 1U << 11;     // in a key, which must not change even if it is unlocked
constexpr unsigned inherited = ALVIS_VALUE_CONST | ALVIS_VALUE_REDACTED | ALVIS_VALUE_BORROWED | ALVIS_VALUE_SKIPPED |
                               ALVIS_VALUE_UNCERTAIN | ALVIS_VALUE_VIEW | ALVIS_VALUE_UNLOCKED | key;
} // namespace value_flag

struct ValueCursor {
    const TypePlan *plan; // null for no value
    Byte *address;
};

constexpr uint16_t get_context(unsigned flags) {
    return ((flags & ALVIS_VALUE_STRING) != 0 ? context::string : 0) |
           ((flags & value_flag::owned) != 0 ? context::owned : 0) |
           ((flags & (ALVIS_VALUE_BORROWED | ALVIS_VALUE_SKIPPED)) != 0 ? context::borrowed : 0) |
           ((flags & ALVIS_VALUE_UNCERTAIN) != 0 ? context::uncertain : 0) |
           ((flags & ALVIS_VALUE_VIEW) != 0 ? context::foreign : 0);
}

constexpr bool is_writable(unsigned flags) {
    return (flags & value_flag::key) == 0 && (flags & (ALVIS_VALUE_CONST | ALVIS_VALUE_UNLOCKED)) != ALVIS_VALUE_CONST;
}

// The plan of a value that has not failed. Null if memory ran out.
[[gnu::always_inline]] inline const TypePlan *get_plan(const alvis_value &value) {
    if (value.plan_ != nullptr) return static_cast<const TypePlan *>(value.plan_);
    const alvis_type_ops *ops = value.type_ops_;
    const bool is_plain = (value.flags & ~unsigned{ALVIS_VALUE_CONST | ALVIS_VALUE_INDIRECT}) == 0;
    const TypePlan *plan = get_plan(PlanKey{
        value.type, ops, ops != nullptr ? ops->runtime_ : nullptr, is_plain ? uint16_t{0} : get_context(value.flags),
        static_cast<uint8_t>(value.bit_offset % 8), static_cast<uint8_t>(min(value.bit_size, 128U))});
    const TypePlan *with_ops = plan != nullptr ? plan->get_table<TypePlan>(TableSlot::with_ops) : nullptr;
    return with_ops != nullptr ? with_ops : plan;
}

inline alvis_value make_failed_value(alvis_status status) { return {.type = {nullptr, status}, .name = ""}; }
inline alvis_value make_value(ValueCursor cursor, unsigned flags, const void *view_end) {
    const TypePlan &plan = *cursor.plan;
    return {.type = plan.key.type,
            .address = cursor.address,
            .name = "",
            .bit_offset = plan.key.bit_offset,
            .bit_size = plan.key.bit_size,
            .flags = flags | (plan.is_const ? value_flag::constant : 0U),
            .plan_ = &plan,
            .end_ = view_end};
}

constexpr uint32_t no_member = UINT32_MAX;
// The member whose condition holds, or no_member.
uint32_t get_active_member(const UnionPlan &union_plan, const Byte *record);
bool is_case_active(const UnionCase *union_case, const Byte *record);
[[gnu::always_inline]] inline bool is_field_active(const FieldPlan &field, const Byte *record) {
    return field.union_case == nullptr || is_case_active(field.union_case, record);
}

// Null if a vtable is unreadable.
template <class AddressSpace>
Byte *locate_virtual_base(const VirtualBase &base, const Byte *object, AddressSpace &space) {
    if (base.enclosing_base != nullptr) object = locate_virtual_base(*base.enclosing_base, object, space);
    const Byte *holder = add_offset(object, base.vtable_pointer_offset);
    const Byte *slot = add_offset(space.load_pointer(holder), 0 - base.slot_distance);
    return space.is_readable(slot, sizeof(size_t)) ? add_offset(holder, load<size_t>(slot)) : nullptr;
}

// What a wrapper stands for.
template <class AddressSpace = LocalAddressSpace>
ValueCursor unwrap(const TypePlan &plan, const Byte *object, AddressSpace &&space = {}) {
    if (plan.storage == Storage::virtual_base) object = locate_virtual_base(*plan.virtual_base, object, space);
    return {plan.element_plan, add_offset(object, plan.layout.data_offset)};
}

// What an optional or a variant holds. `index` gets the number of the alternative.
ValueCursor get_alternative(const TypePlan &plan, const Byte *object, size_t &index);

// The object that a pointer of any kind points to, or null.
inline Byte *load_target(const TypePlan &pointer, const Byte *object) {
    Byte *target = load<Byte *>(object + pointer.layout.data_offset);
    return target != nullptr && pointer.opcode == Opcode::pointer ? add_offset(target, pointer.layout.element_offset)
                                                                  : target;
}

// Makes a polymorphic object's cursor that of the most derived object. With `may_lock` false, it does not ask the
// dynamic linker. The vtable pointer must be readable, and is not followed unless it points into a loaded module.
AccessError resolve_dynamic_type(ValueCursor &cursor, bool may_lock = true);

// The byte that holds a bit of a std::bitset, whose words are `stride` bytes wide.
inline size_t get_bitset_byte(const TypePlan &plan, size_t bit) {
    return plan.number.is_big_endian ? (bit / 8) ^ (plan.stride - 1) : bit / 8;
}

// The index of the first enumerator with this value, or the number of enumerators.
size_t find_enumerator(const TypePlan &plan, UInt128 bits);

} // namespace alvis::runtime
