// Serialises a value through a Writer, which knows one format. It is instantiated once for each format.
//
// Each function takes the output position and returns the new one, so that it stays in a register. It returns null
// after an error, or when it has been suspended (nesting.hpp); either way each level then adds its frame.
#pragma once

#include <algorithm>

#include "loader/plan/access_error.hpp"
#include "loader/plan/traversal_frame.hpp"
#include "loader/serialize/entry_order.hpp"
#include "loader/serialize/key_table.hpp"
#include "loader/serialize/nesting.hpp"

namespace alvis::runtime {

struct EncoderOptions {
    const alvis_allocator &allocator;
    DepthLimit depth_limit;
    unsigned key_style;
    bool omits_empty_optionals;
    const void *view_end;
};

template <class Writer>
class Encoder {
public:
    // It holds the writer itself, since each stored character makes the compiler load every pointer again.
    template <class... Arguments>
    Encoder(const EncoderOptions &options, alvis_error *error, const Arguments &...writer_arguments)
        : writer_(writer_arguments..., error), options_(options), error_(error), frames_(options.allocator),
          sorted_(options.allocator), writes_literal_keys_(!options.omits_empty_optionals && !writer_.is_indented()) {}

    [[nodiscard]] Writer &get_writer() { return writer_; }

    // `is_derived` says that the caller named the root by a base.
    alvis_status encode_root(ValueCursor root, bool is_derived) {
        root_plan_ = root.plan;
        char *out = writer_.get_position();
        out = is_derived ? encode_tagged(out, root, {}) : encode_value(out, *root.plan, root.address, {});
        for (size_t resumed_count = 0; out == nullptr || !frames_.empty();) {
            if (out == nullptr) {
                std::reverse(frames_.begin() + resumed_count, frames_.end());
                if (status_ == ALVIS_OK && !writer_.is_stopped()) detect_cycle();
                if (status_ != ALVIS_OK) return add_error_path(error_, status_, frames_.begin(), frames_.end());
                out = suspended_position_;
                if (writer_.is_stopped()) return ALVIS_OK;
            }
            Frame frame = frames_.back();
            frames_.pop_back();
            resumed_count = frames_.size();
            out = resume_frame(out, frame);
        }
        writer_.set_position(out);
        return ALVIS_OK;
    }

private:
    static constexpr unsigned max_call_depth = 12; // keeps the stack under 8 KB
    using Separator = typename Writer::Separator;
    enum class Stage : uint8_t { value, tagged, members, tuple, elements, entries, entry_value, entry_end, array_end };

    struct Frame : TraversalFrame {
        Stage stage;
        Separator separator;
        Nesting nesting;
        const KeyEntry *entry;
        const KeyEntry *entries_end;
        size_t first_sorted; // for an unordered container
    };

    char *resume_frame(char *out, Frame &frame) {
        const Nesting nesting = frame.nesting.resume();
        switch (frame.stage) {
        case Stage::value: return encode_value(out, *frame.plan, frame.address, nesting);
        case Stage::tagged: return encode_tagged(out, {frame.plan, frame.address}, nesting);
        case Stage::members:
            return encode_members(out, *frame.plan, frame.address, frame.entry, frame.entries_end, frame.separator,
                                  nesting);
        case Stage::tuple: return encode_tuple(out, *frame.plan, frame.address, frame.cursor.index, nesting);
        case Stage::array_end: return writer_.end_array(out, Writer::next_item, nesting);
        default:
            frame.nesting = nesting;
            return frame.stage == Stage::elements ? encode_elements(out, frame) : encode_entries(out, frame);
        }
    }

    [[gnu::noinline]] char *add_frame(const Frame &frame) {
        if (!frames_.push_back(frame) && status_ == ALVIS_OK) status_ = report_error(error_, ALVIS_NO_MEMORY);
        return nullptr;
    }
    [[gnu::noinline]] char *add_frame(Stage stage, const TypePlan &plan, Byte *object, size_t index, Nesting nesting,
                                      const KeyEntry *entry = nullptr, const KeyEntry *entries_end = nullptr) {
        return add_frame({{&plan, object, {index}}, stage, Writer::next_item, nesting, entry, entries_end});
    }
    [[gnu::cold]] char *fail(alvis_status status) {
        status_ = status;
        return nullptr;
    }
    [[gnu::cold, gnu::noinline]] char *refuse_value(AccessError access_error, const TypePlan &subject) {
        return fail(report_access_error(error_, access_error, subject, *root_plan_, options_.allocator));
    }

    // Whether an array or an object may start now.
    [[gnu::always_inline]] bool can_descend(Nesting nesting) const {
        return !nesting.must_suspend(max_call_depth) && !options_.depth_limit.is_reached(nesting) &&
               !writer_.is_stopped();
    }
    [[gnu::cold, gnu::noinline]] char *suspend_value(char *out, ValueCursor value, Nesting nesting,
                                                     Stage stage = Stage::value) {
        if (options_.depth_limit.is_reached(nesting)) return fail(options_.depth_limit.report_excess(error_, nesting));
        suspended_position_ = out;
        return add_frame(stage, *value.plan, value.address, 0, nesting);
    }

    // A traversal that is going round has the same frame twice. The search runs each time that the stack has grown by
    // half.
    void detect_cycle() {
        if (frames_.size() < cycle_check_depth_) return;
        cycle_check_depth_ = frames_.size() + (frames_.size() / 2);
        const Frame &last = frames_.end()[-2];
        for (const Frame *frame = frames_.begin(); frame != &last; frame++)
            if (frame->address == last.address && frame->plan == last.plan && frame->stage == last.stage)
                status_ =
                    report_error(error_, ALVIS_CYCLE, {"the pointers form a cycle; mark one of them ALVIS_BORROWED"});
    }

    // Null if the writer leaves the value to its general path.
    [[gnu::always_inline]] char *try_leaf(char *out, LeafKind kind, const TypePlan &plan, const Byte *address) {
        return kind != LeafKind::other ? writer_.try_write_leaf(out, kind, plan, address) : nullptr;
    }

    [[gnu::noinline]] char *encode_members(char *out, const TypePlan &plan, Byte *object, const KeyEntry *entry,
                                           const KeyEntry *end, Separator separator, Nesting nesting) {
        for (; entry != end; entry++) {
            Byte *address = object + entry->offset;
            if (entry->is_literal && writes_literal_keys_) [[likely]] {
                out = writer_.write_literal_key(out, *entry, separator);
            } else if (is_omitted(*entry, object)) {
                continue;
            } else if (entry->field->error == AccessError::none) {
                out = writer_.write_key(out, *entry, separator, nesting);
            } else {
                refuse_value(entry->field->error, *entry->plan);
                break;
            }
            separator = Writer::next_item;
            char *next = try_leaf(out, entry->kind, *entry->plan, address);
            if (next != nullptr) {
                out = next;
                continue;
            }
            out = is_plain_record(*entry->plan) ? encode_record(out, *entry->plan, address, nesting)
                                                : encode_value(out, *entry->plan, address, nesting);
            if (out == nullptr) break;
        }
        if (entry == end) return writer_.end_object(out, separator, nesting);
        const size_t index =
            plan.opcode == Opcode::record ? static_cast<size_t>(entry->field - plan.fields.data) + 1 : 0;
        return add_frame(Stage::members, plan, object, index, nesting, entry + 1, end);
    }

    [[gnu::noinline]] bool is_omitted(const KeyEntry &entry, const Byte *object) const {
        if ((entry.field->flags & ALVIS_VALUE_REDACTED) != 0 || !is_field_active(*entry.field, object)) return true;
        size_t index = 0;
        return options_.omits_empty_optionals && entry.plan->opcode == Opcode::optional && !entry.is_required &&
               get_alternative(*entry.plan, object + entry.offset, index).plan == nullptr;
    }

    [[gnu::cold, gnu::noinline]] char *refuse_keys(const TypePlan &plan, const KeyTable *table, Text key) {
        if (table == nullptr) return fail(report_error(error_, ALVIS_NO_MEMORY));
        return fail(report_error(error_, ALVIS_AMBIGUOUS,
                                 {"the key \"", key, "\" would occur twice in '", plan.type, "'; add ALVIS_RENAME"}));
    }

    [[gnu::always_inline]] char *encode_record(char *out, const TypePlan &plan, Byte *object, Nesting nesting) {
        if (!can_descend(nesting)) return suspend_value(out, {&plan, object}, nesting);
        const KeyTable *table = get_key_table(plan, options_.key_style);
        if (table == nullptr || table->duplicate_key.begin != nullptr)
            return refuse_keys(plan, table, table != nullptr ? table->duplicate_key : Text{});
        return encode_members(out, plan, object, table->entries.begin(), table->entries.end(), Writer::first_member,
                              nesting.enter());
    }

    // A variant, or a polymorphic object, with the name of its type.
    [[gnu::noinline]] char *encode_tagged(char *out, ValueCursor value, Nesting nesting) {
        if (!can_descend(nesting)) return suspend_value(out, value, nesting, Stage::tagged);
        const TypePlan *holder = value.plan;
        const KeyTable *table = get_key_table(*value.plan, options_.key_style);
        if (table == nullptr) return refuse_keys(*value.plan, table, {});
        Text tag = table->type_tag;
        if (size_t index = 0; value.plan->opcode == Opcode::variant) {
            value = get_alternative(*value.plan, value.address, index);
            if (value.plan == nullptr) return fail(report_error(error_, ALVIS_UNSAFE, {"the variant is valueless"}));
            const KeyEntry &alternative = table->entries[index];
            tag = alternative.key;
            if (alternative.value_table == nullptr) holder = value.plan;
            table = alternative.value_table != nullptr ? alternative.value_table
                                                       : get_key_table(*value.plan, options_.key_style);
        }
        if (table == nullptr || table->has_type_key || table->duplicate_key.begin != nullptr)
            return refuse_keys(*value.plan, table,
                               table == nullptr || table->has_type_key ? type_key : table->duplicate_key);
        out = writer_.write_type_tag(out, tag, nesting.enter());
        return encode_members(out, *holder, value.address, table->entries.begin(), table->entries.end(),
                              Writer::next_item, nesting.enter());
    }

    [[gnu::noinline]] char *encode_tuple(char *out, const TypePlan &plan, Byte *object, size_t index, Nesting nesting) {
        while (index < plan.fields.size) {
            const FieldPlan &field = plan.fields[index];
            out = writer_.begin_element(out, index++ == 0 ? Writer::first_element : Writer::next_item, nesting);
            out = encode_value(out, *field.plan, object + field.offset, nesting);
            if (out == nullptr) return add_frame(Stage::tuple, plan, object, index, nesting);
        }
        return writer_.end_array(out, index == 0 ? Writer::first_element : Writer::next_item, nesting);
    }

    [[gnu::always_inline]] Byte *take_element(Frame &frame) {
        ElementCursor &cursor = frame.cursor;
        if (!frame.plan->is_unordered) return advance_cursor(*frame.plan, frame.address, cursor);
        const SortedEntry &entry = sorted_[frame.first_sorted + cursor.index++];
        cursor.iterator.key = entry.key;
        cursor.iterator.element = entry.element;
        return entry.element;
    }

    [[gnu::always_inline]] char *encode_elements(char *out, Frame &frame) {
        const TypePlan &element = *frame.plan->element_plan;
        const LeafKind kind = get_leaf_kind(element);
        const Nesting nesting = frame.nesting;
        const bool is_record = is_plain_record(element) && can_descend(nesting);
        const KeyTable *table = is_record ? get_key_table(element, options_.key_style) : nullptr;
        if (table != nullptr && table->duplicate_key.begin != nullptr) table = nullptr;
        Separator separator = frame.cursor.index == 0 ? Writer::first_element : Writer::next_item;
        for (; !frame.cursor.is_done(); separator = Writer::next_item) {
            Byte *address = take_element(frame);
            out = writer_.begin_element(out, separator, nesting);
            if (char *next = try_leaf(out, kind, element, address)) {
                out = next;
                continue;
            }
            out = table != nullptr && !writer_.is_stopped()
                      ? encode_members(out, element, address, table->entries.begin(), table->entries.end(),
                                       Writer::first_member, nesting.enter())
                      : encode_value(out, element, address, nesting);
            if (out == nullptr) return add_frame(frame);
        }
        if (frame.plan->is_unordered) sorted_.set_size(frame.first_sorted);
        return writer_.end_array(out, separator, nesting);
    }

    // As an object, or else as an array of pairs. The stage says where in an entry it was suspended.
    [[gnu::noinline]] char *encode_entries(char *out, Frame &frame) {
        const TypePlan &plan = *frame.plan;
        const bool is_object = has_scalar_keys(plan);
        const LeafKind kind = get_leaf_kind(*plan.element_plan);
        const Separator first = is_object ? Writer::first_member : Writer::first_element;
        while (frame.stage != Stage::entries || !frame.cursor.is_done()) {
            if (frame.stage == Stage::entries) {
                out = writer_.begin_element(out, frame.cursor.index == 0 ? first : Writer::next_item, frame.nesting);
                take_element(frame);
                frame.stage = Stage::entry_value;
                out = is_object ? check_written(writer_.write_map_key(out, *plan.key_plan, frame.cursor.get_key()))
                                : encode_value(writer_.begin_pair(out), *plan.key_plan, frame.cursor.get_key(),
                                               frame.nesting);
                if (out == nullptr) return add_frame(frame);
            }
            if (frame.stage == Stage::entry_value) {
                frame.stage = Stage::entry_end;
                if (!is_object) out = writer_.separate_pair(out);
                char *next = try_leaf(out, kind, *plan.element_plan, frame.cursor.get_element());
                out = next != nullptr
                          ? next
                          : encode_value(out, *plan.element_plan, frame.cursor.get_element(), frame.nesting);
                if (out == nullptr) return add_frame(frame);
            }
            frame.stage = Stage::entries;
            if (!is_object) out = writer_.end_pair(out);
        }
        if (plan.is_unordered) sorted_.set_size(frame.first_sorted);
        const Separator separator = frame.cursor.count == 0 ? first : Writer::next_item;
        return is_object ? writer_.end_object(out, separator, frame.nesting)
                         : writer_.end_array(out, separator, frame.nesting);
    }

    [[gnu::noinline]] char *encode_container(char *out, const TypePlan &plan, Byte *object, Nesting nesting) {
        if (plan.is_raw_pointer() || plan.storage == Storage::intrusive_list) [[unlikely]] {
            if (is_transient(plan) || (plan.is_raw_pointer() && load<Byte *>(object) == nullptr))
                return writer_.write_null(out);
            nesting = nesting.follow_raw_pointer();
        }
        Frame frame;
        if (const AccessError error = open_cursor(plan, object, frame.cursor, options_.view_end);
            error != AccessError::none)
            return refuse_value(error, plan);
        if (plan.opcode == Opcode::text || writer_.writes_as_bytes(plan))
            return writer_.write_units(out, plan, frame.cursor.get_extent());
        if (!can_descend(nesting)) return suspend_value(out, {&plan, object}, nesting);
        if (frame.cursor.count == 0 && plan.opcode == Opcode::sequence)
            return writer_.end_array(out, Writer::first_element, nesting);
        frame.plan = &plan;
        frame.address = object;
        frame.nesting = nesting.enter();
        frame.stage = plan.opcode == Opcode::map ? Stage::entries : Stage::elements;
        if (plan.is_unordered) {
            frame.first_sorted = sorted_.size();
            if (const alvis_status status =
                    append_sorted_entries(plan, object, frame.cursor, sorted_, options_.allocator, *root_plan_, error_))
                return fail(status);
        }
        return plan.opcode == Opcode::map ? encode_entries(out, frame) : encode_elements(out, frame);
    }

    // A held value that could itself be null goes in an array, so that the two nulls differ.
    [[gnu::noinline]] char *encode_holder(char *out, const TypePlan &plan, Byte *object, Nesting nesting) {
        size_t index = 0;
        ValueCursor held = plan.opcode == Opcode::optional ? get_alternative(plan, object, index)
                                                           : ValueCursor{plan.element_plan, load_target(plan, object)};
        if (held.address == nullptr || plan.ownership == Ownership::borrowed) return writer_.write_null(out);
        if (plan.error != AccessError::none) return refuse_value(plan.error, plan);
        if (plan.is_raw_pointer()) nesting = nesting.follow_raw_pointer();
        if (plan.opcode == Opcode::pointer && held.plan->is_polymorphic) {
            const AccessError error = resolve_dynamic_type(held);
            return error == AccessError::none ? encode_tagged(out, held, nesting) : refuse_value(error, *held.plan);
        }
        if (!is_nullable(*held.plan)) return encode_value(out, *held.plan, held.address, nesting);
        if (!can_descend(nesting)) return suspend_value(out, {&plan, object}, nesting);
        nesting = nesting.enter();
        out =
            encode_value(writer_.begin_element(out, Writer::first_element, nesting), *held.plan, held.address, nesting);
        return out != nullptr ? writer_.end_array(out, Writer::next_item, nesting)
                              : add_frame(Stage::array_end, plan, object, 0, nesting);
    }

    char *check_written(char *out) { return out != nullptr ? out : fail(writer_.get_status()); }

    char *encode_value(char *out, const TypePlan &plan, Byte *object, Nesting nesting) {
        switch (plan.opcode) {
        case Opcode::record:
            if (plan.style == Style::plain) return encode_record(out, plan, object, nesting);
            if (plan.style == Style::error_code) break;
            return can_descend(nesting) ? encode_tuple(out, plan, object, 0, nesting.enter())
                                        : suspend_value(out, {&plan, object}, nesting);
        case Opcode::text:
            if (char *next = try_leaf(out, get_leaf_kind(plan), plan, object)) return next;
            [[fallthrough]];
        case Opcode::sequence:
        case Opcode::map: return encode_container(out, plan, object, nesting);
        case Opcode::pointer:
        case Opcode::optional: return encode_holder(out, plan, object, nesting);
        case Opcode::variant: return encode_tagged(out, {&plan, object}, nesting);
        case Opcode::wrapper:
            if (plan.style == Style::system_time || plan.style == Style::library_time) break;
            return encode_value(out, *plan.element_plan, unwrap(plan, object).address, nesting);
        case Opcode::unsupported: return refuse_value(plan.error, plan);
        default: break;
        }
        return check_written(writer_.write_scalar(out, plan, object));
    }

    Writer writer_;
    EncoderOptions options_;
    alvis_error *error_;
    alvis_status status_ = ALVIS_OK;
    const TypePlan *root_plan_ = nullptr;
    char *suspended_position_ = nullptr;
    size_t cycle_check_depth_ = 32;
    SmallVector<Frame> frames_;
    SortedEntries sorted_;
    bool writes_literal_keys_;
};

} // namespace alvis::runtime
