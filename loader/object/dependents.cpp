// The part of the object builder for members that depend on others: arrays and pointers with a count, and unions with a
// selector. Their state is recorded when their struct is entered. The input then says by itself how long each array is
// and which member of each union it means, and at the struct's end the counts and selectors must agree with that.
#include "loader/object/object_builder.hpp"
#include "loader/plan/scalar_store.hpp"

namespace alvis::runtime {
namespace {

constexpr size_t no_parent = SIZE_MAX;

bool is_in_union(const FieldPlan &field, const UnionPlan *union_plan) {
    for (const UnionCase *each = field.union_case; each != nullptr; each = each->union_plan->enclosing_case)
        if (each->union_plan == union_plan) return true;
    return false;
}

bool is_dependent_array(const TypePlan &plan) {
    return plan.opcode != Opcode::unsupported && (plan.length == Length::counted || plan.is_flexible_array());
}

} // namespace

bool ObjectBuilder::begin_dependents(ValueCursor value, unsigned flags) {
    const bool is_added =
        value.plan->opcode == Opcode::record
            ? add_dependents(*value.plan, value.address, flags, no_parent, 0)
            : !is_dependent_array(*value.plan) ||
                  add_counted({.plan = value.plan, .record = value.address, .parent_index = no_parent, .flags = flags});
    flexible_capacity_ = 0;
    return require_memory(is_added);
}

bool ObjectBuilder::add_dependents(const TypePlan &record, Byte *object, unsigned flags, size_t parent_index,
                                   unsigned depth) {
    constexpr unsigned max_depth = 8;
    for (const FieldPlan &field : record.fields) {
        Dependent dependent{.field = &field, .record = object, .parent_index = parent_index, .flags = flags};
        if (!add_union(record, object, field.union_case, dependent)) return false;
        const TypePlan &plan = *field.plan;
        if (is_dependent_array(plan)) {
            dependent.plan = &plan;
            if (!add_counted(dependent)) return false;
        } else if (plan.opcode == Opcode::record && plan.member_context != nullptr && depth < max_depth) {
            // Its counts and selectors are this struct's members.
            if (!dependents_.push_back(dependent) ||
                !add_dependents(plan, object + field.offset, flags, dependents_.size() - 1, depth + 1))
                return false;
        }
    }
    return true;
}

bool ObjectBuilder::add_union(const TypePlan &record, Byte *object, const UnionCase *union_case,
                              const Dependent &base) {
    if (union_case == nullptr) return true;
    const UnionPlan *union_plan = union_case->union_plan;
    // A union's fields are neighbours, so it was added with the first of them.
    if (base.field != record.fields.begin() && is_in_union(base.field[-1], union_plan)) return true;
    if (!add_union(record, object, union_plan->enclosing_case, base)) return false;
    if (union_plan->conditions.size == 0) return true;
    Dependent dependent = base;
    dependent.union_plan = union_plan;
    dependent.old_value = get_active_member(*union_plan, object);
    dependent.is_zeroed = !is_active(dependent);
    for (const FieldPlan *field = base.field; field != record.fields.end() && is_in_union(*field, union_plan);
         field++) {
        // Only the class knows how to end one member's lifetime and to begin another's.
        if (field->plan->has(property::is_nontrivial)) dependent.holds_class = true;
        if (!dependent.is_zeroed && (field->flags & ALVIS_VALUE_UNCERTAIN) == 0 && is_field_active(*field, object))
            dependent.owned_memory |= owns_memory({field->plan, object + field->offset});
    }
    return dependents_.push_back(dependent);
}

bool ObjectBuilder::add_counted(Dependent dependent) {
    const TypePlan &plan = *dependent.plan;
    dependent.is_zeroed = !is_active(dependent);
    Extent extent{};
    if (plan.length != Length::counted)
        get_extent(plan, dependent.get_address(), extent);
    else if (!evaluate_count(plan, dependent.get_address(), extent.count) || extent.count > plan.layout.capacity)
        extent.count = 0;
    dependent.old_value = extent.count;
    // An object that exists has capacity only for the elements that it has.
    const size_t existing_count = extent.count + (plan.length == Length::terminated ? 1 : 0);
    dependent.capacity = flexible_capacity_ != 0 || (dependent.flags & target::is_new) != 0
                             ? (flexible_capacity_ + plan.size) / max<size_t>(plan.stride, 1)
                             : max(existing_count, plan.size / max<size_t>(plan.stride, 1));
    return dependents_.push_back(dependent);
}

bool ObjectBuilder::is_active(const Dependent &dependent) const {
    if (dependent.field == nullptr) return true;
    const UnionCase *union_case =
        dependent.union_plan != nullptr ? dependent.union_plan->enclosing_case : dependent.field->union_case;
    return is_case_active(union_case, dependent.record) &&
           (dependent.parent_index == no_parent || is_active(dependents_[dependent.parent_index]));
}

ObjectBuilder::Dependent *ObjectBuilder::find_dependent(const TypePlan &plan, const Byte *address) {
    for (Dependent *dependent = dependents_.end(); dependent-- != dependents_.begin();)
        if (dependent->plan == &plan && dependent->get_address() == address) return dependent;
    return nullptr;
}

// Another member starts as zeros.
bool ObjectBuilder::switch_member(Dependent &dependent) {
    if (dependent.holds_class)
        return report_error(ALVIS_UNSAFE,
                            {"changing the active member of a union that holds a class is not supported"});
    if (dependent.is_zeroed) return true;
    if (dependent.owned_memory)
        return report_error(ALVIS_UNSAFE,
                            {"the union's old member owns memory; call alvis_clear first, or set release_replaced"});
    Byte *start = dependent.record + dependent.union_plan->offset;
    for (Dependent *other = &dependent + 1;
         other != dependents_.end() &&
         to_integer(other->get_address()) - to_integer(start) < dependent.union_plan->size;
         other++)
        other->is_zeroed = true;
    return store_bytes(start, nullptr, dependent.union_plan->size, dependent.flags);
}

bool ObjectBuilder::activate_case(const UnionCase *union_case, Byte *record) {
    if (union_case == nullptr) return true;
    if (!activate_case(union_case->union_plan->enclosing_case, record)) return false;
    if (union_case->union_plan->conditions.size == 0) return true;
    const size_t member = union_case->is_default ? no_member : union_case->member_index;
    for (Dependent *dependent = dependents_.end(); dependent-- != dependents_.begin();) {
        if (dependent->union_plan != union_case->union_plan || dependent->record != record) continue;
        if (dependent->is_given)
            return dependent->new_value == member ||
                   report_error(ALVIS_AMBIGUOUS, {"another member of its union is given too"});
        dependent->is_given = true;
        dependent->new_value = member;
        return member == dependent->old_value || switch_member(*dependent);
    }
    return report_error(ALVIS_UNSAFE, {"the union's selector is a member that is not being read"});
}

bool ObjectBuilder::write_count(const Dependent &dependent, size_t count) {
    const Operand *operand = get_count_operand(*dependent.plan);
    if (operand == nullptr)
        return report_error(ALVIS_OUT_OF_RANGE,
                            {"the array has ", count, " elements, which is not what its count says"});
    Byte *address = add_offset(dependent.get_address(), operand->offset);
    if ((dependent.flags & target::is_const) != 0) return report_error(ALVIS_READ_ONLY);
    if ((dependent.flags & target::is_new) == 0 &&
        !require_memory(log_.save_bytes(address, operand->layout.get_stored_size())))
        return false;
    return store_count(*dependent.plan, dependent.get_address(), count) == ALVIS_OK ||
           report_error(ALVIS_OUT_OF_RANGE, {"the array has ", count, " elements, which its count member cannot hold"});
}

// Elements past the count are no part of the value. So those that leave it must own nothing, and the pointers of those
// that join it mean nothing yet.
bool ObjectBuilder::resize_in_place(const Dependent &dependent, size_t count) {
    const TypePlan &plan = *dependent.plan;
    if (plan.opcode == Opcode::text || dependent.is_zeroed || !plan.element_plan->has(property::has_raw_pointers) ||
        plan.element_plan->has(property::is_nontrivial))
        return true;
    Byte *elements = dependent.get_address();
    if (count > dependent.old_value)
        return dependent.is_given || store_bytes(elements + (dependent.old_value * plan.stride), nullptr,
                                                 (count - dependent.old_value) * plan.stride, dependent.flags);
    for (size_t index = count; index < dependent.old_value; index++)
        if (owns_memory({plan.element_plan, elements + (index * plan.stride)}))
            return report_error(ALVIS_UNSAFE,
                                {"its last elements own memory; call alvis_clear first, or set release_replaced"});
    return true;
}

// A count that the input left as it was follows its array.
bool ObjectBuilder::apply_count(Dependent &dependent) {
    const TypePlan &plan = *dependent.plan;
    size_t count = 0;
    const bool is_valid = evaluate_count(plan, dependent.get_address(), count);
    if (has_end_pointer(plan))
        return !(dependent.is_given || dependent.is_dropped) || write_count(dependent, dependent.new_value);
    if (!dependent.is_given || (is_valid && (count == dependent.new_value || count != dependent.old_value)))
        return true;
    return write_count(dependent, dependent.new_value);
}

bool ObjectBuilder::verify_count(Dependent &dependent, size_t first_index) {
    const TypePlan &plan = *dependent.plan;
    size_t count = 0;
    const bool is_valid = evaluate_count(plan, dependent.get_address(), count);
    if (plan.is_raw_pointer() && load<Byte *>(dependent.get_address()) == nullptr) {
        const Operand *operand = get_count_operand(plan);
        if (!dependent.is_dropped || operand == nullptr || count != dependent.old_value) return true;
        // A pointer that became null takes its count to 0, unless another member needs it.
        for (const Dependent &other :
             Span<Dependent>{dependents_.begin() + first_index, dependents_.size() - first_index}) {
            const Operand *other_operand =
                other.plan != nullptr && is_active(other) ? get_count_operand(*other.plan) : nullptr;
            if (other_operand != nullptr &&
                add_offset(other.get_address(), other_operand->offset) ==
                    add_offset(dependent.get_address(), operand->offset) &&
                (!other.plan->is_raw_pointer() || load<Byte *>(other.get_address()) != nullptr))
                return true;
        }
        return write_count(dependent, 0);
    }
    const bool is_fixed = !plan.is_raw_pointer() && !plan.is_flexible_array();
    if (!is_valid || count > plan.layout.capacity) return report_access_error(AccessError::invalid_count, plan);
    const size_t length = dependent.is_given ? dependent.new_value : is_fixed ? count : dependent.old_value;
    if (count != length)
        return report_error(ALVIS_OUT_OF_RANGE, {"the array has ", length, " elements, but its count is ", count});
    return plan.is_raw_pointer() || resize_in_place(dependent, count);
}

bool ObjectBuilder::end_dependents(size_t first_index, const FieldPlan *&failed_field) {
    for (const bool is_verifying : {false, true}) {
        for (size_t index = first_index; index < dependents_.size(); index++) {
            Dependent &dependent = dependents_[index];
            failed_field = dependent.field;
            if (dependent.union_plan != nullptr && !is_verifying) {
                const size_t member =
                    is_active(dependent) ? get_active_member(*dependent.union_plan, dependent.record) : SIZE_MAX;
                if (dependent.is_given && member != dependent.new_value)
                    return report_error(
                        ALVIS_WRONG_KIND,
                        {"the member of the union that is given is not the one that its selector names"});
                if (!dependent.is_given && member != dependent.old_value && is_active(dependent) &&
                    !switch_member(dependent))
                    return false;
            } else if (dependent.plan != nullptr && dependent.plan->length == Length::counted && is_active(dependent)) {
                if (!(is_verifying ? verify_count(dependent, first_index) : apply_count(dependent))) return false;
            }
        }
    }
    dependents_.set_size(first_index);
    return true;
}

} // namespace alvis::runtime
