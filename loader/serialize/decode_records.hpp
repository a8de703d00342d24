// The part of the decoder for records and tuples.
#pragma once

#include "loader/serialize/decoder.hpp"
#include "loader/serialize/suggestion.hpp"

namespace alvis::runtime {

// `table` is null if memory ran out.
template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::decode_record(const char *in, const TypePlan &plan,
                                                             const KeyTable *table, Byte *object, unsigned flags,
                                                             Nesting nesting, bool accepts_type_key) {
    if (!reader_.is_object(in)) return reader_.report_unexpected(in, "an object", flags);
    if (table == nullptr) return check(builder_.require_memory(false), in, in);
    Frame frame;
    begin_frame(frame, Stage::members, plan, object, flags, nesting.enter());
    frame.separator = Reader::first_member;
    frame.record.table = table;
    frame.record.next_entry = table->entries.begin();
    frame.record.seen_keys = 0;
    frame.record.accepts_type_key = accepts_type_key;
    frame.is_checked = !table->is_plain || (flags & (target::is_const | target::lacks_defaults)) != 0 ||
                       options_.requires_all || options_.empties_absent_optionals;
    if (frame.is_checked) {
        frame.record.start = in;
        if (!begin_checked_record(frame)) return reader_.fail(in);
    }
    return decode_members(in, frame);
}

template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::resume_members(const char *in, Frame &frame) {
    return decode_members(in, frame);
}

template <class Reader>
[[gnu::always_inline]] inline const char *Decoder<Reader>::decode_members(const char *in, Frame &frame) {
    const KeyEntry *const first_entry = frame.record.table->entries.begin();
    const KeyEntry *next_entry = frame.record.next_entry;
    Separator separator = frame.separator;
    for (;; separator = Reader::next_item) {
        // Keys mostly come in the order of the members. The table ends with an entry that matches nothing.
        const KeyEntry *entry = next_entry;
        const char *value = reader_.try_read_member(in, separator, *entry);
        if (value == nullptr) {
            if (!reader_.find_member(in, separator)) break;
            value = reader_.try_read_key(in, *entry);
            if (value == nullptr) {
                const KeyEntry *found = nullptr;
                in = value = find_entry(in, frame, found);
                if (value == nullptr) break;
                if (found == nullptr) continue;
                entry = found;
            }
        }
        next_entry = entry + 1;
        const uint64_t bit = uint64_t{1} << (static_cast<size_t>(entry - first_entry) % 64);
        Byte *address = frame.object + entry->offset;
        in = value;
        if (frame.is_checked || (frame.record.seen_keys & bit) != 0) [[unlikely]] {
            if (!begin_checked_member(value, frame, *entry)) in = reader_.fail(value);
        } else {
            frame.record.seen_keys |= bit;
        }
        if (in != nullptr && (frame.flags & target::is_const) == 0)
            in = try_decode_leaf(value, entry->fill_kind, *entry->plan, address, frame.flags);
        if (in == value) {
            const unsigned flags =
                frame.flags | ((entry->field->flags & ALVIS_VALUE_REDACTED) != 0 ? target::is_redacted : 0);
            in = decode_value(value, *entry->plan, address, flags, frame.nesting);
        }
        if (in != nullptr) continue;
        frame.key = entry->key.begin;
        frame.record.next_entry = next_entry;
        frame.separator = Reader::next_item;
        return add_frame(frame);
    }
    return in != nullptr && frame.is_checked ? end_checked_record(in, frame) : in;
}

// With `entry` null, it has skipped the value too.
template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::find_entry(const char *in, Frame &frame, const KeyEntry *&entry) {
    Text key;
    const char *value = reader_.read_key(in, key, frame.flags);
    if (value == nullptr) return nullptr;
    entry = frame.record.table->find_entry(key);
    if (entry != nullptr) return value;
    const bool is_type_key = key.size() == type_key.size() && key.equals(type_key.begin);
    if (options_.ignores_unknown || (is_type_key && frame.record.accepts_type_key)) {
        frame.record.accepts_type_key &= !is_type_key;
        return reader_.skip_value(value, options_.depth_limit.get_chain_limit(), frame.flags);
    }
    if ((frame.flags & target::is_redacted) != 0)
        return check(builder_.report_error(ALVIS_NOT_FOUND, {"unknown key"}), in, in);
    builder_.report_error(ALVIS_NOT_FOUND, {"unknown key \"", abbreviate(key), "\" in '", frame.plan->key.type, "'"});
    Suggestion suggestion(key);
    for (const KeyEntry &each : frame.record.table->entries) suggestion.add_candidate(each.key);
    suggestion.append_hint(builder_.get_error());
    return reader_.fail(in);
}

template <class Reader>
[[gnu::noinline]] bool Decoder<Reader>::begin_checked_record(Frame &frame) {
    const TypePlan &plan = *frame.plan;
    const KeyTable &table = *frame.record.table;
    if (table.duplicate_key.begin != nullptr)
        return builder_.report_error(ALVIS_AMBIGUOUS, {"two members of '", plan.type, "' have the key \"",
                                                       table.duplicate_key, "\"; add ALVIS_RENAME"});
    for (const KeyEntry &entry : table.entries)
        if (entry.field->error != AccessError::none)
            return builder_.report_access_error(entry.field->error, *entry.plan);
    frame.record.first_dependent = builder_.get_dependent_count();
    frame.record.first_overlap = overlaps_.size();
    // A record that depends on the struct around it was registered with that struct.
    const bool is_scope = plan.opcode == Opcode::record && plan.member_context == nullptr &&
                          (plan.has_dependents || plan.has(property::has_flexible_array));
    return builder_.require_memory(seen_words_.resize(seen_words_.size() + (table.entries.size / 64))) &&
           (!is_scope || builder_.begin_dependents({&plan, frame.object}, frame.flags));
}

template <class Reader>
uint64_t &Decoder<Reader>::get_seen_word(Frame &frame, size_t index) {
    return index < 64 ? frame.record.seen_keys : *(seen_words_.end() - (index / 64));
}

template <class Reader>
[[gnu::noinline]] bool Decoder<Reader>::begin_checked_member(const char *in, Frame &frame, const KeyEntry &entry) {
    const auto index = static_cast<size_t>(&entry - frame.record.table->entries.begin());
    uint64_t &word = get_seen_word(frame, index);
    if ((word >> (index % 64) & 1) != 0) return builder_.report_error(ALVIS_AMBIGUOUS, {"the key is given twice"});
    word |= uint64_t{1} << (index % 64);
    const bool may_overlap = (entry.field->flags & ALVIS_VALUE_UNCERTAIN) != 0 && (frame.flags & target::is_const) == 0;
    return builder_.activate_case(entry.field->union_case, frame.object) &&
           (!may_overlap || builder_.require_memory(overlaps_.push_back({&entry, in})));
}

template <class Reader>
bool Decoder<Reader>::check_absent_members(Frame &frame) {
    const Span<KeyEntry> entries = frame.record.table->entries;
    for (size_t index = 0; index < entries.size; index++) {
        const KeyEntry &entry = entries[index];
        if ((get_seen_word(frame, index) >> (index % 64) & 1) != 0 || !is_field_active(*entry.field, frame.object))
            continue;
        frame.key = entry.key.begin;
        const bool is_optional = entry.plan->opcode == Opcode::optional;
        const bool may_be_absent = is_optional || (entry.field->flags & ALVIS_VALUE_UNCERTAIN) != 0;
        if (entry.is_required || (options_.requires_all && !may_be_absent))
            return builder_.report_error(ALVIS_NOT_FOUND, {"the key is required"});
        // An empty optional was written by leaving it out, so here too it is empty, whatever its initialiser.
        const bool is_emptied = is_optional && options_.empties_absent_optionals;
        if ((frame.flags & target::lacks_defaults) != 0 && !is_emptied &&
            (entry.field->flags & ALVIS_VALUE_UNCERTAIN) == 0)
            return builder_.report_error(
                ALVIS_NOT_FOUND, {"the key is absent, and its default value is unknown; add ALVIS_REGISTER_TYPE(",
                                  frame.plan->key.type, ")"});
        size_t alternative = 0;
        Byte *address = frame.object + entry.offset;
        if (is_emptied && get_alternative(*entry.plan, address, alternative).plan != nullptr &&
            !builder_.discard_value(*entry.plan, address, add_const(frame.flags, *entry.plan), false))
            return false;
    }
    // Nor is that of a member that has no key.
    frame.key = nullptr;
    if ((frame.flags & target::lacks_defaults) == 0 || frame.plan->opcode != Opcode::record) return true;
    for (const FieldPlan &field : frame.plan->fields)
        if (((field.flags & ALVIS_VALUE_SKIPPED) != 0 || field.plan->opcode == Opcode::address) &&
            frame.plan->key.runtime != nullptr)
            return builder_.report_error(ALVIS_UNSAFE,
                                         {"the default value of '", field.name,
                                          "' is unknown; add ALVIS_REGISTER_TYPE(", frame.plan->key.type, ")"});
    return true;
}

// Each member that was given is read again, and must still have its value.
template <class Reader>
bool Decoder<Reader>::check_overlaps(Frame &frame) {
    const size_t frame_count = frames_.size();
    for (size_t index = frame.record.first_overlap; index + 1 < overlaps_.size(); index++) {
        const Overlap overlap = overlaps_[index];
        const unsigned flags = (frame.flags & ~target::lacks_defaults) | target::is_const | target::is_redacted;
        if (decode_value(overlap.position, *overlap.entry->plan, frame.object + overlap.entry->offset, flags,
                         frame.nesting) != nullptr ||
            resume_frames(frame_count) != nullptr)
            continue;
        frames_.set_size(frame_count);
        frame.key = overlap.entry->key.begin;
        reader_.move_error(overlap.position);
        return builder_.get_status() == ALVIS_READ_ONLY &&
               builder_.report_error(ALVIS_AMBIGUOUS,
                                     {"another member of its union is given a different value; leave one out"});
    }
    overlaps_.set_size(frame.record.first_overlap);
    return true;
}

template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::end_checked_record(const char *in, Frame &frame) {
    const FieldPlan *failed_field = nullptr;
    frame.key = nullptr;
    const bool is_consistent =
        frame.plan->member_context != nullptr || builder_.end_dependents(frame.record.first_dependent, failed_field);
    if (is_consistent && check_absent_members(frame) && check_overlaps(frame)) {
        seen_words_.set_size(seen_words_.size() - (frame.record.table->entries.size / 64));
        return in;
    }
    if (!is_consistent && failed_field != nullptr) frame.key = failed_field->name;
    reader_.fail(frame.record.start);
    return add_frame(frame);
}

template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::decode_tuple(const char *in, Frame &frame) {
    const TypePlan &plan = *frame.plan;
    size_t &count = frame.sequence.count;
    while (reader_.find_element(in, count == 0 ? Reader::first_element : Reader::next_item)) {
        if (count == plan.fields.size)
            return check(builder_.report_error(ALVIS_OUT_OF_RANGE, {"array has more than ", count, " elements, which '",
                                                                    plan.type, "' holds"}),
                         in, in);
        const FieldPlan &field = plan.fields[count++];
        frame.position = in;
        in = decode_value(in, *field.plan, frame.object + field.offset, frame.flags, frame.nesting);
        if (in == nullptr) return add_frame(frame);
    }
    if (in == nullptr || count == plan.fields.size) return in;
    return check(builder_.report_error(ALVIS_OUT_OF_RANGE, {"array has ", count, " elements, but '", plan.type,
                                                            "' needs ", plan.fields.size}),
                 in - 1, in);
}

} // namespace alvis::runtime
