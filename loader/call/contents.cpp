#include "loader/call/contents.hpp"

#include "loader/core/data.hpp"

namespace alvis::call {
namespace {

uint32_t byte_mask(uint64_t first, uint64_t end) {
    uint32_t mask = 0;
    for (uint64_t at = first; at < end && at < Contents::register_bytes; at++) mask |= 1U << at;
    return mask;
}

class Survey {
public:
    void add(alvis_type type, uint64_t offset, unsigned depth) {
        constexpr unsigned max_depth = 64;
        constexpr uint32_t max_steps = 1U << 20;
        const char *too_deep = "it is nested too deeply";
        if (depth > max_depth || ++steps_ > max_steps) found_.refusal = too_deep;
        for (; found_.refusal == nullptr && loader::is_alias(alvis_type_kind(type)); type = alvis_type_target(type)) {
            if (alvis_type_kind(type) == ALVIS_KIND_ATOMIC) found_.refusal = "it is or holds an atomic";
            if (++steps_ > max_steps) found_.refusal = too_deep;
        }
        if (found_.refusal != nullptr) return;
        switch (alvis_type_kind(type)) {
        case ALVIS_KIND_ARRAY: return add_array(type, offset, depth);
        case ALVIS_KIND_STRUCT:
        case ALVIS_KIND_CLASS:
        case ALVIS_KIND_UNION: return add_record(type, offset, depth);
        case ALVIS_KIND_BASE:
        case ALVIS_KIND_ENUM:
        case ALVIS_KIND_POINTER:
        case ALVIS_KIND_REFERENCE:
        case ALVIS_KIND_RVALUE_REFERENCE:
        case ALVIS_KIND_MEMBER_POINTER: return add_number(type, offset);
        default: found_.refusal = "it holds a vector, or a type that is only declared";
        }
    }
    [[nodiscard]] const Contents &found() const { return found_; }

private:
    static bool is_misaligned(alvis_type type, uint64_t offset) {
        return (offset & (alvis_type_alignment(type) - 1)) != 0;
    }

    void add_number(alvis_type type, uint64_t offset) {
        const alvis_encoding encoding = alvis_type_encoding(type);
        const uint64_t size = alvis_type_size(type);
        if (is_misaligned(type, offset))
            (is_in_later_element_ ? found_.has_disputed_part : found_.has_misaligned_number) = true;
        const bool is_float = encoding >= ALVIS_ENCODING_FLOAT;
        (is_float ? found_.float_bytes : found_.integer_bytes) |= byte_mask(offset, offset + size);
        found_.has_float |= is_float;
        if (is_float && size > ((alvis_type_flags(type) & ALVIS_TYPE_COMPLEX) != 0 ? 2 : 1) * sizeof(double))
            (encoding == ALVIS_ENCODING_FLOAT_X87 ? found_.has_x87 : found_.has_other_wide_float) = true;
    }

    void add_array(alvis_type type, uint64_t offset, unsigned depth) {
        const alvis_type element = alvis_type_target(type);
        const uint64_t count = alvis_type_length(type);
        if (count == 0) found_.refusal = "it has a flexible array";
        add(element, offset, depth + 1);
        const bool was_in_later_element = is_in_later_element_;
        is_in_later_element_ = true;
        for (uint64_t index = 1; index < count && index < Contents::register_bytes; index++)
            if (offset += alvis_type_size(element); offset < Contents::register_bytes) add(element, offset, depth + 1);
        is_in_later_element_ = was_in_later_element;
    }

    void add_record(alvis_type type, uint64_t offset, unsigned depth) {
        const char *not_trivial = "it is not trivially copyable";
        if ((alvis_type_flags(type) & ALVIS_TYPE_OWN_COPY) != 0) found_.refusal = not_trivial;
        found_.has_disputed_part |= is_misaligned(type, offset);
        for (uint32_t index = 0; index < part_count(type) && found_.refusal == nullptr; index++) {
            const alvis_member part = part_at(type, index);
            const uint64_t start = offset + (part.bit_offset / 8);
            if ((part.flags & (ALVIS_MEMBER_ARTIFICIAL | ALVIS_MEMBER_VIRTUAL)) != 0)
                found_.refusal = not_trivial;
            else if (part.bit_size == 0)
                add(part.type, start, depth + 1);
            else
                found_.integer_bytes |= byte_mask(start, offset + ((part.bit_offset + part.bit_size + 7) / 8));
            // gcc takes a union's bit-field for a whole number.
            if (part.bit_size != 0 && alvis_type_kind(type) == ALVIS_KIND_UNION)
                found_.has_disputed_part |= is_misaligned(alvis_type_resolve(part.type), start);
        }
    }

    Contents found_;
    uint32_t steps_ = 0;
    bool is_in_later_element_ = false;
};

} // namespace

alvis_member part_at(alvis_type record, uint32_t index) {
    alvis_member part;
    if (alvis_base_at(record, index, &part) != ALVIS_OK)
        alvis_member_at(record, index - alvis_base_count(record), &part);
    return part;
}

Contents contents_of(alvis_type record) {
    Survey survey;
    survey.add(record, 0, 0);
    return survey.found();
}

} // namespace alvis::call
