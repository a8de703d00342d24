#include "loader/object/object_builder.hpp"

#include "loader/abi/itanium.hpp"
#include "loader/core/platform.hpp"
#include "loader/object/allocation_graph.hpp"
#include "loader/plan/access_error.hpp"

namespace alvis::runtime {

using namespace property;

bool ObjectBuilder::report_error(alvis_status status, Message message) {
    status_ = runtime::report_error(error_, status, message);
    return false;
}

bool ObjectBuilder::report_access_error(AccessError access_error, const TypePlan &subject) {
    status_ = runtime::report_access_error(error_, access_error, subject, root_plan_, allocator_);
    return false;
}

bool ObjectBuilder::report_missing_ops(const TypePlan &plan, unsigned missing_property) {
    status_ = runtime::report_missing_ops(error_, (missing_property & lacks_constructor) != 0 ? "construct" : "fill",
                                          plan, missing_property);
    return false;
}

bool ObjectBuilder::charge_memory(size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size) || size > memory_left_)
        return report_error(ALVIS_TOO_LARGE, {"the new elements exceed the limit of ", limits_.memory,
                                              " bytes; set max_memory to raise it"});
    memory_left_ -= size;
    return true;
}

[[gnu::noinline]] bool ObjectBuilder::owns_memory(ValueCursor value) {
    if (limits_.may_release || !value.plan->has(has_raw_pointers)) return false;
    AllocationGraph graph(allocator_, AllocationGraph::Purpose::clear);
    // A pointer that has no annotation is not Alvis's to release.
    const alvis_status status = graph.collect_allocations(value, nullptr);
    return status == ALVIS_OK ? graph.get_blocks().size() > 1
                              : status == ALVIS_NO_MEMORY || status == ALVIS_NEEDS_ANNOTATION;
}

unsigned ObjectBuilder::get_new_flags(const TypePlan &plan, unsigned flags, bool is_constructed) {
    const bool lacks_defaults = !is_constructed && !has_constructor(plan);
    return (flags & target::is_redacted) | target::is_new | (lacks_defaults ? target::lacks_defaults : 0);
}

bool ObjectBuilder::store_bytes(Byte *address, const void *bytes, size_t size, unsigned flags) {
    if ((flags & target::is_const) != 0) {
        for (size_t index = 0; index < size; index++)
            if (address[index] != (bytes != nullptr ? *add_offset(bytes, index) : 0))
                return report_error(ALVIS_READ_ONLY);
        return true;
    }
    if ((flags & target::is_new) == 0 && !require_memory(log_.save_bytes(address, size))) return false;
    if (size != 0) bytes != nullptr ? __builtin_memcpy(address, bytes, size) : __builtin_memset(address, 0, size);
    return true;
}

bool ObjectBuilder::discard_value(const TypePlan &plan, Byte *object, unsigned flags, bool is_empty) {
    if ((flags & target::is_const) != 0) return report_error(ALVIS_READ_ONLY);
    const bool is_variant = plan.opcode == Opcode::variant;
    if (!is_variant && !can_clear(plan)) return report_missing_ops(plan);
    if (!is_empty && owns_memory({&plan, object}))
        return report_error(
            ALVIS_UNSAFE,
            {"its old value owns memory through raw pointers; call alvis_clear first, or set release_replaced"});
    if ((flags & target::is_new) == 0) {
        if (!is_empty && !UndoLog::can_stash(plan))
            return report_error(ALVIS_UNSAFE, {"cannot replace the value of '", plan.type,
                                               "': it has no move constructor that is noexcept"});
        if (!require_memory(is_empty ? log_.save_empty(plan, object) : log_.stash_object(plan, object))) return false;
    }
    if (!is_variant && (!is_empty || plan.type_ops->clear == nullptr)) clear_container(plan, object);
    return true;
}

Byte *ObjectBuilder::emplace_value(const TypePlan &plan, Byte *object, size_t index, const TypePlan &value_plan,
                                   unsigned &flags) {
    if (!can_emplace(plan)) {
        // An optional needs no operations of its own, if its value has them.
        plan.opcode == Opcode::optional &&value_plan.has(lacks_constructor)
            ? report_missing_ops(value_plan, lacks_constructor)
            : report_missing_ops(plan);
        return nullptr;
    }
    Byte *value = emplace_alternative(plan, object, index);
    if (value == nullptr)
        report_error(ALVIS_NO_MEMORY,
                     {"cannot construct '", value_plan.type, "': it has no default constructor, or that failed"});
    flags = get_new_flags(value_plan, flags, plan.type_ops->emplace != nullptr);
    return value;
}

Byte *ObjectBuilder::find_owned_target(const TypePlan &pointer, const Byte *slot) {
    Byte *target = load_target(pointer, slot);
    return target != nullptr && loader::module_holding(target) == nullptr ? target : nullptr;
}

bool ObjectBuilder::check_replaceable(const TypePlan &pointer, const Byte *slot, unsigned flags) {
    if (pointer.error != AccessError::none) return report_access_error(pointer.error, pointer);
    if (pointer.ownership != Ownership::owned)
        return report_error(ALVIS_UNSAFE,
                            {"the pointer is borrowed or managed by its class, so nothing would release new memory"});
    if (!limits_.may_release && find_owned_target(pointer, slot) != nullptr)
        return report_error(ALVIS_UNSAFE,
                            {"the pointer owns memory already; call alvis_clear first, or set release_replaced"});
    return (flags & target::is_const) == 0 || report_error(ALVIS_READ_ONLY);
}

bool ObjectBuilder::set_null(const TypePlan &pointer, Byte *slot, unsigned flags) {
    if (load<Byte *>(slot + pointer.layout.data_offset) == nullptr) return true;
    if (!pointer.is_raw_pointer()) return discard_value(pointer, slot, flags, false);
    if (Dependent *dependent = pointer.length == Length::counted ? find_dependent(pointer, slot) : nullptr)
        dependent->is_dropped = true;
    return check_replaceable(pointer, slot, flags) && store_bytes(slot, nullptr, sizeof(Byte *), flags);
}

Byte *ObjectBuilder::create_target(const TypePlan &pointer, Byte *slot, const TypePlan &plan, size_t extra_size,
                                   unsigned &flags) {
    const Byte *old_target = load_target(pointer, slot);
    const bool is_derived = !is_same_type(plan.type, pointer.element_plan->type);
    if (!charge_memory(1, plan.size + extra_size)) return nullptr;
    if (!pointer.is_raw_pointer()) {
        if (!discard_value(pointer, slot, flags, old_target == nullptr)) return nullptr;
        if (!is_derived) return emplace_value(pointer, slot, 0, plan, flags);
        if (pointer.type_ops->adopt_ == nullptr || plan.type_ops->create_ == nullptr) {
            report_error(ALVIS_UNSAFE, {"cannot construct '", plan.type,
                                        "': it needs a default constructor, and its base a virtual destructor"});
            return nullptr;
        }
        flags = get_new_flags(plan, flags, true);
        auto *object = static_cast<Byte *>(plan.type_ops->create_());
        Byte *base = object != nullptr ? locate_base(plan.type, object, pointer.element_plan->type) : nullptr;
        if (object != nullptr && base == nullptr) {
            destroy_object(plan, object);
            plan.type_ops->runtime_->deallocate(object, get_alignment(plan));
        }
        return require_memory(base != nullptr && pointer.type_ops->adopt_(slot, base) == 0) ? object : nullptr;
    }
    if (!check_replaceable(pointer, slot, flags)) return nullptr;
    if (plan.has(lacks_constructor | lacks_destructor)) {
        report_missing_ops(plan, lacks_constructor);
        return nullptr;
    }
    Byte *object = extra_size != 0 ? log_.allocate_memory(plan.size + extra_size, get_alignment(plan))
                                   : log_.allocate_object(plan);
    if (!require_memory(object != nullptr)) return nullptr;
    if (extra_size != 0) __builtin_memset(object, 0, plan.size + extra_size);
    flexible_capacity_ = extra_size;
    // A static that the pointer pointed to holds the defaults.
    const bool has_defaults = old_target != nullptr && !plan.has(is_nontrivial | has_flexible_array) && !is_derived;
    if (has_defaults) __builtin_memcpy(object, old_target, plan.size);
    const Byte *base = is_derived ? locate_base(plan.type, object, pointer.element_plan->type) : object;
    const Byte *stored = add_offset(base, 0 - pointer.layout.element_offset);
    if (!require_memory(base != nullptr) ||
        !store_bytes(slot, static_cast<const void *>(&stored), sizeof stored, flags))
        return nullptr;
    // In C, zeros are the defaults.
    flags = get_new_flags(plan, flags, has_defaults || plan.key.runtime == nullptr);
    return object;
}

Byte *ObjectBuilder::push_temporary(const TypePlan &plan, unsigned &flags) {
    const bool is_inline = temporaries_.empty() && plan.size <= inline_temporary_size;
    if (!require_memory(temporaries_.reserve_more(1))) return nullptr;
    auto *object =
        is_inline ? first_temporary_ : static_cast<Byte *>(allocate(allocator_, plan.size, get_alignment(plan)));
    const bool is_constructed = object != nullptr && (has_constructor(plan) ? plan.type_ops->construct(object) == 0
                                                                            : construct_object(plan, object));
    if (!is_constructed && object != first_temporary_) deallocate(allocator_, object);
    flags = get_new_flags(plan, flags, false);
    return require_memory(is_constructed && temporaries_.push_back({&plan, object})) ? object : nullptr;
}

void ObjectBuilder::pop_temporary() {
    const Temporary temporary = temporaries_.back();
    temporaries_.pop_back();
    destroy_object(*temporary.plan, temporary.object);
    if (temporary.object != first_temporary_) deallocate(allocator_, temporary.object);
}

} // namespace alvis::runtime
