#include "loader/object/lifetime.hpp"

#include "loader/support/number_store.hpp"

namespace alvis::runtime {
namespace {

using namespace property;

enum class Creation : uint8_t { construct, copy, move };

struct VectorPointers {
    Byte *begin;
    Byte *end;
    Byte *capacity_end;
};

VectorPointers load_pointers(const TypePlan &plan, const Byte *vector) {
    const ContainerLayout &layout = plan.layout;
    return {load<Byte *>(vector + layout.data_offset), load<Byte *>(vector + layout.size_offset),
            load<Byte *>(vector + layout.key_offset)};
}

void store_pointers(const TypePlan &plan, Byte *vector, const VectorPointers &pointers) {
    store(vector + plan.layout.data_offset, pointers.begin);
    store(vector + plan.layout.size_offset, pointers.end);
    store(vector + plan.layout.key_offset, pointers.capacity_end);
}

void set_engaged(const TypePlan &plan, Byte *optional, bool is_engaged) {
    const Operand &flag = plan.layout.discriminant;
    store_number(flag.layout, optional + flag.offset, Integer{{is_engaged ? 1U : 0U}});
}

void destroy_elements(const TypePlan &element, Byte *first, size_t count) {
    while (element.has(is_nontrivial) && count != 0) destroy_object(element, first + (--count * element.size));
}

void destroy_fields(const TypePlan &record, Byte *object, size_t count) {
    while (count-- != 0)
        if (const FieldPlan &field = record.fields[count]; field.plan->has(is_nontrivial))
            destroy_object(*field.plan, object + field.offset);
}

bool create_parts(Creation creation, const TypePlan &plan, Byte *target, Byte *source);

// The target already has the source's bytes, or zeros.
[[gnu::always_inline]] inline bool create_in_place(Creation creation, const TypePlan &plan, Byte *target,
                                                   Byte *source) {
    const alvis_type_ops &ops = *plan.type_ops;
    if (creation == Creation::construct)
        return ops.construct != nullptr ? ops.construct(target) == 0 : create_parts(creation, plan, target, source);
    if (!plan.has(is_nontrivial)) return true;
    if (creation == Creation::move && ops.move != nullptr) {
        ops.move(target, source);
        return true;
    }
    return ops.copy != nullptr ? ops.copy(target, source) == 0 : create_parts(creation, plan, target, source);
}

bool create_elements(Creation creation, const TypePlan &element, Byte *target, Byte *source, size_t count) {
    if (creation == Creation::construct ? is_number(element.opcode) : !element.has(is_nontrivial)) return true;
    for (size_t index = 0; index < count; index++) {
        if (create_in_place(creation, element, target + (index * element.size),
                            add_offset(source, index * element.size)))
            continue;
        destroy_elements(element, target, index);
        return false;
    }
    return true;
}

// Storage for `capacity` elements, whose first ones are copied or moved from `source`.
Byte *create_vector_storage(Creation creation, const TypePlan &plan, const VectorPointers &source, size_t capacity) {
    const size_t alignment = get_alignment(*plan.element_plan);
    const auto size = static_cast<size_t>(source.end - source.begin);
    if (capacity > PTRDIFF_MAX / plan.stride) return nullptr;
    auto *storage = static_cast<Byte *>(plan.key.runtime->allocate(capacity * plan.stride, alignment));
    if (storage == nullptr || size == 0) return storage;
    __builtin_memcpy(storage, source.begin, size);
    if (create_elements(creation, *plan.element_plan, storage, source.begin, size / plan.stride)) return storage;
    plan.key.runtime->deallocate(storage, alignment);
    return nullptr;
}

bool create_vector(Creation creation, const TypePlan &plan, Byte *target, Byte *source) {
    if (creation == Creation::construct) return true;
    const VectorPointers original = load_pointers(plan, source);
    const auto size = static_cast<size_t>(original.end - original.begin);
    if (creation == Creation::move || size == 0) {
        store_pointers(plan, creation == Creation::move ? source : target, {});
        return true;
    }
    Byte *storage = create_vector_storage(creation, plan, original, size / plan.stride);
    if (storage != nullptr) store_pointers(plan, target, {storage, storage + size, storage + size});
    return storage != nullptr;
}

bool create_parts(Creation creation, const TypePlan &plan, Byte *target, Byte *source) {
    if (plan.is_plain_vector) return create_vector(creation, plan, target, source);
    if (plan.opcode == Opcode::record) {
        for (size_t index = 0; index < plan.fields.size; index++) {
            const FieldPlan &field = plan.fields[index];
            if (field.union_case != nullptr ||
                create_in_place(creation, *field.plan, target + field.offset, add_offset(source, field.offset)))
                continue;
            destroy_fields(plan, target, index);
            return false;
        }
        return true;
    }
    if (plan.opcode == Opcode::sequence && plan.storage == Storage::in_place && !plan.is_flexible_array())
        return create_elements(creation, *plan.element_plan, target, source, plan.layout.capacity);
    size_t index = 0;
    ValueCursor held{};
    if (plan.opcode == Opcode::wrapper) held = unwrap(plan, target);
    if (plan.opcode == Opcode::optional) held = get_alternative(plan, target, index);
    return held.plan == nullptr || create_in_place(creation, *held.plan, held.address,
                                                   add_offset(source, static_cast<size_t>(held.address - target)));
}

bool create_object(Creation creation, const TypePlan &plan, Byte *target, Byte *source) {
    if (creation == Creation::construct)
        __builtin_memset(target, 0, plan.size);
    else
        __builtin_memcpy(target, source, plan.size);
    return create_in_place(creation, plan, target, source);
}

// The innermost part that lacks it for a reason of its own.
const TypePlan &find_lacking_part(const TypePlan &root, unsigned missing_property) {
    const TypePlan *plan = &root;
    for (unsigned depth = 0; depth < 64 && !plan->declares_copy && !plan->is_polymorphic; depth++) {
        const TypePlan *part =
            plan->is_plain_vector || plan->storage == Storage::in_place ? plan->element_plan : nullptr;
        for (const FieldPlan &field : plan->fields)
            if (plan->opcode == Opcode::record && field.plan->has(missing_property)) part = field.plan;
        if (part == nullptr || !part->has(missing_property)) break;
        plan = part;
    }
    return *plan;
}

} // namespace

bool construct_object(const TypePlan &plan, Byte *target) {
    return create_object(Creation::construct, plan, target, nullptr);
}

bool copy_object(const TypePlan &plan, Byte *target, const Byte *source) {
    return create_object(Creation::copy, plan, target, add_offset(source, 0));
}

bool move_object(const TypePlan &plan, Byte *target, Byte *source) {
    return create_object(Creation::move, plan, target, source);
}

void destroy_object(const TypePlan &plan, Byte *object) {
    if (!plan.has(is_nontrivial)) return;
    if (plan.type_ops->destroy != nullptr) return plan.type_ops->destroy(object);
    if (plan.is_plain_vector || plan.opcode == Opcode::optional) return clear_container(plan, object);
    if (plan.opcode == Opcode::record) return destroy_fields(plan, object, plan.fields.size);
    if (plan.opcode == Opcode::wrapper) return destroy_object(*plan.element_plan, unwrap(plan, object).address);
    if (plan.opcode == Opcode::sequence && plan.storage == Storage::in_place && !plan.is_flexible_array())
        destroy_elements(*plan.element_plan, object, plan.layout.capacity);
}

size_t get_alignment(const TypePlan &plan) {
    // The data's is inferred, and too low for a class that holds one that is only declared.
    const size_t implied = min(plan.size & (0 - plan.size), alignof(void *));
    return max(static_cast<size_t>(alvis_type_alignment(plan.key.type)), implied);
}

alvis_status report_missing_ops(alvis_error *error, const char *verb, const TypePlan &plan, unsigned missing_property) {
    const TypePlan &part = find_lacking_part(plan, missing_property);
    report_error(error, ALVIS_UNSAFE, {"cannot ", verb, " '", part.type, "': "});
    if (part.style == Style::view)
        append_message(error, {"it does not own its elements"});
    else if (part.type_ops->destroy == nullptr && part.type_ops->construct == nullptr &&
             part.type_ops->runtime_ == nullptr)
        append_message(error, {"no type operations are registered; add\nALVIS_REGISTER_TYPE(", part.type, ");"});
    else if (missing_property == lacks_copy)
        append_message(error, {"its type operations have no copy constructor; if it has one, add\ntemplate <> inline "
                               "constexpr bool alvis::is_copyable<",
                               part.type, "> = true;"});
    else
        append_message(error, {"its type operations do not support that; it may lack a public default constructor"});
    return ALVIS_UNSAFE;
}

void clear_container(const TypePlan &plan, Byte *object) {
    if (plan.type_ops->clear != nullptr) return plan.type_ops->clear(object);
    if (size_t index = 0; plan.opcode == Opcode::optional) {
        if (const ValueCursor held = get_alternative(plan, object, index); held.plan != nullptr)
            destroy_object(*held.plan, held.address);
        return set_engaged(plan, object, false);
    }
    // The storage goes too: libc++ may have poisoned its spare capacity for AddressSanitizer.
    const VectorPointers pointers = load_pointers(plan, object);
    if (pointers.begin == nullptr) return;
    destroy_elements(*plan.element_plan, pointers.begin,
                     static_cast<size_t>(pointers.end - pointers.begin) / plan.stride);
    plan.key.runtime->deallocate(pointers.begin, get_alignment(*plan.element_plan));
    store_pointers(plan, object, {});
}

bool reserve_from_layout(const TypePlan &plan, Byte *vector, size_t capacity) {
    const VectorPointers old = load_pointers(plan, vector);
    Byte *storage = create_vector_storage(Creation::move, plan, old, capacity);
    if (storage == nullptr) return false;
    destroy_object(plan, vector);
    store_pointers(plan, vector, {storage, storage + (old.end - old.begin), storage + (capacity * plan.stride)});
    return true;
}

Byte *append_from_layout(const TypePlan &plan, Byte *vector, size_t count, const void *source) {
    VectorPointers pointers = load_pointers(plan, vector);
    if (static_cast<size_t>(pointers.capacity_end - pointers.end) < count * plan.stride) {
        const size_t size = static_cast<size_t>(pointers.end - pointers.begin) / plan.stride;
        if (!reserve_from_layout(plan, vector, size + max(size, count))) return nullptr;
        pointers = load_pointers(plan, vector);
    }
    if (source != nullptr)
        __builtin_memcpy(pointers.end, source, count * plan.stride);
    else if (!construct_object(*plan.element_plan, pointers.end))
        return nullptr;
    store(vector + plan.layout.size_offset, pointers.end + (count * plan.stride));
    return pointers.end;
}

bool can_emplace(const TypePlan &plan) {
    return plan.type_ops->emplace != nullptr || (plan.opcode == Opcode::optional && plan.storage == Storage::in_place &&
                                                 can_clear(plan) && !plan.element_plan->has(lacks_constructor));
}

Byte *emplace_alternative(const TypePlan &plan, Byte *object, size_t index) {
    if (plan.type_ops->emplace != nullptr) return static_cast<Byte *>(plan.type_ops->emplace(object, index));
    Byte *held = object + plan.layout.data_offset;
    if (!construct_object(*plan.element_plan, held)) return nullptr;
    set_engaged(plan, object, true);
    return held;
}

} // namespace alvis::runtime
