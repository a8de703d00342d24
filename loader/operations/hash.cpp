#include "loader/operations/hash.hpp"

#include "loader/operations/root_value.hpp"

namespace alvis::runtime {
namespace {

[[gnu::always_inline]] inline uint64_t mix_bytes(uint64_t hash, const Byte *bytes, size_t size) {
    hash += size;
    if (size >= 8) {
        for (size_t offset = 0; offset + 8 < size; offset += 8) hash = mix_hash(hash, load<uint64_t>(bytes + offset));
        return mix_hash(hash, load<uint64_t>(bytes + size - 8));
    }
    if (size >= 4) return mix_hash(hash, uint64_t{load<uint32_t>(bytes)} << 32 | load<uint32_t>(bytes + size - 4));
    return mix_hash(hash, size != 0 ? uint64_t{bytes[0]} << 32 | uint64_t{bytes[size / 2]} << 24 |
                                          uint64_t{bytes[size - 1]} << 16
                                    : 0);
}

template <class Native, class Bits>
[[gnu::always_inline]] inline uint64_t get_float_bits(const Byte *address) {
    const auto number = load<Native>(address);
    if (__builtin_isnan(number)) return UINT64_MAX;
    return number != 0 ? load<Bits>(address) : 0;
}

// Returns the first run that is not a leaf.
[[gnu::always_inline]] inline const Run *mix_runs(uint64_t &result, const Run *run, const Byte *record) {
    uint64_t hash = result;
    for (; run->kind != Run::Kind::field; run++) {
        const Byte *address = record + run->offset;
        if (run->kind == Run::Kind::bytes) {
            hash = mix_bytes(hash, address, run->size);
        } else if (run->kind == Run::Kind::string) {
            const Extent text = get_standard_extent(*run->plan, address);
            hash = mix_bytes(hash, text.data, text.count);
        } else {
            hash = mix_hash(hash, run->kind == Run::Kind::float64 ? get_float_bits<double, uint64_t>(address)
                                                                  : get_float_bits<float, uint32_t>(address));
        }
    }
    result = hash;
    return run;
}

} // namespace

UInt128 get_comparable_bits(const NumberLayout &layout, const void *address) {
    const UInt128 bits = read_bits(layout, address);
    if (!layout.is_float()) return bits;
    if (layout.is_native && layout.size == sizeof(double))
        return {get_float_bits<double, uint64_t>(add_offset(address, 0))};
    if (layout.is_native && layout.size == sizeof(float))
        return {get_float_bits<float, uint32_t>(add_offset(address, 0))};
    const Float number = unpack_float(bits, layout.float_format);
    if (number.kind == Float::Class::not_a_number) return {UINT64_MAX, layout.size > sizeof(double) ? UINT64_MAX : 0};
    return number.kind == Float::Class::finite && !number.significand ? UInt128{} : bits;
}

bool Hasher::check_access(AccessError access_error, const TypePlan &subject) {
    if (access_error != AccessError::none)
        status_ = report_access_error(error_, access_error, subject, root_plan_, allocator_);
    return access_error == AccessError::none;
}

Hasher::Frame *Hasher::push_frame(const TypePlan &plan, Byte *object, uint16_t shared_depth) {
    Frame *frame = frames_.emplace_back();
    if (frame == nullptr) {
        check_access(AccessError::no_memory, plan);
        return nullptr;
    }
    frame->plan = &plan;
    frame->address = object;
    frame->cursor.index = 0;
    frame->shared_depth = shared_depth;
    frame->has_pending_value = false;
    return frame;
}

// Which entry of a keyed container reaches a block first depends on their order. So within one, blocks are not
// numbered, and the traversal ends after a few shared pointers.
bool Hasher::is_first_visit(const Block &block, uint16_t &shared_depth) {
    constexpr uint16_t max_shared_depth = 2;
    if (keyed_depth_ != 0) return ++shared_depth <= max_shared_depth;
    bool is_new = false;
    if (blocks_.size() == 0) blocks_.insert(make_object_block(*root_.plan, root_.address), is_new);
    return check_access(blocks_.insert(block, is_new) == BlockSet::no_block ? AccessError::no_memory
                                                                            : AccessError::none,
                        root_plan_) &&
           is_new;
}

bool Hasher::visit_pointer(const TypePlan &plan, const Byte *object) {
    const Byte *target = load<Byte *>(object + plan.layout.data_offset);
    hash_ = mix_hash(hash_, target != nullptr ? 1 : 0);
    if (target == nullptr) return false;
    if (plan.ownership != Ownership::borrowed || plan.opcode == Opcode::text) return check_access(plan.error, plan);
    // Otherwise it is left out, since it differs between a value and its copy.
    if (hashes_borrowed_) hash_ = mix_hash(hash_, to_integer(target));
    return false;
}

[[gnu::always_inline]] inline void Hasher::visit_record(const TypePlan &plan, Byte *object, uint16_t shared_depth) {
    const Run *run = get_run_table(plan);
    if (run == nullptr) return static_cast<void>(check_access(AccessError::no_memory, plan));
    run = mix_runs(hash_, run, object);
    if (run->field_index == plan.fields.size) return;
    if (Frame *frame = push_frame(plan, object, shared_depth)) frame->run = run;
}

void Hasher::visit_container(const TypePlan &plan, Byte *object, uint16_t shared_depth) {
    const bool is_pointer = plan.is_raw_pointer() || plan.storage == Storage::intrusive_list;
    if (is_pointer && !visit_pointer(plan, object)) return;
    ElementCursor cursor;
    if (!check_access(open_cursor(plan, object, cursor, view_end_), plan)) return;
    hash_ = mix_hash(hash_, cursor.count);
    if (cursor.count == 0) return;
    if (plan.opcode == Opcode::text) {
        hash_ = mix_bytes(hash_, cursor.get_extent().data, cursor.count * plan.stride);
        return;
    }
    if (is_pointer && !is_first_visit(make_array_block(plan, cursor.get_extent().data, cursor.count), shared_depth))
        return;
    Frame *frame = push_frame(plan, object, shared_depth);
    if (frame == nullptr) return;
    frame->cursor = cursor;
    frame->outer_hash = hash_;
    frame->entry_sum = 0;
    if (plan.is_keyed()) keyed_depth_++;
}

void Hasher::visit_value(ValueCursor value, uint16_t shared_depth) {
    for (size_t index = 0; value.plan != nullptr;) {
        const TypePlan &plan = *value.plan;
        switch (plan.opcode) {
        case Opcode::record: return visit_record(plan, value.address, shared_depth);
        case Opcode::text:
        case Opcode::sequence:
        case Opcode::map: return visit_container(plan, value.address, shared_depth);
        case Opcode::wrapper: value = unwrap(plan, value.address); break;
        case Opcode::optional:
        case Opcode::variant:
            value = get_alternative(plan, value.address, index);
            hash_ = mix_hash(hash_, value.plan != nullptr ? index + 1 : 0);
            break;
        case Opcode::pointer:
            if (!visit_pointer(plan, value.address)) return;
            value = {plan.element_plan, load_target(plan, value.address)};
            if (value.plan->is_polymorphic && !check_access(resolve_dynamic_type(value), *value.plan)) return;
            if (value.plan->is_polymorphic) hash_ = mix_hash(hash_, value.plan->fields.size);
            if (plan.ownership != Ownership::unique &&
                !is_first_visit(make_object_block(*value.plan, value.address), shared_depth))
                return;
            break;
        case Opcode::unsupported: return static_cast<void>(check_access(plan.error, plan));
        case Opcode::null:
        case Opcode::ignored: return;
        case Opcode::bytes: hash_ = mix_bytes(hash_, value.address, plan.size); return;
        case Opcode::big_integer:
            hash_ = mix_bytes(hash_, value.address + (plan.number.is_big_endian ? plan.size - 8 : 0), 8);
            return;
        default:
            const UInt128 bits = get_comparable_bits(plan.number, value.address);
            hash_ = mix_hash(hash_, plan.size > sizeof bits.low ? mix_hash(bits.low, bits.high) : bits.low);
            return;
        }
    }
}

[[gnu::always_inline]] inline void Hasher::visit_next_part(Frame &frame) {
    const TypePlan &plan = *frame.plan;
    ElementCursor &cursor = frame.cursor;
    if (plan.opcode == Opcode::record) {
        const Run *run = mix_runs(hash_, frame.run, frame.address);
        if (run->field_index == plan.fields.size) return frames_.pop_back();
        frame.run = run + 1;
        cursor.index = run->field_index + 1;
        const FieldPlan &field = plan.fields[run->field_index];
        if ((field.flags & ALVIS_VALUE_SKIPPED) == 0 && is_field_active(field, frame.address) &&
            check_access(get_comparison_error(field), *field.plan))
            visit_value({field.plan, frame.address + field.offset}, frame.shared_depth);
        return;
    }
    if (frame.has_pending_value) {
        frame.has_pending_value = false;
        return visit_value({plan.element_plan, cursor.get_element()}, frame.shared_depth);
    }
    if (plan.is_keyed()) {
        if (cursor.index != 0) frame.entry_sum += hash_;
        hash_ = cursor.is_done() ? mix_hash(frame.outer_hash, frame.entry_sum) : 0;
        if (cursor.is_done()) keyed_depth_--;
    }
    if (cursor.is_done()) return frames_.pop_back();
    Byte *element = advance_cursor(plan, frame.address, cursor);
    frame.has_pending_value = plan.opcode == Opcode::map;
    if (plan.element_plan->opcode == Opcode::record && !frame.has_pending_value)
        return visit_record(*plan.element_plan, element, frame.shared_depth);
    visit_value(frame.has_pending_value ? ValueCursor{plan.key_plan, cursor.get_key()}
                                        : ValueCursor{plan.element_plan, element},
                frame.shared_depth);
}

alvis_status Hasher::compute_hash(ValueCursor value, uint64_t &hash, const void *view_end) {
    root_ = value;
    view_end_ = view_end;
    hash_ = 0;
    blocks_.clear();
    visit_value(value, 0);
    while (!frames_.empty() && status_ == ALVIS_OK) visit_next_part(frames_.back());
    hash = status_ == ALVIS_OK ? mix_hash(hash_, 0) : 0;
    return status_;
}

} // namespace alvis::runtime

using namespace alvis::runtime;

alvis_status alvis_hash(alvis_value value, uint64_t *hash, const alvis_allocator *allocator, alvis_error *error) {
    *hash = 0;
    ValueCursor root;
    if (const alvis_status status = open_root(value, root, error)) return status;
    Hasher hasher(get_allocator(allocator), *root.plan, error, false);
    const alvis_status status = hasher.compute_hash(root, *hash, value.end_);
    return status == ALVIS_OK ? report_success(error) : hasher.add_path(status);
}
