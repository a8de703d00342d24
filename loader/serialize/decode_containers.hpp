// The part of the decoder for text, arrays, sets and maps.
#pragma once

#include "loader/serialize/decoder.hpp"

namespace alvis::runtime {

template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::decode_container(const char *in, const TypePlan &plan, Byte *object,
                                                                unsigned flags, Nesting nesting) {
    const char *const start = in;
    if (plan.is_raw_pointer()) [[unlikely]] {
        if (const char *end = reader_.try_read_null(in))
            return check(builder_.set_null(plan, object, flags), start, end);
        nesting = nesting.follow_raw_pointer();
    }
    if (plan.opcode == Opcode::text || reader_.reads_as_bytes(in, plan)) {
        Extent units;
        in = reader_.read_units(in, plan, units, flags);
        return in != nullptr
                   ? check(builder_.assign_units(plan, object, flags, units, reader_.is_string(start)), start, in)
                   : nullptr;
    }
    const bool is_object = plan.opcode == Opcode::map && reader_.is_object(in) && has_scalar_keys(plan);
    if (!is_object && !reader_.is_array(in))
        return reader_.report_unexpected(
            in, plan.opcode == Opcode::map && has_scalar_keys(plan) ? "an object" : "an array", flags);
    if (!can_descend(nesting)) return suspend_value(in, plan, object, flags, nesting);
    if (!plan.is_keyed() && is_number(plan.element_plan->opcode) &&
        (plan.storage != Storage::in_place || plan.element_plan->number.is_native))
        return decode_numbers(in, plan, object, flags);

    Frame frame;
    begin_frame(frame, plan.is_keyed() ? Stage::entries : Stage::elements, plan, object, flags, nesting.enter());
    frame.is_object = is_object;
    const bool has_item =
        is_object ? reader_.find_member(in, Reader::first_member) : reader_.find_element(in, Reader::first_element);
    if (plan.is_keyed()) {
        frame.sequence.count = 0;
        if (has_item)
            return builder_.begin_entries(plan, object, flags) ? decode_entries(in, frame) : reader_.fail(start);
        ElementCursor cursor;
        const bool is_empty = open_cursor(plan, object, cursor) == AccessError::none && cursor.count == 0;
        return check(is_empty || builder_.discard_value(plan, object, flags, false), start, in);
    }
    size_t count = has_item ? unknown_count : 0;
    if (has_item && ObjectBuilder::needs_count(plan) && !reader_.count_elements(in, count)) return nullptr;
    if (!builder_.begin_elements(plan, object, flags, count, frame.sequence)) return reader_.fail(start);
    return decode_elements(in, frame, has_item);
}

// Numbers are collected in a buffer, so that the container gets them in bulk and knows their count beforehand.
template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::decode_numbers(const char *in, const TypePlan &plan, Byte *object,
                                                              unsigned flags) {
    const char *const start = in;
    const TypePlan &element = *plan.element_plan;
    const LeafKind kind = get_leaf_kind(element);
    alignas(16) Byte buffer[512];
    Frame frame;
    SequenceState &state = frame.sequence;
    bool has_element = reader_.find_element(in, Reader::first_element);
    for (size_t done_count = 0;;) {
        size_t count = 0;
        for (Byte *number = buffer; has_element && number + plan.stride <= buffer + sizeof buffer;
             number += plan.stride) {
            const char *end = kind != LeafKind::other ? reader_.try_read_number(in, kind, element, number) : nullptr;
            if (end == nullptr) {
                __builtin_memset(number, 0, plan.stride);
                end = reader_.read_scalar(in, element, number, flags);
            }
            if (end == nullptr) {
                begin_frame(frame, Stage::elements, plan, object, flags, {});
                frame.position = in;
                state.count = done_count + count + 1;
                return add_frame(frame);
            }
            count++;
            in = end;
            has_element = reader_.find_element(in, Reader::next_item);
        }
        if (in == nullptr) return nullptr;
        if (size_t rest_count = 0; done_count == 0) {
            if (has_element && !reader_.count_elements(in, rest_count)) return nullptr;
            if (!builder_.begin_elements(plan, object, flags, count + rest_count, state)) return reader_.fail(start);
        }
        if (!builder_.append_numbers(plan, object, {buffer, count}, state)) return reader_.fail(start);
        if (!has_element) return check(builder_.end_elements(plan, object, flags, state), start, in);
        done_count += count;
    }
}

template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::resume_elements(const char *in, Frame &frame) {
    const bool has_element = reader_.find_element(in, Reader::next_item);
    return decode_elements(in, frame, has_element);
}

template <class Reader>
[[gnu::always_inline]] inline const char *Decoder<Reader>::decode_elements(const char *in, Frame &frame,
                                                                           bool has_element) {
    const TypePlan &plan = *frame.plan;
    const TypePlan &element = *plan.element_plan;
    SequenceState &state = frame.sequence;
    const bool is_record = is_plain_record(element) && can_descend(frame.nesting);
    const KeyTable *table = is_record && has_element ? get_key_table(element, options_.key_style) : nullptr;
    const LeafKind kind = get_fill_kind(element, state.element_flags);
    for (; has_element; has_element = reader_.find_element(in, Reader::next_item)) {
        if ((state.count & (state.count - 1)) == 0 && !prepare_growth(in, frame)) return reader_.fail(in);
        unsigned flags = 0;
        Byte *address = builder_.append_element(plan, frame.object, state, flags);
        if (address == nullptr) return reader_.fail(in);
        const char *start = in;
        if (kind != LeafKind::other) in = try_decode_leaf(start, kind, element, address, flags);
        if (in == start)
            in = is_record
                     ? decode_record(start, element, table, address, add_const(flags, element), frame.nesting, false)
                     : decode_value(start, element, address, flags, frame.nesting);
        if (in != nullptr) continue;
        frame.position = start;
        return add_frame(frame);
    }
    return in != nullptr ? check(builder_.end_elements(plan, frame.object, frame.flags, state), in - 1, in) : nullptr;
}

// Called before a container would double. Doubling a large one would hold its elements twice, so the rest are counted.
template <class Reader>
[[gnu::always_inline]] inline bool Decoder<Reader>::prepare_growth(const char *in, Frame &frame) {
    constexpr size_t min_large_size = size_t{1} << 20;
    const TypePlan &plan = *frame.plan;
    SequenceState &state = frame.sequence;
    if (!plan.is_contiguous() || state.mode == SequenceState::Mode::in_place || state.count < state.capacity)
        return true;
    // Most arrays are short, and a container's first steps cost an allocation each.
    if (state.count == 0) return plan.stride > 256 || builder_.reserve_elements(plan, frame.object, 4, state);
    size_t rest_count = 0;
    if (state.count * plan.stride < max(min_large_size, reader_.get_input_size() / 64) || !reader_.can_look_ahead())
        return true;
    if (!reader_.count_elements(in, rest_count) ||
        !builder_.reserve_elements(plan, frame.object, state.count + rest_count, state))
        return false;
    state.capacity = state.count + rest_count;
    return true;
}

template <class Reader>
[[gnu::always_inline]] inline const char *Decoder<Reader>::decode_entry_key(const char *in, Frame &frame) {
    const TypePlan &plan = *frame.plan;
    const TypePlan &key_plan = plan.opcode == Opcode::map ? *plan.key_plan : *plan.element_plan;
    unsigned flags = frame.flags;
    frame.position = in;
    frame.sequence.count++;
    frame.stage = Stage::entry_key;
    Byte *key = builder_.push_temporary(key_plan, flags);
    if (key == nullptr) return reader_.fail(in);
    if (frame.is_object) {
        Text text;
        const char *value = reader_.read_key(in, text, flags);
        return value != nullptr ? check(reader_.convert_key(text, key_plan, key, flags), in, value) : nullptr;
    }
    if (plan.opcode == Opcode::map && !(reader_.is_array(in) && reader_.find_element(in, Reader::first_element)))
        return reader_.report_unexpected(frame.position, "an array of a key and a value", flags);
    return decode_value(in, key_plan, key, flags, frame.nesting);
}

// `in` is at an entry, or where the frame's stage says.
template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::decode_entries(const char *in, Frame &frame) {
    const TypePlan &plan = *frame.plan;
    const bool is_pair = plan.opcode == Opcode::map && !frame.is_object;
    const unsigned value_flags = (frame.flags & target::is_redacted) | target::is_new;
    const LeafKind kind = get_fill_kind(*plan.element_plan, value_flags);
    const auto report_pair = [&] {
        return in != nullptr ? reader_.report_unexpected(frame.position, "an array of a key and a value", frame.flags)
                             : nullptr;
    };
    do {
        if (frame.stage == Stage::entries && (in = decode_entry_key(in, frame)) == nullptr)
            return frame.is_object ? nullptr : add_frame(frame);
        if (frame.stage == Stage::entry_key) {
            if (is_pair && !reader_.find_element(in, Reader::next_item)) return report_pair();
            frame.stage = Stage::entry_value;
            const char *start = in;
            Byte *value = builder_.insert_temporary(plan, frame.object);
            if (value == nullptr) in = reader_.fail(frame.position);
            if (value != nullptr && plan.opcode == Opcode::map) {
                if (kind != LeafKind::other) in = try_decode_leaf(start, kind, *plan.element_plan, value, value_flags);
                if (in == start) in = decode_value(start, *plan.element_plan, value, value_flags, frame.nesting);
            }
            if (in == nullptr) return add_frame(frame);
        }
        if (is_pair && (reader_.find_element(in, Reader::next_item) || in == nullptr)) return report_pair();
        frame.stage = Stage::entries;
    } while (frame.is_object ? reader_.find_member(in, Reader::next_item)
                             : reader_.find_element(in, Reader::next_item));
    return in;
}

} // namespace alvis::runtime
