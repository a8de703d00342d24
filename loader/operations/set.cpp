#include "format/utf8.hpp"
#include "loader/object/lifetime.hpp"
#include "loader/operations/access.hpp"
#include "loader/plan/access_error.hpp"
#include "loader/plan/scalar_store.hpp"
#include "loader/support/number_store.hpp"
#include "loader/support/same_type.hpp"
#include "loader/support/small_vector.hpp"
#include "loader/support/unicode.hpp"

namespace alvis::runtime {
namespace {

// Calls `assign` with the innermost value at the location. An empty optional first gets a value, and loses it again if
// that fails.
template <class Assign>
alvis_status assign_innermost(Location location, Assign assign) {
    if (location.cursor.plan->opcode >= Opcode::record) unwrap_location(location);
    if (!is_writable(location.flags)) return ALVIS_READ_ONLY;
    const ValueCursor outer = location.cursor;
    if (outer.plan->opcode != Opcode::optional) return assign(location);
    if (!can_emplace(*outer.plan) || !can_clear(*outer.plan)) return ALVIS_UNSAFE;
    if (emplace_alternative(*outer.plan, outer.address, 0) == nullptr) return ALVIS_NO_MEMORY;
    const alvis_status status = assign_innermost(location, assign);
    if (status != ALVIS_OK) clear_container(*outer.plan, outer.address);
    return status;
}

template <class Number>
alvis_status assign_number(const Location &location, const Number &number) {
    return assign_innermost(location, [&](const Location &target) {
        return store_scalar(*target.cursor.plan, target.cursor.address, number);
    });
}

template <class Number>
alvis_status set_number(const alvis_value &value, const char *path, const Number &number) {
    Location location;
    const alvis_status status = find_location(value, path, location);
    return status != ALVIS_OK ? status : assign_number(location, number);
}

// `text` has the plan's code units.
alvis_status assign_units(ValueCursor target, Extent text) {
    const TypePlan &plan = *target.plan;
    if (plan.type_ops->assign_text != nullptr)
        return plan.type_ops->assign_text(target.address, text.data, text.count) == 0 ? ALVIS_OK : ALVIS_NO_MEMORY;
    if (plan.storage != Storage::in_place) return plan.is_raw_pointer() ? ALVIS_WRONG_KIND : ALVIS_UNSAFE;
    const bool needs_terminator =
        plan.length == Length::terminated || (plan.length == Length::trimmed && plan.has_context(context::uncertain));
    if (plan.is_flexible_array() || text.count + (needs_terminator ? 1 : 0) > plan.layout.capacity)
        return ALVIS_OUT_OF_RANGE;
    if (size_t count = 0;
        plan.length == Length::counted && !(evaluate_count(plan, target.address, count) && count == text.count))
        if (const alvis_status status =
                get_count_operand(plan) != nullptr ? store_count(plan, target.address, text.count) : ALVIS_OUT_OF_RANGE)
            return status;
    if (text.count != 0) __builtin_memmove(target.address, text.data, text.count * plan.stride);
    __builtin_memset(target.address + (text.count * plan.stride), 0, (plan.layout.capacity - text.count) * plan.stride);
    return ALVIS_OK;
}

alvis_status assign_utf8(ValueCursor target, Text text) {
    const size_t unit_size = target.plan->stride;
    if (unit_size == 1) return assign_units(target, {add_offset(text.begin, 0), text.size()});
    for (Text rest = text; !rest.empty(); rest.begin += format::utf8_length(rest))
        if (format::utf8_length(rest) == 0) return ALVIS_BAD_TEXT;
    SmallVector<Byte, 256> units(page_allocator);
    if (!units.reserve_more(text.size() * unit_size)) return ALVIS_NO_MEMORY;
    return assign_units(target, {units.begin(), widen_utf8(text, units.begin(), unit_size)});
}

alvis_status assign_parsed(ValueCursor target, Text text) {
    const TypePlan &plan = *target.plan;
    if (plan.opcode == Opcode::text) return assign_utf8(target, text);
    if (plan.opcode > Opcode::big_integer) return ALVIS_WRONG_KIND;
    if (plan.opcode != Opcode::character) {
        const alvis_status status = store_parsed_scalar(plan, target.address, text);
        return status == ALVIS_WRONG_KIND ? ALVIS_OUT_OF_RANGE : status;
    }
    if (text.size() > 1) return ALVIS_OUT_OF_RANGE;
    return store_scalar(plan, target.address,
                        Integer::from_signed(plan.number.is_signed ? int64_t{static_cast<signed char>(*text.begin)}
                                                                   : *text.begin & 0xff));
}

// As C allows: to the same type or void, or from void, and without losing const.
bool may_point_to(alvis_type pointee, alvis_type source, bool is_source_const) {
    const auto is_const = [](alvis_type type) { return (alvis_type_qualifiers(type) & ALVIS_CONST) != 0; };
    const auto is_void = [](alvis_type type) { return alvis_type_kind(alvis_type_resolve(type)) == ALVIS_KIND_VOID; };
    if ((is_const(source) || is_source_const) && !is_const(pointee)) return false;
    return is_void(pointee) || is_void(source) || is_interchangeable(pointee, source);
}

alvis_status assign_pointer(const Location &target, const Location &source) {
    const TypePlan &plan = *target.cursor.plan;
    const TypePlan &source_plan = *source.cursor.plan;
    if (plan.size != sizeof(void *) || ((target.flags | source.flags) & ALVIS_VALUE_VIEW) != 0) return ALVIS_UNSAFE;
    const alvis_kind kind = alvis_type_kind(source_plan.type);
    const alvis_type pointee = alvis_type_target(plan.type);
    Byte *pointer = kind == ALVIS_KIND_POINTER ? load<Byte *>(source.cursor.address) : source.cursor.address;
    if (kind == ALVIS_KIND_ARRAY || kind == ALVIS_KIND_POINTER) {
        if (!may_point_to(pointee, alvis_type_target(source_plan.type),
                          kind == ALVIS_KIND_ARRAY && (source.flags & ALVIS_VALUE_CONST) != 0))
            return ALVIS_WRONG_KIND;
    } else if (source_plan.opcode == Opcode::null) {
        pointer = nullptr;
    } else if (kind != ALVIS_KIND_FUNCTION || !is_interchangeable(pointee, source_plan.type)) {
        return ALVIS_WRONG_KIND;
    }
    if (plan.number.is_volatile)
        return store_number(plan.number, target.cursor.address, Integer{{to_integer(pointer)}});
    store(target.cursor.address, pointer);
    return ALVIS_OK;
}

// The copy is made first, so that a failure changes nothing.
alvis_status assign_from_layout(const TypePlan &plan, Byte *target, const Byte *source) {
    auto *copy = static_cast<Byte *>(allocate(get_allocator(nullptr), plan.size, get_alignment(plan)));
    const bool is_copied = copy != nullptr && copy_object(plan, copy, source);
    if (is_copied) {
        destroy_object(plan, target);
        move_object(plan, target, copy);
        destroy_object(plan, copy);
    }
    deallocate(get_allocator(nullptr), copy);
    return is_copied ? ALVIS_OK : ALVIS_NO_MEMORY;
}

alvis_status assign_object(const Location &target, const Location &source) {
    const TypePlan &plan = *target.cursor.plan;
    const TypePlan &source_plan = *source.cursor.plan;
    if (!is_writable(target.flags) || (plan.has(property::has_const) && (target.flags & ALVIS_VALUE_UNLOCKED) == 0))
        return ALVIS_READ_ONLY;
    if (plan.size != source_plan.size || plan.opcode == Opcode::unsupported) return ALVIS_UNSAFE;
    // Its dynamic type is unknown, so it would be sliced.
    if (plan.is_polymorphic && ((target.flags | source.flags) & ALVIS_VALUE_INDIRECT) != 0) return ALVIS_UNSAFE;
    if (!plan.has(property::is_nontrivial) || (source_plan.type_ops->flags & ALVIS_OPS_TRIVIALLY_COPYABLE) != 0) {
        __builtin_memmove(target.cursor.address, source.cursor.address, plan.data_size);
        return ALVIS_OK;
    }
    if (((target.flags | source.flags) & (ALVIS_VALUE_VIEW | ALVIS_VALUE_UNCERTAIN)) != 0) return ALVIS_UNSAFE;
    for (const TypePlan *each : {&plan, &source_plan})
        if (each->type_ops->assign != nullptr)
            return each->type_ops->assign(target.cursor.address, source.cursor.address) == 0 ? ALVIS_OK
                                                                                             : ALVIS_NO_MEMORY;
    for (const TypePlan *each : {&plan, &source_plan})
        if (!each->has(property::lacks_copy | property::lacks_destructor | property::has_throwing_move))
            return assign_from_layout(*each, target.cursor.address, source.cursor.address);
    return ALVIS_UNSAFE;
}

alvis_status assign_converted(const Location &target, const Location &source) {
    const TypePlan &plan = *target.cursor.plan;
    const TypePlan &source_plan = *source.cursor.plan;
    if (is_integral(source_plan.opcode))
        return store_scalar(plan, target.cursor.address, read_integer(source_plan.number, source.cursor.address));
    if (source_plan.opcode == Opcode::floating)
        return store_scalar(plan, target.cursor.address, read_float(source_plan.number, source.cursor.address));
    if (alvis_type_kind(plan.type) == ALVIS_KIND_POINTER) return assign_pointer(target, source);
    const bool is_same = is_interchangeable(plan.type, source_plan.type);
    // An array that is full to its last byte fits only another like it.
    const bool is_whole_array = is_same && plan.storage == Storage::in_place && !plan.is_flexible_array() &&
                                plan.length != Length::counted && !plan.has_context(context::string);
    if (plan.opcode == Opcode::text && !is_whole_array &&
        (source_plan.opcode == Opcode::text || source_plan.is_raw_pointer())) {
        Extent text;
        const AccessError error = source_plan.opcode == Opcode::text
                                      ? get_extent(source_plan, source.cursor.address, text, source.view_end)
                                      : source_plan.error;
        if (error != AccessError::none || source_plan.opcode != Opcode::text) return get_status(error);
        if (source_plan.stride == 1) return assign_utf8(target.cursor, text.to_text());
        return source_plan.stride == plan.stride ? assign_units(target.cursor, text) : ALVIS_WRONG_KIND;
    }
    return is_same ? assign_object(target, source) : ALVIS_WRONG_KIND;
}

} // namespace
} // namespace alvis::runtime

using namespace alvis::runtime;

alvis_status alvis_set_int(alvis_value value, const char *path, int64_t number) {
    return set_number(value, path, Integer::from_signed(number));
}

alvis_status alvis_set_uint(alvis_value value, const char *path, uint64_t number) {
    return set_number(value, path, Integer{{number}});
}

alvis_status alvis_set_double(alvis_value value, const char *path, double number) {
    return set_number(value, path, unpack_float({__builtin_bit_cast(uint64_t, number)}, binary64));
}

alvis_status alvis_set_text(alvis_value value, const char *path, const char *text) {
    Location location;
    if (const alvis_status status = find_location(value, path, location)) return status;
    return assign_innermost(location,
                            [&](const Location &target) { return assign_parsed(target.cursor, Text::of(text)); });
}

alvis_status alvis_set_value(alvis_value value, const char *path, alvis_value source_value) {
    Location target;
    Location source;
    if (const alvis_status status = find_location(value, path, target)) return status;
    if (const alvis_status status = find_location(source_value, "", source)) return status;
    if (source.cursor.plan->opcode >= Opcode::record) {
        // An optional, a variant or a container adaptor is assigned whole from its own type.
        if (target.cursor.plan->storage == Storage::virtual_base)
            target.cursor = unwrap(*target.cursor.plan, target.cursor.address);
        const TypePlan &plan = *target.cursor.plan;
        const bool is_atomic = plan.opcode == Opcode::wrapper && plan.element_plan->number.is_volatile;
        if (plan.opcode >= Opcode::optional && !is_atomic && is_interchangeable(plan.type, source.cursor.plan->type))
            return assign_object(target, source);
        unwrap_location(source);
    }
    return assign_innermost(target, [&](const Location &innermost) { return assign_converted(innermost, source); });
}
