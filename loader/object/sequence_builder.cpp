// The part of the object builder that fills arrays, strings and containers.
#include "loader/object/object_builder.hpp"

namespace alvis::runtime {

using namespace property;
using Mode = SequenceState::Mode;

namespace {

bool is_empty_container(const TypePlan &plan, const Byte *object) {
    ElementCursor cursor;
    return open_cursor(plan, object, cursor) == AccessError::none && cursor.count == 0;
}

bool is_zero(const Byte *bytes, size_t size) {
    while (size != 0 && bytes[size - 1] == 0) size--;
    return size == 0;
}

size_t get_element_alignment(const TypePlan &plan) {
    return plan.opcode == Opcode::text ? plan.stride : get_alignment(*plan.element_plan);
}

} // namespace

bool ObjectBuilder::report_overflow(const TypePlan &plan, size_t count, size_t capacity) {
    if (plan.storage == Storage::ops_data)
        return report_error(ALVIS_OUT_OF_RANGE,
                            {"array has at least ", count, " elements, but '", plan.type, "' holds ", capacity,
                             "; if it can be resized, specialise alvis::container_traits"});
    return report_error(ALVIS_OUT_OF_RANGE,
                        {"array has at least ", count, " elements, but '", plan.key.type, "' holds ", capacity});
}

Byte *ObjectBuilder::report_append_error(const TypePlan &plan) {
    report_error(ALVIS_NO_MEMORY, {"cannot add an element to '", plan.type, "': it is full, or a constructor failed"});
    return nullptr;
}

bool ObjectBuilder::begin_in_place(const TypePlan &plan, Byte *object, unsigned flags, SequenceState &state) {
    state = {.data = object + plan.layout.data_offset,
             .capacity = plan.layout.capacity,
             .mode = Mode::in_place,
             .element_flags = static_cast<uint8_t>(flags)};
    if (plan.storage == Storage::ops_data) {
        state.data = static_cast<Byte *>(plan.type_ops->data(object));
        state.capacity = plan.type_ops->size(object);
    }
    state.kept_count = state.capacity;
    if (plan.length == Length::terminated && !plan.is_flexible_array() && plan.opcode == Opcode::sequence) {
        Extent old_elements;
        get_extent(plan, object, old_elements);
        state.kept_count = old_elements.count;
    }
    if (plan.length != Length::counted && !plan.is_flexible_array()) return true;
    const Dependent *dependent = find_dependent(plan, object);
    if (dependent == nullptr)
        return report_error(ALVIS_UNSAFE, {"the array's length depends on a member that is not being read"});
    state.kept_count = dependent->old_value;
    if (plan.is_flexible_array()) state.capacity = dependent->capacity;
    return true;
}

bool ObjectBuilder::begin_container(const TypePlan &plan, Byte *object, unsigned flags, size_t count,
                                    SequenceState &state) {
    const alvis_type_ops &ops = *plan.type_ops;
    const bool has_ops =
        ops.append != nullptr || ops.resize != nullptr || (ops.append_range != nullptr && count != unknown_count);
    const bool is_empty = is_empty_container(plan, object);
    state = {.mode = has_ops ? Mode::type_ops : Mode::layout};
    state.element_flags = static_cast<uint8_t>(get_new_flags(*plan.element_plan, flags, has_ops));
    if (count == 0 && is_empty) return true;
    if (count != 0 && !has_ops && !can_append_from_layout(plan))
        return plan.is_plain_vector && plan.key.runtime != nullptr
                   ? report_missing_ops(*plan.element_plan, lacks_constructor | lacks_move | lacks_destructor)
                   : report_missing_ops(plan);
    if (!discard_value(plan, object, flags, is_empty)) return false;
    if (count == 0 || !needs_count(plan)) return true;
    if (!charge_memory(count, plan.stride) || !require_memory(ops.resize(object, count) == 0)) return false;
    state = {static_cast<Byte *>(ops.data(object)), 0, count, count, 0, Mode::in_place, state.element_flags};
    return true;
}

bool ObjectBuilder::begin_elements(const TypePlan &plan, Byte *object, unsigned flags, size_t count,
                                   SequenceState &state) {
    const bool has_fixed_size = plan.storage == Storage::ops_data && plan.type_ops->clear == nullptr;
    if (plan.storage == Storage::in_place || has_fixed_size) {
        const bool is_const = has_fixed_size && plan.element_plan->is_const;
        return begin_in_place(plan, object, is_const ? flags | target::is_const : flags, state);
    }
    if (plan.storage == Storage::intrusive_list) {
        state = {.mode = Mode::layout};
        return (count == 0 && is_empty_container(plan, object)) ||
               report_error(ALVIS_UNSAFE, {"filling an intrusive list is not supported"});
    }
    if (!plan.is_raw_pointer()) {
        if (!begin_container(plan, object, flags, count, state)) return false;
        // append_range reserves capacity for its first call by itself.
        const bool is_one_range = count <= 64 && plan.type_ops->append_range != nullptr;
        return count == unknown_count || count == 0 || is_one_range || reserve_elements(plan, object, count, state);
    }
    if (!check_replaceable(plan, object, flags)) return false;
    const TypePlan *element = plan.opcode == Opcode::text ? nullptr : plan.element_plan;
    if (element != nullptr && element->has(is_nontrivial | lacks_constructor))
        return report_error(ALVIS_UNSAFE,
                            {"allocating an array of '", element->type, "' for a raw pointer is not supported"});
    state = {.allocation_index = SIZE_MAX, .mode = Mode::allocated};
    if (element != nullptr)
        state.element_flags = static_cast<uint8_t>(get_new_flags(*element, flags, plan.key.runtime == nullptr));
    return reserve_elements(plan, object, count != unknown_count ? count : 1, state);
}

bool ObjectBuilder::reserve_elements(const TypePlan &plan, Byte *object, size_t count, SequenceState &state) {
    if (state.mode == Mode::in_place) return true;
    // The limit is checked now, and charged as the elements come.
    if (!charge_memory(count - state.count, plan.stride)) return false;
    memory_left_ += (count - state.count) * plan.stride;
    if (state.mode == Mode::layout) return require_memory(reserve_from_layout(plan, object, count));
    if (state.mode == Mode::type_ops)
        return plan.type_ops->reserve == nullptr || plan.type_ops->reserve(object, count) == 0 ||
               report_append_error(plan) != nullptr;
    const size_t size = (count + (plan.length == Length::terminated ? 1 : 0)) * plan.stride;
    const size_t alignment = get_element_alignment(plan);
    state.data = state.allocation_index == SIZE_MAX
                     ? log_.allocate_memory(size, alignment, &state.allocation_index)
                     : log_.replace_allocation(state.allocation_index, size, alignment, state.count * plan.stride);
    state.capacity = count;
    return require_memory(state.data != nullptr);
}

bool ObjectBuilder::append_numbers(const TypePlan &plan, Byte *object, Extent numbers, SequenceState &state) {
    const size_t first_index = state.count;
    state.count += numbers.count;
    if (numbers.count == 0) return true;
    if (state.mode != Mode::in_place && !charge_memory(numbers.count, plan.stride)) return false;
    if (state.mode == Mode::layout)
        return require_memory(append_from_layout(plan, object, numbers.count, numbers.data) != nullptr);
    if (state.mode != Mode::type_ops) {
        if (state.count > state.capacity) return report_overflow(plan, state.count, state.capacity);
        const unsigned flags = state.mode == Mode::in_place ? state.element_flags : target::is_new;
        return store_bytes(state.data + (first_index * plan.stride), numbers.data, numbers.count * plan.stride, flags);
    }
    if (plan.type_ops->append_range != nullptr)
        return plan.type_ops->append_range(object, numbers.data, numbers.count) == 0 ||
               report_append_error(plan) != nullptr;
    for (size_t index = 0; index < numbers.count; index++) {
        void *element = plan.type_ops->append(object);
        if (element == nullptr) return report_append_error(plan) != nullptr;
        __builtin_memcpy(element, numbers.data + (index * plan.stride), plan.stride);
    }
    return true;
}

Byte *ObjectBuilder::append_without_ops(const TypePlan &plan, Byte *object, SequenceState &state, unsigned &flags) {
    flags = state.element_flags;
    if (state.mode == Mode::allocated && state.count == state.capacity &&
        !reserve_elements(plan, object, 2 * state.count, state))
        return nullptr;
    if (state.mode == Mode::in_place
            ? state.count == state.capacity && !report_overflow(plan, state.count + 1, state.capacity)
            : !charge_memory(1, plan.stride))
        return nullptr;
    Byte *element = add_offset(state.data, state.count++ * plan.stride);
    if (state.mode == Mode::layout) element = append_from_layout(plan, object, 1, nullptr);
    if (state.mode == Mode::allocated && !construct_object(*plan.element_plan, element)) element = nullptr;
    // What lies past the old count is no value, and its pointers mean nothing.
    const bool is_stale = state.mode == Mode::in_place && state.count > state.kept_count &&
                          plan.element_plan->has(has_raw_pointers) && !plan.element_plan->has(is_nontrivial);
    if (is_stale && !store_bytes(element, nullptr, plan.stride, flags)) return nullptr;
    return require_memory(element != nullptr) ? element : nullptr;
}

bool ObjectBuilder::end_elements(const TypePlan &plan, Byte *object, unsigned flags, SequenceState &state) {
    if (state.mode == Mode::type_ops && plan.type_ops->finish != nullptr) plan.type_ops->finish(object);
    if (state.mode >= Mode::type_ops) return true;
    if (Dependent *dependent = plan.length == Length::counted ? find_dependent(plan, object) : nullptr) {
        dependent->is_given = true;
        dependent->new_value = state.count;
    }
    if (plan.length == Length::terminated && plan.opcode == Opcode::sequence) {
        for (size_t index = 0; index < max(state.count, state.kept_count); index++) {
            Byte *element = state.data + (index * plan.stride);
            if (index < state.count && is_zero(element, plan.stride))
                return report_error(ALVIS_OUT_OF_RANGE, {"element ", index, " is null, which would end the array"});
            if (index >= state.count && owns_memory({plan.element_plan, element}))
                return report_error(ALVIS_UNSAFE,
                                    {"its last elements own memory; call alvis_clear first, or set release_replaced"});
        }
    }
    // Text in an array is followed by zeros, so that no stale bytes remain.
    size_t zero_count =
        plan.length == Length::terminated && (state.mode == Mode::allocated || state.count < state.capacity) ? 1 : 0;
    if (state.mode == Mode::in_place && plan.opcode == Opcode::text && !plan.is_flexible_array())
        zero_count = state.capacity - state.count;
    if (!store_bytes(state.data + (state.count * plan.stride), nullptr, zero_count * plan.stride,
                     state.mode == Mode::allocated ? target::is_new : flags))
        return false;
    return state.mode == Mode::in_place ||
           store_bytes(object, static_cast<const void *>(&state.data), sizeof state.data, flags);
}

bool ObjectBuilder::assign_units(const TypePlan &plan, Byte *object, unsigned flags, Extent units,
                                 bool needs_terminator) {
    const bool is_terminated = plan.length == Length::terminated;
    const bool is_null = plan.is_raw_pointer() && load<Byte *>(object) == nullptr;
    Extent old_units{};
    // What cannot be changed can still be given the text that it has, so that a round trip works.
    const bool has_text = !is_null && (plan.length != Length::counted || !plan.is_raw_pointer()) &&
                          !(plan.storage == Storage::in_place && (flags & target::is_const) == 0) &&
                          plan.is_contiguous() && get_extent(plan, object, old_units) == AccessError::none;
    if (has_text && old_units.count == units.count &&
        are_bytes_equal(old_units.data, units.data, units.count * plan.stride))
        return true;
    if (plan.type_ops->assign_text != nullptr)
        return discard_value(plan, object, flags, old_units.count == 0) &&
               (plan.type_ops->assign_text(object, units.data, units.count) == 0 ||
                report_append_error(plan) != nullptr);
    if (plan.opcode == Opcode::text && plan.storage != Storage::in_place && !plan.is_raw_pointer())
        return report_missing_ops(plan);
    for (size_t index = 0; is_terminated && index < units.count; index++)
        if (plan.stride == 1 ? units.data[index] == 0 : is_zero(units.data + (index * plan.stride), plan.stride))
            return report_error(ALVIS_OUT_OF_RANGE, {"a C string cannot hold a NUL"});
    SequenceState state;
    if (!begin_elements(plan, object, flags, units.count, state)) return false;
    const size_t terminator_count = is_terminated && (needs_terminator || plan.is_flexible_array()) ? 1 : 0;
    if (state.mode == Mode::in_place && units.count + terminator_count > state.capacity)
        return report_error(ALVIS_OUT_OF_RANGE, {"the text is too long: '", plan.key.type, "' holds ",
                                                 state.capacity - min(terminator_count, state.capacity),
                                                 terminator_count != 0 ? " characters and a NUL" : " characters"});
    return append_numbers(plan, object, units, state) && end_elements(plan, object, flags, state);
}

bool ObjectBuilder::begin_entries(const TypePlan &plan, Byte *object, unsigned flags) {
    const TypePlan &key = plan.opcode == Opcode::map ? *plan.key_plan : *plan.element_plan;
    if (plan.type_ops->insert == nullptr) return report_missing_ops(plan);
    if (key.has(lacks_constructor | lacks_destructor)) return report_missing_ops(key, lacks_constructor);
    return discard_value(plan, object, flags, is_empty_container(plan, object));
}

Byte *ObjectBuilder::insert_temporary(const TypePlan &plan, Byte *object) {
    if (!charge_memory(1, plan.stride + temporaries_.back().plan->size)) return nullptr;
    int is_duplicate = 0;
    auto *value = static_cast<Byte *>(plan.type_ops->insert(object, temporaries_.back().object, &is_duplicate));
    pop_temporary();
    if (value == nullptr)
        is_duplicate != 0 ? report_error(ALVIS_AMBIGUOUS, {"the key is given twice"})
                          : report_append_error(plan) != nullptr;
    return value;
}

} // namespace alvis::runtime
