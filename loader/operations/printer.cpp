#include "loader/operations/printer.hpp"

#include "loader/support/number_format.hpp"

namespace alvis::runtime {

Printer::Printer(OutputBuffer &out, const alvis_print_options *options, BlockLabeller *labeller)
    : out_(&out), options_(options != nullptr ? *options : alvis_print_options{}), labeller_(labeller),
      frames_(options_.allocator != nullptr ? *options_.allocator : page_allocator) {}

[[gnu::cold, gnu::noinline]] void Printer::write_cast(const char *prefix, alvis_type type, const char *declarator) {
    char name[384];
    if (is_dry_run_) return;
    out_->write(prefix);
    out_->write(alvis_spell_type(type, declarator, name, sizeof name, nullptr) == ALVIS_OK ? name : "auto");
    out_->write(')');
}

[[gnu::cold, gnu::noinline]] static void write_declarator(OutputBuffer &out, alvis_type type, const char *name) {
    char text[1024];
    const bool is_whole = alvis_spell_type(type, name, text, sizeof text, nullptr) == ALVIS_OK;
    out.write(is_whole ? text : "auto ");
    if (!is_whole) out.write(name);
}

void Printer::begin_declaration(const alvis_value &value) {
    if (options_.declare == nullptr) return;
    // The speller would take as long over a plain struct as all of a small value takes.
    if (const TypePlan *plan = get_plan(value); plan != nullptr && plan->tag != nullptr) {
        out_->write("struct ");
        out_->write(plan->tag);
        out_->write(' ');
        out_->write(options_.declare);
    } else {
        write_declarator(*out_, value.type, options_.declare);
    }
    out_->write(" = ");
}

void Printer::end_declaration() {
    if (options_.declare != nullptr) out_->write(";\n");
}

[[gnu::cold]] bool Printer::is_printing(size_t depth, const Byte *address) const {
    if (depth >= frames_.size()) return false;
    const Frame &frame = frames_[depth];
    return (frame.plan->opcode == Opcode::record ? frame.address : frame.cursor.get_extent().data) == address;
}

Printer::Frame *Printer::open_frame(ValueCursor value, const ElementCursor &cursor) {
    const TypePlan &plan = *value.plan;
    const bool is_complex = plan.style == Style::complex;
    const bool is_capped = options_.max_depth != 0 && frames_.size() >= options_.max_depth && !is_complex;
    Frame *frame = is_capped ? nullptr : frames_.emplace_back();
    if (frame == nullptr) {
        is_out_of_memory_ |= !is_capped;
        out_->write("{...}");
        return nullptr;
    }
    frame->plan = &plan;
    frame->address = value.address;
    frame->cursor = cursor;
    frame->has_pending_value = frame->has_unknown_rest = false;
    // Numbers stay on one line.
    frame->is_multiline =
        options_.indent != 0 && !is_complex &&
        (plan.opcode == Opcode::map || plan.element_plan == nullptr || !is_number(plan.element_plan->opcode));
    out_->write(is_complex ? "CMPLX(" : "{");
    is_first_ = true;
    return frame;
}

void Printer::close_frame() {
    const Frame &frame = frames_.back();
    if (frame.has_unknown_rest) out_->write(" /* unknown dynamic type */");
    if (frame.is_multiline && !is_first_) out_->write_line_break((frames_.size() - 1) * options_.indent);
    out_->write(frame.plan->style == Style::complex ? ')' : '}');
    is_first_ = false;
    frames_.pop_back();
}

[[gnu::always_inline]] inline void Printer::write_separator(const Frame &frame) {
    char *position = out_->reserve(2);
    __builtin_memcpy(position, ", ", 2);
    out_->set_position(position + (is_first_ ? 0 : frame.is_multiline ? 1 : 2));
    if (frame.is_multiline) out_->write_line_break(frames_.size() * options_.indent);
    is_first_ = false;
}

[[gnu::cold]] void Printer::write_container(ValueCursor value) {
    const TypePlan &plan = *value.plan;
    const bool is_pointer = plan.is_raw_pointer() || plan.storage == Storage::intrusive_list;
    const Byte *target = is_pointer ? load<Byte *>(value.address) : nullptr;
    const bool is_followed =
        plan.opcode == Opcode::text || (labeller_ != nullptr && plan.ownership != Ownership::borrowed);
    if (is_pointer && (target == nullptr || !is_followed)) return write_address(plan, target);
    ElementCursor cursor;
    AccessError error = open_cursor(plan, value.address, cursor, space_, view_end_);
    const Extent extent = cursor.get_extent();
    const size_t shown_count = options_.max_elements != 0 ? min(extent.count, options_.max_elements) : extent.count;
    // What is in place was checked with its holder, unless it extends past that.
    if (error == AccessError::none && plan.is_contiguous() &&
        (plan.storage != Storage::in_place || (plan.is_flexible_array() && view_end_ == nullptr)) &&
        (extent.count > PTRDIFF_MAX / max<size_t>(plan.stride, 1) ||
         !space_.is_readable(extent.data, shown_count * plan.stride)))
        error = AccessError::unreadable;
    if (error != AccessError::none) {
        if (is_pointer) write_address(plan, target);
        return is_pointer ? out_->write(" /* unreadable */") : write_error(error);
    }
    if (plan.opcode == Opcode::text) return write_text(extent, plan.stride);
    if (!is_pointer || labeller_->enter_block(*labeller_, *this, plan, *plan.element_plan, extent, target))
        open_frame(value, cursor);
}

// Returns whether its dynamic type is known.
[[gnu::cold]] bool Printer::enter_dynamic_type(ValueCursor &value, bool names_type) {
    ValueCursor whole = value;
    if (resolve_dynamic_type(whole, options_.plain_addresses == 0) != AccessError::none ||
        !space_.is_readable(whole.address, whole.plan->size))
        return false;
    if (whole.plan != value.plan || names_type) write_cast("(", whole.plan->type);
    value = whole;
    return true;
}

// Makes `value` the pointer's target, or else writes all there is to write and returns false.
[[gnu::cold]] bool Printer::follow_pointer(ValueCursor &value) {
    const TypePlan &plan = *value.plan;
    const Byte *address = load<Byte *>(value.address + plan.layout.data_offset);
    if (Extent text; options_.plain_addresses == 0 && find_string_literal(plan, value.address, text)) {
        write_text(text, 1);
        return false;
    }
    const bool is_followed = address != nullptr && plan.ownership != Ownership::borrowed &&
                             plan.error <= AccessError::unknown_ownership &&
                             (labeller_ != nullptr || !plan.is_raw_pointer());
    const ValueCursor target{is_followed ? get_target_plan(plan) : nullptr, load_target(plan, value.address)};
    const char *remark = target.plan != nullptr && !space_.is_readable(target.address, target.plan->size)
                             ? " /* unreadable */"
                             : nullptr;
    // Without labels, a cycle is found among the last frames, or else at the last depth that is a power of two.
    for (size_t distance = 1;
         labeller_ == nullptr && target.plan != nullptr && distance <= min<size_t>(frames_.size(), 64); distance++) {
        const Frame &frame = frames_[distance < 64 ? frames_.size() - distance
                                                   : (size_t{1} << (UInt128{frames_.size()}.bit_width() - 1)) - 1];
        const bool is_within = to_integer(target.address) - to_integer(frame.address) < frame.plan->size;
        if (frame.plan->opcode == Opcode::record && is_within &&
            (frame.plan->is_polymorphic ? target.plan->is_polymorphic
                                        : is_same_type(frame.plan->type, target.plan->type)))
            remark = " /* cycle */";
    }
    if (target.plan == nullptr || remark != nullptr) {
        write_address(plan, address);
        if (remark != nullptr) out_->write(remark);
        return false;
    }
    if (labeller_ != nullptr &&
        !labeller_->enter_block(*labeller_, *this, plan, *target.plan, {target.address, 1}, address))
        return false;
    // A compound literal of a scalar has braces of its own.
    const Opcode opcode = target.plan->opcode;
    if (plan.is_raw_pointer() && opcode != Opcode::record &&
        (opcode != Opcode::sequence || target.plan->is_raw_pointer())) {
        open_frame(value, {0, 1, {.state = {to_integer(target.address)}}});
        return false;
    }
    value = target;
    return true;
}

void Printer::write_part(ValueCursor value, bool is_indirect, bool names_type) {
    for (size_t index = 0;;) {
        const TypePlan &plan = *value.plan;
        if (plan.opcode < Opcode::text)
            return is_number(plan.opcode) ? write_number(plan, value.address) : write_leaf(plan, value.address);
        if (plan.opcode < Opcode::record) return write_container(value);
        if (plan.opcode == Opcode::record) {
            const bool is_known = !is_indirect || !plan.is_polymorphic || enter_dynamic_type(value, names_type);
            if (Frame *frame = open_frame(value, {})) frame->has_unknown_rest = !is_known;
            return;
        }
        is_indirect = plan.opcode == Opcode::pointer;
        if (plan.opcode == Opcode::pointer) {
            if (!follow_pointer(value)) return;
        } else if (plan.opcode == Opcode::wrapper) {
            value = unwrap(plan, value.address, space_);
            if (plan.storage == Storage::virtual_base && !space_.is_readable(value.address, value.plan->size))
                return write_error(AccessError::unreadable);
        } else {
            value = get_alternative(plan, value.address, index);
            if (value.plan == nullptr)
                return out_->write(plan.opcode == Opcode::optional ? "nullopt" : "{/* valueless */}");
            if (plan.style == Style::expected && index != 0) out_->write("(unexpected)");
            if (plan.opcode != Opcode::variant || plan.style == Style::expected || !names_type) continue;
            // Alternatives may have one type.
            out_->write("/* index ");
            write_unsigned(*out_, index);
            write_cast(" */ (", value.plan->key.type);
        }
    }
}

void Printer::write_fields(Frame &frame) {
    const TypePlan &plan = *frame.plan;
    const bool has_names = plan.style != Style::tuple && plan.style != Style::complex;
    while (frame.cursor.index < plan.fields.size) {
        const FieldPlan &field = plan.fields[frame.cursor.index++];
        if ((field.flags & (ALVIS_VALUE_SKIPPED | ALVIS_VALUE_REDACTED)) != 0 ||
            !is_field_active(field, frame.address) || (is_dry_run_ && is_number(field.plan->opcode)))
            continue;
        write_separator(frame);
        if (constexpr size_t max_short_size = 48;
            has_names && field.qualifier == nullptr && field.name_size <= max_short_size) {
            char *position = out_->reserve(max_short_size + 5);
            *position++ = '.';
            for (size_t index = 0; index < field.name_size; index++) *position++ = field.name[index];
            __builtin_memcpy(position, " = ", 4);
            out_->set_position(position + 3);
        } else if (has_names) {
            for (const char *piece : {".", field.qualifier != nullptr ? field.qualifier : "",
                                      field.qualifier != nullptr ? "::" : "", field.name, " = "})
                out_->write(piece);
        }
        if (!is_number(field.plan->opcode)) return write_part({field.plan, frame.address + field.offset}, false);
        write_number(*field.plan, frame.address + field.offset);
    }
    close_frame();
}

void Printer::write_next_element(Frame &frame) {
    const TypePlan &plan = *frame.plan;
    ElementCursor &cursor = frame.cursor;
    const TypePlan *element = plan.opcode == Opcode::pointer ? get_target_plan(plan) : plan.element_plan;
    if (frame.has_pending_value) {
        frame.has_pending_value = false;
        out_->write("] = ");
        return write_part({element, cursor.get_element()}, false);
    }
    if (cursor.is_done()) return close_frame();
    write_separator(frame);
    if (options_.max_elements != 0 && cursor.index >= options_.max_elements) {
        out_->write("...");
        return close_frame();
    }
    Byte *address = plan.opcode == Opcode::pointer ? cursor.get_extent().data + cursor.index++
                                                   : advance_cursor(plan, frame.address, cursor, space_);
    frame.has_pending_value = plan.opcode == Opcode::map;
    if (plan.opcode != Opcode::pointer && !plan.is_contiguous() &&
        (!space_.is_readable(address, max<size_t>(element->size, 1)) ||
         (frame.has_pending_value && !space_.is_readable(cursor.get_key(), plan.key_plan->size)))) {
        write_error(AccessError::unreadable);
        return close_frame();
    }
    if (!frame.has_pending_value) return write_part({element, address}, false);
    out_->write('[');
    write_part({plan.key_plan, cursor.get_key()}, false);
}

void Printer::write_value(const alvis_value &value, bool names_root_type) {
    if ((value.flags & ALVIS_VALUE_REDACTED) != 0) return out_->write("{/* redacted */}");
    const TypePlan *plan = get_plan(value);
    is_out_of_memory_ |= plan == nullptr;
    if (plan == nullptr) return;
    view_end_ = value.end_;
    frames_.clear();
    write_part({plan, static_cast<Byte *>(value.address)}, (value.flags & ALVIS_VALUE_INDIRECT) != 0 || names_root_type,
               names_root_type);
    while (!frames_.empty() && !out_->is_stopped()) {
        Frame &frame = frames_.back();
        frame.plan->opcode == Opcode::record ? write_fields(frame) : write_next_element(frame);
    }
}

} // namespace alvis::runtime

using namespace alvis::runtime;

[[gnu::noinline]] static alvis_status print_value(const alvis_output &output, const alvis_value &value,
                                                  const alvis_print_options *options) {
    char storage[print_storage_size];
    OutputBuffer out(output, {storage, sizeof storage}, options != nullptr ? options->max_length : 0);
    if (value.type.data == nullptr) {
        const alvis_status status = alvis_type_status(value.type);
        // Few look at what ALVIS_PRINT returns.
        if (options != nullptr && options->declare != nullptr)
            for (const char *piece : {"/* ", options->declare, ": ", alvis_status_text(status), " */\n"})
                out.write(piece);
        return out.finish(status);
    }
    Printer printer(out, options);
    printer.begin_declaration(value);
    printer.write_value(value);
    printer.end_declaration();
    return out.finish(printer.get_status());
}

alvis_status alvis_print(alvis_output output, alvis_value value, const alvis_print_options *options) {
    // The plan is compiled first, so that the compiler and the printer are not on the stack together.
    if (value.type.data != nullptr) value.plan_ = get_plan(value);
    return print_value(output, value, options);
}

alvis_status alvis_print_named_(alvis_output output, alvis_value value, const char *name) {
    const alvis_print_options options{.declare = name};
    return alvis_print(output, value, &options);
}
