// The part of the decoder that dispatches on the plan, and that fills scalars, optionals, variants and pointers.
#pragma once

#include "loader/abi/itanium.hpp"
#include "loader/serialize/decoder.hpp"
#include "loader/serialize/suggestion.hpp"
#include "loader/support/number_store.hpp"

namespace alvis::runtime {

template <class Reader>
const char *Decoder<Reader>::decode_value(const char *in, const TypePlan &plan, Byte *object, unsigned flags,
                                          Nesting nesting) {
    flags = add_const(flags, plan);
    switch (plan.opcode) {
    case Opcode::record:
        if (plan.style == Style::error_code) break;
        if (!can_descend(nesting)) return suspend_value(in, plan, object, flags, nesting);
        if (plan.style == Style::plain)
            return decode_record(in, plan, get_key_table(plan, options_.key_style), object,
                                 has_constructor(plan) ? flags & ~target::lacks_defaults : flags, nesting, false);
        return begin_tuple(in, plan, object, flags, nesting);
    case Opcode::text:
    case Opcode::sequence:
    case Opcode::map:
        if (plan.ownership == Ownership::borrowed && plan.opcode != Opcode::text) break;
        return decode_container(in, plan, object, flags, nesting);
    case Opcode::optional: return decode_optional(in, plan, object, flags, nesting);
    case Opcode::pointer:
        if (plan.ownership == Ownership::borrowed) break;
        return decode_pointer(in, plan, object, flags, nesting);
    case Opcode::variant: return decode_variant(in, plan, object, flags, nesting);
    case Opcode::wrapper:
        if (plan.style != Style::plain) break;
        if (plan.has_const_elements) return decode_unfillable(in, plan, object, flags, nesting);
        return decode_value(in, *plan.element_plan, unwrap(plan, object).address, flags, nesting);
    case Opcode::unsupported: return check(builder_.report_access_error(plan.error, plan), in, in);
    default: break;
    }
    return decode_scalar(in, plan, object, flags);
}

template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::begin_tuple(const char *in, const TypePlan &plan, Byte *object,
                                                           unsigned flags, Nesting nesting) {
    if (!reader_.is_array(in)) return reader_.report_unexpected(in, "an array", flags);
    Frame frame;
    begin_frame(frame, Stage::tuple, plan, object, flags, nesting.enter());
    frame.sequence.count = 0;
    return decode_tuple(in, frame);
}

// A path without type operations takes only the text that it has.
template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::decode_unfillable(const char *in, const TypePlan &plan, Byte *object,
                                                                 unsigned flags, Nesting nesting) {
    const char *end =
        decode_value(in, *plan.element_plan, unwrap(plan, object).address, flags | target::is_const, nesting);
    if (builder_.get_status() == ALVIS_READ_ONLY && (flags & target::is_const) == 0) builder_.report_missing_ops(plan);
    return end;
}

// The value is read into a copy, so that a const or an invalid one changes nothing.
template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::decode_scalar(const char *in, const TypePlan &plan, Byte *object,
                                                             unsigned flags) {
    if (plan.opcode >= Opcode::bytes && is_transient(plan)) {
        const char *end = reader_.try_read_null(in);
        return end != nullptr ? end : reader_.report_unexpected(in, "null, since this is not serialised", flags);
    }
    const bool is_scalar = is_number(plan.opcode);
    const size_t size = is_scalar ? plan.number.get_stored_size() : plan.size;
    SmallVector<uint64_t, 4> copy(options_.allocator);
    if (!copy.resize((size / sizeof(uint64_t)) + 2)) return check(builder_.require_memory(false), in, in);
    Byte *bytes = add_offset(copy.begin(), 0);
    const bool is_volatile = is_scalar && plan.number.is_volatile;
    if (!is_volatile) __builtin_memcpy(bytes, object, size);
    const char *end = reader_.read_scalar(in, plan, bytes, flags);
    if (end == nullptr || !is_volatile)
        return end != nullptr ? check(builder_.store_bytes(object, bytes, size, flags), in, end) : nullptr;
    const UInt128 bits = read_bits(plan.number, bytes);
    if ((flags & target::is_const) != 0)
        return check(bits == read_bits(plan.number, object) || builder_.report_error(ALVIS_READ_ONLY), in, end);
    if ((flags & target::is_new) == 0 && !builder_.require_memory(builder_.get_log().save_bytes(object, size)))
        return reader_.fail(in);
    return check(write_bits(plan.number, object, bits) == ALVIS_OK ||
                     builder_.report_error(ALVIS_UNSAFE, {"no single store can write this volatile value"}),
                 in, end);
}

template <class Reader>
const char *Decoder<Reader>::end_single_array(const char *in) {
    const char *start = in;
    return reader_.find_element(in, Reader::next_item)
               ? reader_.report_unexpected(reader_.skip_whitespace(start), "the end of an array of one value",
                                           target::is_redacted)
               : in;
}

// A held value that could itself be null is in an array.
template <class Reader>
[[gnu::always_inline]] inline const char *Decoder<Reader>::decode_held(const char *in, ValueCursor held, unsigned flags,
                                                                       Nesting nesting) {
    if (!is_nullable(*held.plan) || !reader_.is_array(in)) {
        const LeafKind kind = get_fill_kind(*held.plan, flags);
        const char *end = kind != LeafKind::other ? try_decode_leaf(in, kind, *held.plan, held.address, flags) : in;
        return end != in ? end : decode_value(in, *held.plan, held.address, flags, nesting);
    }
    return decode_single_array(in, held, flags, nesting);
}

template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::decode_single_array(const char *start, ValueCursor held, unsigned flags,
                                                                   Nesting nesting) {
    if (!can_descend(nesting))
        return suspend_value(start, *held.plan, held.address, flags, nesting, Stage::single_array);
    const char *in = start;
    if (!reader_.find_element(in, Reader::first_element))
        return reader_.report_unexpected(start, "an array of one value", flags);
    in = decode_value(in, *held.plan, held.address, flags, nesting.enter());
    if (in != nullptr) return end_single_array(in);
    Frame frame{};
    begin_frame(frame, Stage::array_end, *held.plan, held.address, flags, nesting);
    return add_frame(frame);
}

template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::decode_optional(const char *in, const TypePlan &plan, Byte *object,
                                                               unsigned flags, Nesting nesting) {
    size_t index = 0;
    ValueCursor held = get_alternative(plan, object, index);
    if (const char *end = reader_.try_read_null(in))
        return check(held.plan == nullptr || builder_.discard_value(plan, object, flags, false), in, end);
    if (held.plan == nullptr) {
        if (((flags & target::is_new) == 0 || (flags & target::is_const) != 0) &&
            !builder_.discard_value(plan, object, flags, true))
            return reader_.fail(in);
        held = {plan.element_plan, builder_.emplace_value(plan, object, 0, *plan.element_plan, flags)};
        if (held.address == nullptr) return reader_.fail(in);
    }
    return decode_held(in, held, flags, nesting);
}

// `tag` stays null if the value has none.
template <class Reader>
bool Decoder<Reader>::read_type_tag(const char *in, Text &tag, unsigned flags) {
    const char *value = nullptr;
    if (reader_.is_object(in) && !reader_.find_value(in, nullptr, nullptr, value, flags)) return false;
    if (value == nullptr) return true;
    return (reader_.is_string(value) ? reader_.read_string(value, tag)
                                     : reader_.report_unexpected(value, "the name of a type", flags)) != nullptr;
}

template <class Reader>
const TypePlan *Decoder<Reader>::find_tagged_class(const TypePlan &base, const TypePlan *existing, Text tag,
                                                   unsigned flags) {
    const auto has_tag = [&](const TypePlan *plan) {
        const KeyTable *table =
            plan != nullptr && plan->opcode == Opcode::record ? get_key_table(*plan, options_.key_style) : nullptr;
        return table != nullptr && table->type_tag.size() == tag.size() &&
               are_bytes_equal(table->type_tag.begin, tag.begin, tag.size());
    };
    if (has_tag(existing)) return existing;
    const TypePlan *match = has_tag(&base) ? &base : nullptr;
    for (const Registration *each = base.store->get_registrations(); each != nullptr; each = each->next) {
        const TypePlan *plan =
            each->type_ops->create_ != nullptr ? get_plan(PlanKey{each->type, nullptr, base.key.runtime}) : nullptr;
        if (!has_tag(plan) || (match != nullptr && is_same_type(match->type, plan->type)) ||
            !is_derived_from(plan->type, base.type))
            continue;
        if (match != nullptr)
            return builder_.report_error(ALVIS_AMBIGUOUS, {"two registered classes have this name"}) ? match : nullptr;
        match = plan;
    }
    if (match != nullptr) return match;
    const Text name = (flags & target::is_redacted) != 0 ? Text::of("TYPE") : abbreviate(tag);
    builder_.report_error(ALVIS_NOT_FOUND, {"cannot construct '", name, "': no such class derived from '", base.type,
                                            "' has type operations; add ALVIS_REGISTER_TYPE(", name, ")"});
    return nullptr;
}

// The object exists, so a tag must name its own type.
template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::decode_polymorphic(const char *in, const TypePlan &plan, Byte *object,
                                                                  unsigned flags, Nesting nesting) {
    if (plan.opcode != Opcode::record) return decode_value(in, plan, object, flags, nesting);
    if (!can_descend(nesting)) return suspend_value(in, plan, object, flags, nesting, Stage::polymorphic);
    const KeyTable *table = get_key_table(plan, options_.key_style);
    Text tag;
    if (nesting.get_depth() == 0 && !read_type_tag(in, tag, flags)) return nullptr;
    if (tag.begin != nullptr && table != nullptr &&
        (tag.size() != table->type_tag.size() || !tag.equals(table->type_tag.begin)))
        return check(builder_.report_error(ALVIS_WRONG_KIND,
                                           {"the object is a '", plan.type, "', but the input names another type"}),
                     in, in);
    return decode_record(in, plan, table, object, add_const(flags, plan), nesting, true);
}

// The bytes that the input needs for the flexible array at the end of a new struct.
template <class Reader>
bool Decoder<Reader>::measure_flexible_array(const char *in, const TypePlan &plan, unsigned flags, size_t &extra_size) {
    const KeyTable *table =
        plan.opcode == Opcode::record && reader_.is_object(in) ? get_key_table(plan, options_.key_style) : nullptr;
    if (table == nullptr || table->entries.size == 0 || !table->entries.end()[-1].plan->is_flexible_array())
        return true;
    const KeyEntry &entry = table->entries.end()[-1];
    const char *value = nullptr;
    size_t count = 0;
    if (!reader_.find_value(in, table, &entry, value, flags) ||
        (value != nullptr && !reader_.measure_value(value, count)))
        return false;
    if (__builtin_mul_overflow(count + 1, entry.plan->stride, &extra_size) || extra_size > PTRDIFF_MAX)
        extra_size = PTRDIFF_MAX;
    return true;
}

template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::decode_pointer(const char *in, const TypePlan &plan, Byte *slot,
                                                              unsigned flags, Nesting nesting) {
    if (const char *end = reader_.try_read_null(in)) return check(builder_.set_null(plan, slot, flags), in, end);
    if (plan.error != AccessError::none) return check(builder_.report_access_error(plan.error, plan), in, in);
    if (plan.is_raw_pointer()) nesting = nesting.follow_raw_pointer();
    // An existing target is filled in place, unless others may rely on its value.
    ValueCursor held{plan.element_plan,
                     plan.is_raw_pointer() ? builder_.find_owned_target(plan, slot) : load_target(plan, slot)};
    if (!plan.is_raw_pointer() &&
        (held.plan->is_const || (plan.ownership == Ownership::shared && (flags & target::is_new) != 0)))
        held.address = nullptr;
    if (held.plan->is_polymorphic) {
        Text tag;
        if (!read_type_tag(in, tag, flags)) return nullptr;
        const bool is_known = held.address != nullptr && resolve_dynamic_type(held) == AccessError::none;
        if (held.address != nullptr && !is_known && tag.begin == nullptr)
            return check(builder_.report_access_error(AccessError::unknown_dynamic_type, *held.plan), in, in);
        const TypePlan *tagged = tag.begin != nullptr
                                     ? find_tagged_class(*plan.element_plan, is_known ? held.plan : nullptr, tag, flags)
                                     : held.plan;
        if (tagged == nullptr) return reader_.fail(in);
        if (tagged != held.plan || !is_known) held = {tagged, nullptr};
        if (tag.begin == nullptr && held.address == nullptr && plan.type_ops->emplace == nullptr &&
            held.plan->has(property::lacks_constructor))
            return check(builder_.report_error(ALVIS_NOT_FOUND,
                                               {"the object needs a \"$type\" key that names a class derived from '",
                                                held.plan->type, "'"}),
                         in, in);
    }
    if (held.address != nullptr) {
        flags &= ~(target::is_const | target::lacks_defaults);
    } else {
        size_t extra_size = 0;
        if (held.plan->has(property::has_flexible_array) && plan.is_raw_pointer() &&
            !measure_flexible_array(in, *held.plan, flags, extra_size))
            return nullptr;
        held.address = builder_.create_target(plan, slot, *held.plan, extra_size, flags);
        if (held.address == nullptr) return reader_.fail(in);
    }
    return held.plan->is_polymorphic ? decode_polymorphic(in, *held.plan, held.address, flags, nesting)
                                     : decode_held(in, held, flags, nesting);
}

// For a value without a tag: the one alternative that such a value can be, or null.
template <class Reader>
const KeyEntry *Decoder<Reader>::deduce_alternative(const char *in, const TypePlan &plan, const KeyTable &table) {
    using ReaderToken = typename Reader::Token;
    const ReaderToken token = reader_.classify(in);
    const KeyEntry *best = nullptr;
    int best_rank = 0;
    for (const KeyEntry &entry : table.entries) {
        const TypePlan *alternative = entry.plan;
        const bool is_empty = is_object(*alternative) && alternative->fields.size == 0;
        bool is_match = token == ReaderToken::null && (is_empty || is_nullable(*alternative));
        while (alternative->opcode > Opcode::record && alternative->style != Style::system_time &&
               alternative->element_plan != nullptr)
            alternative = alternative->element_plan;
        const Opcode opcode = alternative->opcode;
        if (token == ReaderToken::boolean) is_match = opcode == Opcode::boolean;
        if (token == ReaderToken::integer || token == ReaderToken::real)
            is_match = opcode == Opcode::floating || (opcode == Opcode::integer && token == ReaderToken::integer);
        if (token == ReaderToken::string)
            is_match = opcode == Opcode::text || opcode == Opcode::enumeration || opcode == Opcode::character ||
                       opcode == Opcode::bytes || opcode == Opcode::wrapper;
        if (token == ReaderToken::array)
            is_match = opcode == Opcode::sequence || (opcode == Opcode::record && !is_object(*alternative));
        if (token == ReaderToken::object) is_match = opcode == Opcode::map || (is_object(*alternative) && !is_empty);
        // An integer is a float only if no alternative is an integer.
        const int rank = !is_match || plan.style == Style::expected                    ? 0
                         : opcode == Opcode::floating && token == ReaderToken::integer ? 1
                                                                                       : 2;
        if (rank >= best_rank && rank != 0) best = rank > best_rank ? &entry : nullptr;
        best_rank = max(best_rank, rank);
    }
    return best;
}

template <class Reader>
[[gnu::noinline]] const char *Decoder<Reader>::decode_variant(const char *in, const TypePlan &plan, Byte *object,
                                                              unsigned flags, Nesting nesting) {
    if (!can_descend(nesting)) return suspend_value(in, plan, object, flags, nesting);
    const KeyTable *table = get_key_table(plan, options_.key_style);
    Text tag;
    if (!builder_.require_memory(table != nullptr) || !read_type_tag(in, tag, flags)) return reader_.fail(in);
    const KeyEntry *entry = tag.begin != nullptr ? table->find_entry(tag) : deduce_alternative(in, plan, *table);
    if (entry == nullptr) {
        if (reader_.classify(in) == Reader::Token::invalid) return reader_.report_unexpected(in, "a value", flags);
        builder_.report_error(ALVIS_NOT_FOUND, {"expected an object whose \"$type\" is one of "});
        for (const KeyEntry &each : table->entries)
            append_message(builder_.get_error(), {&each != table->entries.begin() ? ", \"" : "\"", each.key, "\""});
        return reader_.fail(in);
    }
    const auto index = static_cast<size_t>(entry - table->entries.begin());
    size_t old_index = 0;
    ValueCursor held = get_alternative(plan, object, old_index);
    if (held.plan == nullptr || old_index != index) {
        if (!(can_emplace(plan) || builder_.report_missing_ops(plan)) ||
            !builder_.discard_value(plan, object, flags, false))
            return reader_.fail(in);
        held = {entry->plan, builder_.emplace_value(plan, object, index, *entry->plan, flags)};
        if (held.address == nullptr) return reader_.fail(in);
    }
    if (tag.begin == nullptr) {
        const char *end = is_object(*held.plan) ? reader_.try_read_null(in) : nullptr;
        return end != nullptr ? end : decode_value(in, *held.plan, held.address, flags, nesting);
    }
    if (entry->value_table != nullptr)
        return decode_record(in, plan, entry->value_table, held.address, flags, nesting, true);
    return decode_record(in, *held.plan, get_key_table(*held.plan, options_.key_style), held.address,
                         add_const(flags, *held.plan), nesting, true);
}

} // namespace alvis::runtime
