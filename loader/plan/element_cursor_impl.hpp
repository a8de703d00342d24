// The definitions of element_cursor.hpp's templates. Each address space instantiates them in a file of its own, so that
// a program links only the one that it uses.
#pragma once

#include "loader/plan/element_cursor.hpp"

namespace alvis::runtime {
namespace cursor_detail {

constexpr size_t word_size = sizeof(void *);
constexpr size_t word_bits = word_size * 8;

inline size_t load_word(const Byte *object, size_t index) { return load<size_t>(object + (index * word_size)); }

inline bool is_zero(const Byte *element, size_t size) {
    for (size_t index = 0; index < size; index++)
        if (element[index] != 0) return false;
    return true;
}

template <class AddressSpace>
AccessError measure_array(const TypePlan &plan, const Byte *object, Extent &extent, AddressSpace &space,
                          const void *view_end) {
    const size_t stride = max<size_t>(plan.stride, 1);
    size_t limit = min(plan.layout.capacity, PTRDIFF_MAX / stride);
    if (view_end != nullptr && plan.is_flexible_array()) limit = (to_integer(view_end) - to_integer(object)) / stride;
    extent.count = limit;
    if (plan.length == Length::counted) {
        if (!evaluate_count(plan, object, extent.count)) return AccessError::invalid_count;
        return extent.count <= limit ? AccessError::none : AccessError::invalid_count;
    }
    if (plan.length == Length::trimmed)
        while (extent.count != 0 && is_zero(extent.data + ((extent.count - 1) * stride), stride)) extent.count--;
    if (plan.length != Length::terminated) return AccessError::none;
    if (stride == 1 && plan.layout.capacity != unbounded) {
        const void *end = __builtin_memchr(extent.data, 0, limit);
        if (end != nullptr) extent.count = to_integer(end) - to_integer(extent.data);
        return AccessError::none;
    }
    if (__is_same(AddressSpace, LocalAddressSpace) && stride == 1 && view_end == nullptr) {
        extent.count = __builtin_strlen(reinterpret_cast<const char *>(extent.data));
        return AccessError::none;
    }
    for (extent.count = 0; extent.count < limit; extent.count++) {
        const Byte *element = extent.data + (extent.count * stride);
        if (!space.is_readable(element, stride)) return AccessError::unreadable;
        if (is_zero(element, stride)) break;
    }
    return AccessError::none;
}

// The nodes up to null, `sentinel` or the first one that repeats, which Brent's method finds.
template <class AddressSpace>
size_t count_nodes(const Byte *first, const Byte *sentinel, size_t next_offset, AddressSpace &space) {
    const auto get_next = [&](const Byte *node) { return space.load_pointer(add_offset(node, next_offset)); };
    size_t count = 0;
    size_t cycle_length = 0;
    const Byte *checkpoint = nullptr;
    for (const Byte *node = first; node != checkpoint; node = get_next(node)) {
        if (node == nullptr || node == sentinel) return count;
        count++;
        cycle_length++;
        if ((count & (count - 1)) != 0) continue;
        checkpoint = node;
        cycle_length = 1;
    }
    const Byte *leader = first;
    for (size_t step = 0; step < cycle_length; step++) leader = get_next(leader);
    for (count = cycle_length; first != leader; first = get_next(first)) {
        leader = get_next(leader);
        count++;
    }
    return count;
}

// state[1] is the index of the first element in its block, and state[2] the length of a block.
template <class AddressSpace>
AccessError open_deque(const TypePlan &plan, const Byte *object, ElementCursor &cursor, AddressSpace &space) {
    uintptr_t *state = cursor.iterator.state;
    const ContainerLayout &layout = plan.layout;
    if (plan.storage == Storage::libstdcxx_deque) {
        // Each iterator is {current, first, last, block}.
        const Byte *start = object + layout.data_offset;
        const Byte *finish = object + layout.size_offset;
        state[0] = load_word(start, 3);
        state[1] = (load_word(start, 0) - load_word(start, 1)) / plan.stride;
        state[2] = (load_word(start, 2) - load_word(start, 1)) / plan.stride;
        cursor.count = ((load_word(finish, 3) - state[0]) / word_size * state[2]) +
                       ((load_word(finish, 0) - load_word(finish, 1)) / plan.stride) - state[1];
        return state[2] != 0 || cursor.count == 0 ? AccessError::none : AccessError::unreadable;
    }
    // The block length is a constant that the data lacks. Blocks that would overlap show that it is not the usual one.
    state[1] = load<size_t>(object + layout.key_offset);
    state[2] = layout.capacity;
    cursor.count = load<size_t>(object + layout.size_offset);
    const size_t block_count = (load<size_t>(object + layout.element_offset) - state[0]) / word_size;
    if (cursor.count == 0) return AccessError::none;
    if ((state[1] + cursor.count - 1) / state[2] >= block_count ||
        block_count > ((state[1] + cursor.count) / state[2]) + 3)
        return AccessError::unknown_layout;
    for (size_t index = 1; index < block_count; index++) {
        const uintptr_t left = to_integer(space.load_pointer(to_address(state[0] + ((index - 1) * word_size))));
        const uintptr_t right = to_integer(space.load_pointer(to_address(state[0] + (index * word_size))));
        if (max(left, right) - min(left, right) < state[2] * plan.stride) return AccessError::unknown_layout;
    }
    return AccessError::none;
}

template <class AddressSpace>
Byte *find_tree_successor(const ContainerLayout &layout, Byte *node, AddressSpace &space) {
    constexpr unsigned max_height = 128; // only a corrupt tree is higher
    const auto get_link = [&](const Byte *from, size_t offset) { return space.load_pointer(add_offset(from, offset)); };
    Byte *child = get_link(node, layout.next_offset);
    const bool is_descending = child != nullptr;
    for (unsigned height = 0; height < max_height; height++) {
        if (is_descending) {
            node = child;
            child = get_link(node, layout.left_offset);
            if (child == nullptr) return node;
        } else {
            child = node;
            node = get_link(node, layout.parent_offset);
            if (get_link(node, layout.left_offset) == child) return node;
        }
    }
    return nullptr;
}

} // namespace cursor_detail

template <class AddressSpace>
AccessError open_cursor(const TypePlan &plan, const Byte *object, ElementCursor &cursor, AddressSpace &space,
                        const void *view_end) {
    using namespace cursor_detail;
    const ContainerLayout &layout = plan.layout;
    const Storage storage = plan.storage;
    const bool has_pointer =
        storage != Storage::in_place && storage != Storage::ops_data && storage != Storage::ops_iterator;
    Extent extent{has_pointer ? load<Byte *>(object + layout.data_offset) : add_offset(object, layout.data_offset), 0};
    AccessError error = AccessError::none;
    cursor.index = 0;
    cursor.iterator.state[0] = to_integer(extent.data);
    if (has_standard_extent(plan)) {
        extent = get_standard_extent(plan, object);
    } else if (storage <= Storage::fixed_span) {
        if (extent.data != nullptr) error = measure_array(plan, object, extent, space, view_end);
    } else if (storage == Storage::ops_data || storage == Storage::ops_iterator) {
        extent = {storage == Storage::ops_data ? static_cast<Byte *>(plan.type_ops->data(object)) : nullptr,
                  plan.type_ops->size(object)};
    } else if (storage == Storage::copy_on_write_string) {
        // That ABI is frozen: the length, the capacity and a reference count come before the characters.
        extent.count = to_integer(space.load_pointer(add_offset(extent.data, 0 - (3 * word_size))));
    } else if (storage == Storage::libstdcxx_bits) {
        extent.count = ((load<size_t>(object + layout.size_offset) - to_integer(extent.data)) * 8) +
                       load<unsigned>(object + layout.key_offset);
    } else if (storage == Storage::libstdcxx_deque || storage == Storage::libcxx_deque) {
        return open_deque(plan, object, cursor, space);
    } else if (layout.size_offset == unknown_offset || storage == Storage::intrusive_list) {
        const Byte *sentinel =
            storage == Storage::intrusive_list ? object : object + layout.data_offset - layout.next_offset;
        extent.count = count_nodes(extent.data, sentinel, layout.next_offset, space);
    } else {
        extent.count = load<size_t>(object + layout.size_offset);
    }
    // A node's type is in the data only if the module's code creates such nodes.
    if (layout.element_offset == unknown_offset && storage != Storage::intrusive_list && extent.count != 0)
        error = AccessError::incomplete_type;
    cursor.count = error == AccessError::none ? extent.count : 0;
    cursor.iterator.state[0] = to_integer(extent.data);
    return error;
}

template <class AddressSpace>
void advance_noncontiguous(const TypePlan &plan, const Byte *object, ElementCursor &cursor, AddressSpace &space) {
    using namespace cursor_detail;
    const ContainerLayout &layout = plan.layout;
    uintptr_t *state = cursor.iterator.state;
    if (plan.storage >= Storage::linked_list) {
        Byte *node = to_address(state[0]);
        if (cursor.index != 0)
            node = plan.storage == Storage::tree ? find_tree_successor(layout, node, space)
                                                 : space.load_pointer(add_offset(node, layout.next_offset));
        state[0] = to_integer(node);
        cursor.iterator.key = add_offset(node, layout.key_offset);
        cursor.iterator.element = add_offset(node, layout.element_offset);
    } else if (plan.storage == Storage::ops_iterator) {
        plan.type_ops->iterate(object, cursor.index, &cursor.iterator);
    } else if (plan.storage >= Storage::libstdcxx_deque) {
        const size_t position = state[1] + cursor.index;
        const Byte *block = space.load_pointer(to_address(state[0] + (position / state[2] * word_size)));
        cursor.iterator.element = add_offset(block, position % state[2] * plan.stride);
    } else {
        // A bit has no address, so it is read as one of these.
        static constexpr bool values[] = {false, true};
        const Byte *byte =
            to_address(state[0] + ((host_is_big_endian ? cursor.index ^ (word_bits - 1) ^ 7 : cursor.index) / 8));
        cursor.iterator.key = add_offset(byte, 0);
        cursor.iterator.element =
            space.is_readable(byte, 1) ? add_offset(values, *byte >> (cursor.index % 8) & 1U) : nullptr;
    }
}

} // namespace alvis::runtime
