#include "loader/operations/access.hpp"
#include "loader/operations/printer.hpp"
#include "loader/plan/access_error.hpp"
#include "loader/support/unicode.hpp"

namespace alvis::runtime {
namespace {

// ALVIS_WRONG_KIND if the value is not text.
[[gnu::always_inline]] inline alvis_status find_text(const alvis_value &value, const char *path, Location &location,
                                                     Extent &text) {
    if (const alvis_status status = find_location(value, path, location)) {
        location.cursor.plan = nullptr;
        return status;
    }
    if (location.cursor.plan->opcode != Opcode::text) unwrap_location(location);
    const TypePlan &plan = *location.cursor.plan;
    if ((location.flags & ALVIS_VALUE_REDACTED) != 0) return ALVIS_UNSAFE;
    const bool is_character_pointer = plan.is_raw_pointer() && plan.stride == 1;
    if (plan.opcode != Opcode::text && !is_character_pointer) return ALVIS_WRONG_KIND;
    if (plan.is_raw_pointer() && load<Byte *>(location.cursor.address) == nullptr) return ALVIS_NULL_POINTER;
    if (plan.opcode != Opcode::text)
        return find_string_literal(plan, location.cursor.address, text) ? ALVIS_OK : get_status(plan.error);
    const AccessError error = get_extent(plan, location.cursor.address, text, location.view_end);
    return error == AccessError::none ? ALVIS_OK : get_status(error);
}

[[gnu::noinline]] alvis_status write_as_text(const alvis_output &output, alvis_status status, const Location &location,
                                             Extent text) {
    char storage[print_storage_size];
    OutputBuffer out(output, {storage, sizeof storage});
    const TypePlan *plan = location.cursor.plan;
    if (plan == nullptr || (status != ALVIS_OK && status != ALVIS_WRONG_KIND)) return out.finish(status);
    if (status == ALVIS_OK && plan->stride == 1) {
        out.write(text.to_text());
    } else if (status == ALVIS_OK) {
        for (const Byte *units = text.data, *end = units + (text.count * plan->stride); units != end;) {
            const uint32_t code_point = take_code_point(units, end, plan->stride);
            if (!is_code_point(code_point)) return out.finish(ALVIS_BAD_TEXT);
            out.set_position(encode_utf8(out.reserve(4), code_point));
        }
    } else if (plan->opcode == Opcode::character) {
        out.write(static_cast<char>(read_bits(plan->number, location.cursor.address).low));
    } else {
        Printer(out, nullptr).write_value(location.to_value());
    }
    return out.finish();
}

} // namespace
} // namespace alvis::runtime

using namespace alvis::runtime;

alvis_status alvis_get_string_(const alvis_value *value, const char *path, const char **text, size_t *size) {
    Location location;
    Extent extent;
    if (const alvis_status status = find_text(*value, path, location, extent)) return status;
    *text = extent.to_text().begin;
    *size = extent.count;
    return location.cursor.plan->stride == 1 ? ALVIS_OK : ALVIS_WRONG_KIND;
}

alvis_status alvis_get_text(alvis_value value, const char *path, char *buffer, size_t capacity, size_t *length) {
    Location location;
    Extent text{};
    const alvis_status status = find_text(value, path, location, text);
    if (status != ALVIS_OK || location.cursor.plan->stride != 1 || text.count >= capacity || text.count == 0)
        return write_as_text(alvis_to_buffer(buffer, capacity, length), status, location, text);
    __builtin_memmove(buffer, text.data, text.count);
    buffer[text.count] = 0;
    if (length != nullptr) *length = text.count;
    return ALVIS_OK;
}
