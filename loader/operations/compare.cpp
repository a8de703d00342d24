#include "loader/operations/comparison.hpp"
#include "loader/operations/root_value.hpp"

namespace alvis::runtime {
namespace {

template <class Native>
[[gnu::always_inline]] inline bool are_floats_equal(const Byte *left, const Byte *right) {
    const auto first = load<Native>(left);
    const auto second = load<Native>(right);
    return first == second || (__builtin_isnan(first) && __builtin_isnan(second));
}

[[gnu::always_inline]] inline bool are_strings_equal(const TypePlan &plan, const Byte *left, const Byte *right) {
    const Extent first = get_string_extent(plan, left);
    const Extent second = get_string_extent(plan, right);
    return first.count == second.count && are_bytes_equal(first.data, second.data, first.count * plan.stride);
}

// Returns the first run that differs or is not a leaf.
[[gnu::always_inline]] inline const Run *skip_equal_runs(const Run *run, const Byte *left, const Byte *right) {
    for (;; run++) {
        const Byte *first = left + run->offset;
        const Byte *second = right + run->offset;
        if (run->kind == Run::Kind::string) {
            if (!are_strings_equal(*run->plan, first, second)) return run;
        } else if (run->kind == Run::Kind::bytes) {
            if (!are_bytes_equal(first, second, run->size)) return run;
        } else if (run->kind == Run::Kind::field ||
                   !(run->kind == Run::Kind::float64 ? are_floats_equal<double>(first, second)
                                                     : are_floats_equal<float>(first, second))) {
            return run;
        }
    }
}

// The number of leading elements that are equal and need no frame.
size_t count_equal_leaves(const TypePlan &plan, Extent left, Extent right) {
    const TypePlan &element = *plan.element_plan;
    const size_t count = min(left.count, right.count);
    size_t index = 0;
    const auto count_while = [&](auto is_equal) {
        while (index < count && is_equal(left.data + (index * plan.stride), right.data + (index * plan.stride)))
            index++;
        return index;
    };
    if (!element.has(property::has_padding))
        return are_bytes_equal(left.data, right.data, count * plan.stride) ? count : 0;
    if (element.opcode == Opcode::text && has_standard_extent(element))
        return count_while(
            [&](const Byte *first, const Byte *second) { return are_strings_equal(element, first, second); });
    if (element.opcode == Opcode::floating && element.number.is_native && element.size >= sizeof(float))
        return element.size == sizeof(float) ? count_while(are_floats_equal<float>)
                                             : count_while(are_floats_equal<double>);
    const Run *runs = element.opcode == Opcode::record ? element.get_table<Run>(TableSlot::runs) : nullptr;
    if (runs == nullptr || element.has(property::has_pointers)) return 0;
    return count_while([&](const Byte *first, const Byte *second) {
        return skip_equal_runs(runs, first, second)->field_index == element.fields.size;
    });
}

bool are_leaves_equal(ValueCursor left, ValueCursor right) {
    const TypePlan &plan = *left.plan;
    if (plan.opcode == Opcode::null || plan.opcode == Opcode::ignored) return true;
    if (plan.opcode == Opcode::bytes || plan.opcode == Opcode::big_integer)
        return are_bytes_equal(left.address, right.address, plan.size);
    return get_comparable_bits(plan.number, left.address) == get_comparable_bits(right.plan->number, right.address);
}

} // namespace

bool Comparison::check_access(AccessError access_error, const TypePlan &subject) {
    if (access_error == AccessError::none) return true;
    is_stopped_ = true;
    status_ = report_access_error(error_, access_error, subject, *roots_[0].plan, allocator_);
    return false;
}

[[gnu::cold]] void Comparison::report_difference(ValueCursor left, ValueCursor right, Pass pass,
                                                 bool differs_in_sharing) {
    if (pass != pass_) return;
    has_difference_ = true;
    is_stopped_ |= report_ == nullptr;
    // One report for a secret, however much of it differs.
    const bool is_redacted = redacted_depth_ != SIZE_MAX;
    if (is_stopped_ || (is_redacted && is_secret_reported_)) return;
    is_secret_reported_ = true;
    const PathText path = make_path(frames_.begin(), frames_.begin() + min(frames_.size(), redacted_depth_));
    const auto make_side = [&](ValueCursor side, const alvis_value &root) {
        const unsigned flags =
            (root.flags & value_flag::inherited) | (is_redacted ? value_flag::redacted : 0U) | value_flag::element;
        return side.plan != nullptr ? make_value(side, flags, root.end_) : make_failed_value(ALVIS_NOT_FOUND);
    };
    const alvis_difference difference{path.c_str(), make_side(left, *values_[0]), make_side(right, *values_[1]),
                                      differs_in_sharing ? 1 : 0};
    is_stopped_ = report_(context_, &difference) != 0;
}

[[gnu::always_inline]] inline Comparison::Frame *Comparison::push_frame(const TypePlan &plan, Byte *left, Byte *right) {
    Frame *frame = frames_.emplace_back();
    if (frame == nullptr) {
        check_access(AccessError::no_memory, plan);
        return nullptr;
    }
    frame->plan = &plan;
    frame->address = left;
    frame->right = right;
    frame->cursor.index = 0;
    return frame;
}

[[gnu::always_inline]] inline void Comparison::compare_records(const TypePlan &plan, Byte *left, Byte *right) {
    const Run *run = get_run_table(plan);
    if (run == nullptr) return static_cast<void>(check_access(AccessError::no_memory, plan));
    run = skip_equal_runs(run, left, right);
    if (run->field_index == plan.fields.size) return;
    if (Frame *frame = push_frame(plan, left, right)) {
        frame->cursor.index = run->field_index;
        frame->run = skip_field_runs(run);
    }
}

void Comparison::compare_containers(ValueCursor left, ValueCursor right) {
    const TypePlan &plan = *left.plan;
    const bool is_pointer = plan.is_raw_pointer() || plan.storage == Storage::intrusive_list;
    if (is_pointer && !compare_pointers(left, right)) return;
    ElementCursor first;
    ElementCursor second;
    if (!check_access(open_cursor(plan, left.address, first, values_[0]->end_), plan) ||
        !check_access(open_cursor(*right.plan, right.address, second, values_[1]->end_), plan))
        return;
    if (plan.is_contiguous() && pass_ == Pass::ranges)
        add_range(first.get_extent().data, second.get_extent().data, min(first.count, second.count) * plan.stride);
    // Strings are equal by their characters, whether they are shared or not.
    if (plan.opcode == Opcode::text) {
        if (first.count != second.count ||
            !are_bytes_equal(first.get_extent().data, second.get_extent().data, first.count * plan.stride))
            report_difference(left, right);
        return;
    }
    if (first.count != second.count && report_ == nullptr) return report_difference(left, right);
    if ((first.count | second.count) == 0) return;
    if (is_pointer && !pair_blocks(make_array_block(plan, first.get_extent().data, first.count),
                                   make_array_block(plan, second.get_extent().data, second.count), left, right))
        return;
    if (plan.is_contiguous() && !plan.is_keyed() && right.plan->stride == plan.stride) {
        first.index = second.index = count_equal_leaves(plan, first.get_extent(), second.get_extent());
        if (first.is_done() && second.is_done()) return;
    }
    Frame *frame = push_frame(plan, left.address, right.address);
    if (frame == nullptr) return;
    frame->right_plan = right.plan;
    frame->cursor.count = first.count;
    frame->cursor.index = frame->right_cursor.index = first.index;
    frame->right_cursor.count = second.count;
    for (size_t word = 0; word < (plan.is_contiguous() ? 1 : 3); word++) {
        frame->cursor.iterator.state[word] = first.iterator.state[word];
        frame->right_cursor.iterator.state[word] = second.iterator.state[word];
    }
    frame->has_pending_value = false;
    frame->first_entry = SIZE_MAX;
    // Sorted containers are compared in step, unless their order is by address, or a diff must pair what both have.
    if (plan.is_keyed() &&
        (plan.is_unordered || report_ != nullptr ||
         (plan.opcode == Opcode::map ? plan.key_plan : plan.element_plan)->has(property::has_pointers)))
        match_entries(*frame);
}

void Comparison::compare_values(ValueCursor left, ValueCursor right) {
    while (true) {
        const TypePlan &plan = *left.plan;
        switch (plan.opcode) {
        case Opcode::record: return compare_records(plan, left.address, right.address);
        case Opcode::text:
        case Opcode::sequence:
        case Opcode::map: return compare_containers(left, right);
        case Opcode::wrapper:
            left = unwrap(plan, left.address);
            right = unwrap(*right.plan, right.address);
            break;
        case Opcode::optional:
        case Opcode::variant: {
            size_t indexes[2];
            const ValueCursor first = get_alternative(plan, left.address, indexes[0]);
            const ValueCursor second = get_alternative(plan, right.address, indexes[1]);
            if (first.plan == nullptr && second.plan == nullptr) return;
            if (first.plan != second.plan || indexes[0] != indexes[1]) return report_difference(left, right);
            left = first;
            right = second;
            break;
        }
        case Opcode::pointer:
            if (!compare_pointers(left, right) || !follow_pointers(left, right)) return;
            break;
        case Opcode::unsupported: return static_cast<void>(check_access(plan.error, plan));
        default:
            if (!are_leaves_equal(left, right)) report_difference(left, right);
            return;
        }
    }
}

[[gnu::always_inline]] inline void Comparison::compare_next_field(Frame &frame) {
    const TypePlan &plan = *frame.plan;
    if (redacted_depth_ == frames_.size()) redacted_depth_ = SIZE_MAX;
    // Fields are compared one by one from a run that differs until the next run starts.
    if (frame.cursor.index == frame.run->field_index) {
        const Run *run = skip_equal_runs(frame.run, frame.address, frame.right);
        if (run->field_index == plan.fields.size) return frames_.pop_back();
        frame.cursor.index = run->field_index;
        frame.run = skip_field_runs(run);
    }
    const FieldPlan &field = plan.fields[frame.cursor.index++];
    ValueCursor left{field.plan, frame.address + field.offset};
    ValueCursor right{field.plan, frame.right + field.offset};
    if (field.flags != 0 || field.union_case != nullptr || field.error != AccessError::none) [[unlikely]] {
        if ((field.flags & ALVIS_VALUE_SKIPPED) != 0) return;
        if ((field.flags & ALVIS_VALUE_REDACTED) != 0 && redacted_depth_ == SIZE_MAX) {
            redacted_depth_ = frames_.size();
            is_secret_reported_ = false;
        }
        if (!is_field_active(field, frame.address)) left.plan = nullptr;
        if (!is_field_active(field, frame.right)) right.plan = nullptr;
        if (left.plan != right.plan) return report_difference(left, right);
        if (left.plan == nullptr || !check_access(get_comparison_error(field), *field.plan)) return;
    }
    compare_values(left, right);
}

[[gnu::always_inline]] inline void Comparison::compare_next_element(Frame &frame) {
    const TypePlan &plan = *frame.plan;
    const TypePlan *element = plan.element_plan;
    if (frame.has_pending_value) {
        frame.has_pending_value = false;
        return compare_values({element, frame.cursor.get_element()}, {element, frame.right_cursor.get_element()});
    }
    if (frame.first_entry != SIZE_MAX) return compare_next_entry(frame);
    const bool has_left = frame.cursor.index < frame.cursor.count;
    const bool has_right = !frame.right_cursor.is_done();
    if (!has_left && !has_right) return frames_.pop_back();
    Byte *left = has_left ? advance_cursor(plan, frame.address, frame.cursor) : nullptr;
    Byte *right = has_right ? advance_cursor(*frame.right_plan, frame.right, frame.right_cursor) : nullptr;
    if (has_left != has_right) {
        frame.cursor.index = max(frame.cursor.index, frame.right_cursor.index);
        return report_difference({has_left ? element : nullptr, left}, {has_right ? element : nullptr, right});
    }
    if (pass_ == Pass::ranges && !plan.is_contiguous()) add_range(left, right, element->size);
    if (plan.opcode == Opcode::map) {
        frame.has_pending_value = true;
        return compare_values({plan.key_plan, frame.cursor.get_key()}, {plan.key_plan, frame.right_cursor.get_key()});
    }
    element->opcode == Opcode::record ? compare_records(*element, left, right)
                                      : compare_values({element, left}, {element, right});
}

void Comparison::run_pass(Pass pass) {
    pass_ = pass;
    left_blocks_.clear();
    right_blocks_.clear();
    is_secret_reported_ = false;
    redacted_depth_ = ((values_[0]->flags | values_[1]->flags) & ALVIS_VALUE_REDACTED) != 0 ? 0 : SIZE_MAX;
    if (pass == Pass::ranges) add_range(roots_[0].address, roots_[1].address, roots_[0].plan->size);
    compare_values(roots_[0], roots_[1]);
    while (!frames_.empty() && !is_stopped_) {
        Frame &frame = frames_.back();
        frame.plan->opcode == Opcode::record ? compare_next_field(frame) : compare_next_element(frame);
    }
}

alvis_status Comparison::compare_roots(const alvis_value &left, const alvis_value &right) {
    values_[0] = &left;
    values_[1] = &right;
    if (const alvis_status status = open_root(left, roots_[0], error_)) return status;
    if (const alvis_status status = open_root(right, roots_[1], error_)) return status;
    if (roots_[0].plan != roots_[1].plan) [[unlikely]] {
        const TypePlan &first = *roots_[0].plan;
        const TypePlan &second = *roots_[1].plan;
        if (!is_same_type(alvis_type_resolve(left.type), alvis_type_resolve(right.type)))
            return report_error(error_, ALVIS_WRONG_KIND,
                                {"the values have different types: '", left.type, "' and '", right.type, "'"});
        if (!is_same_type(first.type, second.type)) {
            report_difference({&first, roots_[0].address}, {&second, roots_[1].address});
            return report_success(error_);
        }
        // One plan serves both sides, unless each finds its length or its bits in its own way.
        const bool has_own_plans =
            first.member_context != nullptr || second.member_context != nullptr || is_number(first.opcode);
        if (has_own_plans &&
            (first.opcode != second.opcode || first.opcode == Opcode::record || first.storage != second.storage))
            return report_error(error_, ALVIS_WRONG_KIND, {"the values have different annotations"});
        const bool prefers_second = second.has_context(context::foreign | context::uncertain) ||
                                    (first.key.type_ops == nullptr && first.key.context == 0);
        if (!has_own_plans) roots_[0].plan = roots_[1].plan = prefers_second ? &second : &first;
    }
    run_pass(Pass::values);
    if (has_unequal_borrowed_ && !is_stopped_) run_pass(Pass::ranges);
    if (has_unequal_borrowed_ && !is_stopped_) {
        sort_ranges();
        run_pass(Pass::borrowed);
    }
    return status_ == ALVIS_OK ? report_success(error_)
                               : add_error_path(error_, status_, frames_.begin(), frames_.end());
}

} // namespace alvis::runtime

using namespace alvis::runtime;

alvis_status alvis_diff(alvis_value left, alvis_value right, alvis_report report, void *context,
                        const alvis_allocator *allocator, alvis_error *error) {
    return Comparison(get_allocator(allocator), report, context, error).compare_roots(left, right);
}

alvis_status alvis_equal(alvis_value left, alvis_value right, int *equal, const alvis_allocator *allocator,
                         alvis_error *error) {
    Comparison comparison(get_allocator(allocator), nullptr, nullptr, error);
    const alvis_status status = comparison.compare_roots(left, right);
    *equal = status == ALVIS_OK && !comparison.has_difference() ? 1 : 0;
    return status;
}
