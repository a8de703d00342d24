// Fills a live object from a Reader, which knows one format. It is instantiated once for each format. The ObjectBuilder
// makes every change.
//
// Each function takes the input position and returns the new one, so that it stays in a register. It returns null after
// an error, or when it has been suspended (nesting.hpp); either way each level then adds its frame. `flags` are those
// of namespace target. decode_records.hpp, decode_containers.hpp and decode_holders.hpp have the definitions.
#pragma once

#include <algorithm>

#include "loader/object/object_builder.hpp"
#include "loader/plan/traversal_frame.hpp"
#include "loader/serialize/key_table.hpp"
#include "loader/serialize/nesting.hpp"

namespace alvis::runtime {

struct DecoderOptions {
    const alvis_allocator &allocator;
    DepthLimit depth_limit;
    unsigned key_style;
    bool ignores_unknown;
    bool requires_all;
    bool empties_absent_optionals;
};

template <class Reader>
class Decoder {
public:
    template <class... Arguments>
    Decoder(ObjectBuilder &builder, const DecoderOptions &options, const Arguments &...reader_arguments)
        : reader_(reader_arguments..., builder), builder_(builder), options_(options), frames_(options.allocator),
          seen_words_(options.allocator), overlaps_(options.allocator) {}

    // False after an error, whose message then has its position and its path.
    bool decode_root(ValueCursor root, unsigned flags) {
        const TypePlan &plan = *root.plan;
        const char *in = reader_.begin_document();
        const bool has_dependents = plan.member_context != nullptr;
        if (in != nullptr && has_dependents && !builder_.begin_dependents(root, flags)) in = reader_.fail(in);
        if (const char *start = in; in != nullptr) {
            in = plan.is_polymorphic ? decode_polymorphic(in, plan, root.address, flags, {})
                                     : decode_value(in, plan, root.address, flags, {});
            if (in == nullptr) in = resume_frames(0);
            if (const FieldPlan *field = nullptr; in != nullptr && has_dependents && !builder_.end_dependents(0, field))
                in = reader_.fail(start);
        }
        if (in != nullptr && reader_.end_document(in)) return true;
        report_location();
        return false;
    }

private:
    static constexpr unsigned max_call_depth = 6; // keeps the stack under 8 KB
    using Separator = typename Reader::Separator;
    enum class Stage : uint8_t {
        value,
        polymorphic,
        single_array,
        members,
        tuple,
        elements,
        entries,
        entry_key,
        entry_value,
        array_end
    };

    struct RecordState {
        const KeyTable *table;
        const KeyEntry *next_entry;
        uint64_t seen_keys; // the first 64; the others are in seen_words_
        const char *start;
        size_t first_dependent;
        size_t first_overlap;
        bool accepts_type_key;
    };
    struct Frame {
        const TypePlan *plan;
        Byte *object;
        Nesting nesting;
        Stage stage;
        uint8_t flags;
        Separator separator;
        bool is_object;       // a map's input, which may also be an array of pairs
        bool is_checked;      // a record that needs more than its members' values
        const char *key;      // of the member that is being read
        const char *position; // of the key or the element that is being read
        union {
            RecordState record;
            SequenceState sequence;
        };
    };
    // A member of a union whose active member is unknown, which a later one may have overwritten.
    struct Overlap {
        const KeyEntry *entry;
        const char *position;
    };

    [[nodiscard]] bool has_failed() const { return builder_.get_status() != ALVIS_OK; }

    // Runs the frames after the first `base_count` to their end.
    [[gnu::noinline]] const char *resume_frames(size_t base_count) {
        const char *in = nullptr;
        for (size_t resumed_count = base_count; in == nullptr || frames_.size() != base_count;) {
            if (in == nullptr) {
                std::reverse(frames_.begin() + resumed_count, frames_.end());
                if (has_failed()) return nullptr;
                in = suspended_position_;
            }
            Frame frame = frames_.back();
            frames_.pop_back();
            resumed_count = frames_.size();
            frame.nesting = frame.nesting.resume();
            in = resume_frame(in, frame);
        }
        return in;
    }

    const char *resume_frame(const char *in, Frame &frame) {
        switch (frame.stage) {
        case Stage::value: return decode_value(in, *frame.plan, frame.object, frame.flags, frame.nesting);
        case Stage::polymorphic: return decode_polymorphic(in, *frame.plan, frame.object, frame.flags, frame.nesting);
        case Stage::single_array:
            return decode_single_array(in, {frame.plan, frame.object}, frame.flags, frame.nesting);
        case Stage::members: return resume_members(in, frame);
        case Stage::tuple: return decode_tuple(in, frame);
        case Stage::elements: return resume_elements(in, frame);
        case Stage::array_end: return end_single_array(in);
        default: return decode_entries(in, frame);
        }
    }

    [[gnu::noinline]] const char *add_frame(const Frame &frame) {
        if (!frames_.push_back(frame) && !has_failed()) builder_.require_memory(false);
        return nullptr;
    }
    [[gnu::always_inline]] static void begin_frame(Frame &frame, Stage stage, const TypePlan &plan, Byte *object,
                                                   unsigned flags, Nesting nesting) {
        frame.plan = &plan;
        frame.object = object;
        frame.nesting = nesting;
        frame.stage = stage;
        frame.flags = static_cast<uint8_t>(flags);
    }
    // Whether an array or an object may start now.
    [[nodiscard, gnu::always_inline]] bool can_descend(Nesting nesting) const {
        return !nesting.must_suspend(max_call_depth) && !options_.depth_limit.is_reached(nesting);
    }
    [[gnu::cold, gnu::noinline]] const char *suspend_value(const char *in, const TypePlan &plan, Byte *object,
                                                           unsigned flags, Nesting nesting,
                                                           Stage stage = Stage::value) {
        if (options_.depth_limit.is_reached(nesting)) {
            builder_.report_error(ALVIS_TOO_DEEP);
            options_.depth_limit.report_excess(builder_.get_error(), nesting);
            return reader_.fail(in);
        }
        suspended_position_ = in;
        Frame frame{};
        begin_frame(frame, stage, plan, object, flags, nesting);
        return add_frame(frame);
    }
    // For an error that the builder has just recorded.
    [[gnu::always_inline]] const char *check(bool is_done, const char *start, const char *end) {
        return is_done ? end : reader_.fail(start);
    }

    // A path stops at a redacted member.
    [[gnu::cold, gnu::noinline]] void report_location() {
        const Frame *end = frames_.begin();
        while (end != frames_.end() && (end->flags & target::is_redacted) == 0) end++;
        PathText path;
        for (const Frame *frame = end; frame-- != frames_.begin() && !path.is_full();) {
            if (frame->stage == Stage::members && frame->key != nullptr) path.prepend_member(Text::of(frame->key));
            if (frame->stage < Stage::tuple || frame->stage == Stage::array_end || frame->position == nullptr) continue;
            if (frame->stage == Stage::entry_value && frame->is_object) {
                path.prepend_text(Text::of("]"));
                path.prepend_text(reader_.get_source_text(frame->position));
                path.prepend_text(Text::of("["));
            } else {
                path.prepend_index(frame->sequence.count - 1);
            }
        }
        reader_.locate_error(path);
    }

    [[nodiscard, gnu::always_inline]] static unsigned add_const(unsigned flags, const TypePlan &plan) {
        return plan.is_const && (flags & (target::is_new | target::is_unlocked)) == 0 ? flags | target::is_const
                                                                                      : flags;
    }

    // Returns `in` itself to leave the value to decode_value(). The target must not be const.
    [[gnu::always_inline]] const char *try_decode_leaf(const char *in, LeafKind kind, const TypePlan &plan,
                                                       Byte *address, unsigned flags) {
        const bool is_new = (flags & target::is_new) != 0;
        if (kind == LeafKind::string) {
            if (!reader_.is_string(in) || get_string_extent(plan, address).count != 0) return in;
            if (!is_new && !builder_.get_log().save_empty(plan, address)) return in;
            Text text;
            const char *end = reader_.read_string(in, text);
            return end == nullptr || plan.type_ops->assign_text(address, text.begin, text.size()) == 0
                       ? end
                       : check(builder_.require_memory(false), in, end);
        }
        if (kind == LeafKind::other || (!is_new && !save_number(plan, address))) return in;
        const char *end = reader_.try_read_number(in, kind, plan, address);
        return end != nullptr ? end : in;
    }
    [[gnu::always_inline]] bool save_number(const TypePlan &plan, Byte *address) {
        UndoLog &log = builder_.get_log();
        if (plan.size == 4) return log.save_word(address, 4);
        if (plan.size == 8) return log.save_word(address, 8);
        return plan.size == 1 ? log.save_word(address, 1) : log.save_word(address, 2);
    }
    [[nodiscard, gnu::always_inline]] static LeafKind get_fill_kind(const TypePlan &plan, unsigned flags) {
        const LeafKind kind = get_leaf_kind(plan);
        return (add_const(flags, plan) & target::is_const) != 0 ||
                       (kind == LeafKind::string && plan.type_ops->assign_text == nullptr)
                   ? LeafKind::other
                   : kind;
    }

    // decode_holders.hpp
    const char *decode_value(const char *in, const TypePlan &plan, Byte *object, unsigned flags, Nesting nesting);
    const char *decode_scalar(const char *in, const TypePlan &plan, Byte *object, unsigned flags);
    const char *decode_optional(const char *in, const TypePlan &plan, Byte *object, unsigned flags, Nesting nesting);
    const char *decode_pointer(const char *in, const TypePlan &plan, Byte *slot, unsigned flags, Nesting nesting);
    const char *decode_held(const char *in, ValueCursor held, unsigned flags, Nesting nesting);
    const char *decode_single_array(const char *start, ValueCursor held, unsigned flags, Nesting nesting);
    const char *begin_tuple(const char *in, const TypePlan &plan, Byte *object, unsigned flags, Nesting nesting);
    const char *decode_unfillable(const char *in, const TypePlan &plan, Byte *object, unsigned flags, Nesting nesting);
    const char *end_single_array(const char *in);
    const char *decode_variant(const char *in, const TypePlan &plan, Byte *object, unsigned flags, Nesting nesting);
    const char *decode_polymorphic(const char *in, const TypePlan &plan, Byte *object, unsigned flags, Nesting nesting);
    bool read_type_tag(const char *in, Text &tag, unsigned flags);
    const TypePlan *find_tagged_class(const TypePlan &base, const TypePlan *existing, Text tag, unsigned flags);
    const KeyEntry *deduce_alternative(const char *in, const TypePlan &plan, const KeyTable &table);
    bool measure_flexible_array(const char *in, const TypePlan &plan, unsigned flags, size_t &extra_size);

    // decode_records.hpp
    const char *decode_record(const char *in, const TypePlan &plan, const KeyTable *table, Byte *object, unsigned flags,
                              Nesting nesting, bool accepts_type_key);
    const char *decode_members(const char *in, Frame &frame);
    const char *resume_members(const char *in, Frame &frame);
    const char *find_entry(const char *in, Frame &frame, const KeyEntry *&entry);
    bool begin_checked_record(Frame &frame);
    bool begin_checked_member(const char *in, Frame &frame, const KeyEntry &entry);
    const char *end_checked_record(const char *in, Frame &frame);
    bool check_absent_members(Frame &frame);
    bool check_overlaps(Frame &frame);
    uint64_t &get_seen_word(Frame &frame, size_t index);
    const char *decode_tuple(const char *in, Frame &frame);

    // decode_containers.hpp
    const char *decode_container(const char *in, const TypePlan &plan, Byte *object, unsigned flags, Nesting nesting);
    const char *decode_numbers(const char *in, const TypePlan &plan, Byte *object, unsigned flags);
    const char *decode_elements(const char *in, Frame &frame, bool has_element);
    const char *resume_elements(const char *in, Frame &frame);
    bool prepare_growth(const char *in, Frame &frame);
    const char *decode_entries(const char *in, Frame &frame);
    const char *decode_entry_key(const char *in, Frame &frame);

    Reader reader_;
    ObjectBuilder &builder_;
    DecoderOptions options_;
    const char *suspended_position_ = nullptr;
    SmallVector<Frame> frames_;
    SmallVector<uint64_t> seen_words_;
    SmallVector<Overlap> overlaps_;
};

} // namespace alvis::runtime
