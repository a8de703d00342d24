// Reads the elements of any container, as its plan describes it.
#pragma once

#include "loader/plan/address_space.hpp"
#include "loader/plan/type_plan.hpp"

namespace alvis::runtime {

// Contiguous elements.
struct Extent {
    Byte *data;
    size_t count;

    [[nodiscard]] Text to_text() const {
        return {reinterpret_cast<const char *>(data), reinterpret_cast<const char *>(data) + count};
    }
};

// For the storage of the standard strings and vectors, which cannot fail.
[[gnu::always_inline]] inline bool has_standard_extent(const TypePlan &plan) {
    return plan.storage >= Storage::pointer_and_size && plan.storage <= Storage::libcxx_string;
}

[[gnu::always_inline]] inline Extent get_standard_extent(const TypePlan &plan, const Byte *object) {
    const ContainerLayout &layout = plan.layout;
    if (plan.storage == Storage::libcxx_string && (object[layout.key_offset] & layout.long_flag_mask) == 0)
        return {add_offset(object, layout.element_offset),
                size_t{object[layout.key_offset]} >> layout.short_size_shift};
    Byte *data = load<Byte *>(object + layout.data_offset);
    const auto size = load<size_t>(object + layout.size_offset);
    if (plan.storage != Storage::pointer_range) return {data, size};
    return {data, ((size - to_integer(data)) >> layout.stride_shift) * layout.stride_inverse};
}

// As get_standard_extent(), and faster for a std::string.
[[gnu::always_inline]] inline Extent get_string_extent(const TypePlan &plan, const Byte *object) {
    if (!plan.is_padded_string) return get_standard_extent(plan, object);
    return {load<Byte *>(object), load<size_t>(object + sizeof(void *))};
}

struct ElementCursor {
    size_t index; // of the next element
    size_t count;
    alvis_iterator iterator; // state[0] is the first element or the current node

    [[nodiscard]] bool is_done() const { return index == count; }
    [[nodiscard]] Byte *get_key() const { return static_cast<Byte *>(iterator.key); }
    [[nodiscard]] Byte *get_element() const { return static_cast<Byte *>(iterator.element); }
    // For contiguous elements.
    [[nodiscard]] Extent get_extent() const { return {to_address(iterator.state[0]), count}; }
};

// False if it is negative, or its arithmetic overflows.
bool evaluate_count(const TypePlan &plan, const Byte *object, size_t &count);

// `view_end` bounds a flexible array in a view, or is null. A null raw pointer has no elements.
template <class AddressSpace>
AccessError open_cursor(const TypePlan &plan, const Byte *object, ElementCursor &cursor, AddressSpace &space,
                        const void *view_end);

template <class AddressSpace>
void advance_noncontiguous(const TypePlan &plan, const Byte *object, ElementCursor &cursor, AddressSpace &space);

// Returns the next element, and for a map makes get_key() its key. The cursor must not be done.
template <class AddressSpace>
[[gnu::always_inline]] inline Byte *advance_cursor(const TypePlan &plan, const Byte *object, ElementCursor &cursor,
                                                   AddressSpace &space) {
    if (plan.is_contiguous())
        cursor.iterator.element = to_address(cursor.iterator.state[0] + (cursor.index * plan.stride));
    else
        advance_noncontiguous(plan, object, cursor, space);
    cursor.index++;
    return cursor.get_element();
}

[[gnu::always_inline]] inline AccessError open_cursor(const TypePlan &plan, const Byte *object, ElementCursor &cursor,
                                                      const void *view_end = nullptr) {
    if (!has_standard_extent(plan)) {
        LocalAddressSpace space;
        return open_cursor(plan, object, cursor, space, view_end);
    }
    const Extent extent = get_standard_extent(plan, object);
    cursor.index = 0;
    cursor.count = extent.count;
    cursor.iterator.state[0] = to_integer(extent.data);
    return AccessError::none;
}

[[gnu::always_inline]] inline Byte *advance_cursor(const TypePlan &plan, const Byte *object, ElementCursor &cursor) {
    LocalAddressSpace space;
    return advance_cursor(plan, object, cursor, space);
}

// The plan must be contiguous.
[[gnu::always_inline]] inline AccessError get_extent(const TypePlan &plan, const Byte *object, Extent &extent,
                                                     const void *view_end = nullptr) {
    ElementCursor cursor;
    const AccessError error = open_cursor(plan, object, cursor, view_end);
    extent = cursor.get_extent();
    return error;
}

} // namespace alvis::runtime
