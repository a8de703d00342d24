#include "loader/call/ffi_types.hpp"

#include <float.h>

namespace alvis::call {
namespace {

ffi_type *integer_type(uint64_t size, bool is_signed) {
    switch (size) {
    case 1: return is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
    case 2: return is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
    case 4: return is_signed ? &ffi_type_sint32 : &ffi_type_uint32;
    case 8: return is_signed ? &ffi_type_sint64 : &ffi_type_uint64;
    default: return nullptr;
    }
}

ffi_type *real_type(alvis_encoding encoding, uint64_t size) {
    constexpr alvis_encoding of_long_double = LDBL_MANT_DIG == 64    ? ALVIS_ENCODING_FLOAT_X87
                                              : LDBL_MANT_DIG == 106 ? ALVIS_ENCODING_FLOAT_DOUBLE_DOUBLE
                                                                     : ALVIS_ENCODING_FLOAT;
    if (encoding == ALVIS_ENCODING_FLOAT && size == sizeof(float)) return &ffi_type_float;
    if (encoding == ALVIS_ENCODING_FLOAT && size == sizeof(double)) return &ffi_type_double;
    // In a libffi that MSVC built, it is a double.
    return encoding == of_long_double && size == ffi_type_longdouble.size ? &ffi_type_longdouble : nullptr;
}

// A libffi that MSVC built has none, whatever its header tells other compilers.
ffi_type *complex_type([[maybe_unused]] const ffi_type *half) {
#if defined(FFI_TARGET_HAS_COMPLEX_TYPE) && !defined(_WIN32)
    if (half == &ffi_type_float) return &ffi_type_complex_float;
    if (half == &ffi_type_double) return &ffi_type_complex_double;
    if (half == &ffi_type_longdouble) return &ffi_type_complex_longdouble;
#endif
    return nullptr;
}

// As an element, it sends any struct to memory.
ffi_type *no_elements = nullptr;
ffi_type too_large_for_registers{1024, 1, FFI_TYPE_STRUCT, &no_elements};

struct Registers {
    size_t integer = 0;
    size_t sse = 0;

    void add(const ffi_type &type) {
        if (type.type == FFI_TYPE_STRUCT)
            for (ffi_type *const *element = type.elements; *element != nullptr; element++) add(**element);
        else if (type.type == FFI_TYPE_FLOAT || type.type == FFI_TYPE_DOUBLE || type.type == FFI_TYPE_COMPLEX)
            sse += type.size <= Contents::register_bytes ? (type.size + 7) / 8 : 0;
        else if (type.type != FFI_TYPE_LONGDOUBLE)
            integer++;
    }
};

} // namespace

size_t argument_to_split(const ffi_type &result, ffi_type *const *arguments, size_t count) {
    if (convention != Convention::system_v_x86_64) return count;
    constexpr Registers all{6, 8};
    Registers used{result.type == FFI_TYPE_STRUCT && result.elements[0] == &too_large_for_registers ? 1U : 0U};
    for (size_t index = 0; index < count && used.integer < all.integer; index++) {
        const ffi_type &type = *arguments[index];
        Registers after = used;
        after.add(type);
        if (after.integer > all.integer || after.sse > all.sse) continue;
        if (after.integer == all.integer && after.sse > used.sse && type.elements[0] == &ffi_type_uint64) return index;
        used = after;
    }
    return count;
}

ffi_type *FfiTypes::of(alvis_type type) {
    if ((alvis_type_qualifiers(type) & ALVIS_ATOMIC) != 0) return refuse("it is atomic");
    type = alvis_type_resolve(type);
    switch (alvis_type_kind(type)) {
    case ALVIS_KIND_VOID: return &ffi_type_void;
    case ALVIS_KIND_POINTER:
    case ALVIS_KIND_REFERENCE:
    case ALVIS_KIND_RVALUE_REFERENCE: return &ffi_type_pointer;
    case ALVIS_KIND_STRUCT:
    case ALVIS_KIND_CLASS:
    case ALVIS_KIND_UNION: return of_record(type);
    case ALVIS_KIND_BASE:
    case ALVIS_KIND_ENUM: return of_number(type);
    default: return refuse("libffi has no such type");
    }
}

ffi_type *FfiTypes::of_number(alvis_type type) {
    const alvis_encoding encoding = alvis_type_encoding(type);
    const uint64_t size = alvis_type_size(type);
    const bool is_complex = (alvis_type_flags(type) & ALVIS_TYPE_COMPLEX) != 0;
    if (convention == Convention::windows_x86_64 && (is_complex || encoding == ALVIS_ENCODING_FLOAT_X87))
        return stand_in(type, &ffi_type_uint8);
    ffi_type *found = nullptr;
    if (encoding >= ALVIS_ENCODING_FLOAT)
        found = is_complex ? complex_type(real_type(encoding, size / 2)) : real_type(encoding, size);
    else if (!is_complex && encoding != ALVIS_ENCODING_NONE)
        found = integer_type(size, encoding == ALVIS_ENCODING_SIGNED || encoding == ALVIS_ENCODING_SIGNED_CHAR);
    return found != nullptr ? found : refuse("libffi has no such type");
}

// libffi keeps a size and an alignment that are given, and then looks at the elements only to choose registers.
ffi_type *FfiTypes::stand_in(alvis_type type, ffi_type *element, size_t count) {
    auto *made = scratch_.allocate<ffi_type>(1);
    auto **elements = scratch_.allocate<ffi_type *>(count + 1);
    if (made == nullptr || elements == nullptr) return nullptr;
    for (size_t index = 0; index < count; index++) elements[index] = element;
    *made = {static_cast<size_t>(alvis_type_size(type)), static_cast<unsigned short>(alvis_type_alignment(type)),
             FFI_TYPE_STRUCT, elements};
    return made;
}

ffi_type *FfiTypes::of_record(alvis_type type) {
    const Contents contents = contents_of(type);
    const uint64_t alignment = alvis_type_alignment(type);
    if (contents.refusal != nullptr) return refuse(contents.refusal);
    if ((contents.integer_bytes | contents.float_bytes) == 0) return refuse("it is empty");
    if (alignment > alignof(max_align_t)) return refuse("it is over-aligned");
    if (convention == Convention::windows_x86_64) return stand_in(type, &ffi_type_uint8); // only its size counts
    if (convention == Convention::system_v_x86_64) return by_eightbytes(type, contents);
    // Conventions differ on floats and on large alignments. Integers they all pass as plain words, and so does AArch64
    // the floats beside them.
    const bool is_words = !contents.has_float || (convention == Convention::aarch64 && contents.integer_bytes != 0);
    ffi_type *word = integer_type(alignment, false);
    if (!is_words || word == nullptr || word->alignment != alignment ||
        (alvis_type_flags(type) & ALVIS_TYPE_ALIGNED) != 0)
        return by_members(type);
    return stand_in(type, word, static_cast<size_t>(alvis_type_size(type) / alignment));
}

// Section 3.2.3 of the psABI: each eight bytes go in an SSE register if they hold only floats.
ffi_type *FfiTypes::by_eightbytes(alvis_type type, const Contents &contents) {
    const uint64_t size = alvis_type_size(type);
    if (size > Contents::register_bytes || contents.has_misaligned_number)
        return stand_in(type, &too_large_for_registers);
    const char *disputed = "compilers do not agree on how to pass its layout";
    if (contents.has_disputed_part) return refuse(disputed);
    if (contents.has_x87 && part_count(type) == 1 &&
        alvis_type_encoding(part_at(type, 0).type) != ALVIS_ENCODING_NONE &&
        alvis_type_alignment(type) == ffi_type_longdouble.alignment)
        return &ffi_type_longdouble;
    if (contents.has_x87 || contents.has_other_wide_float) return refuse("libffi cannot pass its 16-byte float");

    ffi_type *made = stand_in(type, &ffi_type_uint64, size > 8 ? 2 : 1);
    for (unsigned index = 0; made != nullptr && made->elements[index] != nullptr; index++) {
        if ((contents.integer_bytes >> (index * 8) & 0xff) != 0) continue;
        made->elements[index] = &ffi_type_double;
        // A hole that alignment does not explain is an unnamed bit-field: gcc counts it, and the DWARF leaves it out.
        const uint32_t floats = contents.float_bytes >> (index * 8) & 0xff;
        const uint32_t all = ((1U << size) - 1) >> (index * 8) & 0xff;
        if (floats == 0 || (floats != all && made->alignment < 8)) return refuse(disputed);
    }
    return made;
}

// libffi lays the members out by itself, so its offsets are held to the compiler's.
ffi_type *FfiTypes::by_members(alvis_type type) {
    const char *unusual = "on this processor, libffi cannot pass its union, bit-field or alignment";
    type = alvis_type_resolve(type);
    const alvis_kind kind = alvis_type_kind(type);
    if (kind == ALVIS_KIND_ARRAY) {
        ffi_type *element = by_members(alvis_type_target(type));
        return element != nullptr ? stand_in(type, element, static_cast<size_t>(alvis_type_length(type))) : nullptr;
    }
    if (kind == ALVIS_KIND_UNION) return refuse(unusual);
    if (kind != ALVIS_KIND_STRUCT && kind != ALVIS_KIND_CLASS) return of(type);
    const uint32_t count = part_count(type);
    ffi_type *record = stand_in(type, nullptr, count);
    auto *offsets = scratch_.allocate<size_t>(count);
    if (record == nullptr || offsets == nullptr) return nullptr;
    for (uint32_t index = 0; index < count; index++) {
        const alvis_member part = part_at(type, index);
        record->elements[index] = part.bit_size == 0 ? by_members(part.type) : refuse(unusual);
        if (record->elements[index] == nullptr) return nullptr;
    }
    bool is_natural = count != 0 && ffi_get_struct_offsets(FFI_DEFAULT_ABI, record, offsets) == FFI_OK &&
                      record->size == alvis_type_size(type) && record->alignment == alvis_type_alignment(type);
    for (uint32_t index = 0; is_natural && index < count; index++)
        is_natural = offsets[index] * 8 == part_at(type, index).bit_offset;
    return is_natural ? record : refuse(unusual);
}

} // namespace alvis::call
