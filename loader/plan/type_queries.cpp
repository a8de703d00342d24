#include "format/view.hpp"
#include "loader/core/lists.hpp"
#include "loader/core/names.hpp"
#include "loader/plan/plan_compiler.hpp"

namespace alvis::runtime {
namespace {

FloatFormat get_float_format(alvis_encoding encoding, uint64_t size, bool is_big_endian) {
    if (encoding == ALVIS_ENCODING_FLOAT_X87 && size >= 10 && !is_big_endian) return x87_extended;
    if (encoding == ALVIS_ENCODING_FLOAT_BRAIN && size == 2) return bfloat16;
    if (encoding != ALVIS_ENCODING_FLOAT) return {};
    if (size == 2) return binary16;
    if (size == 4) return binary32;
    if (size == 8) return binary64;
    return size == 16 ? binary128 : FloatFormat{};
}

} // namespace

void mark_unsupported(TypePlan &plan, AccessError error) {
    plan.opcode = Opcode::unsupported;
    plan.storage = Storage::in_place;
    plan.error = error;
    plan.fields = {};
    plan.element_plan = plan.key_plan = nullptr;
}

bool is_standard_type(alvis_type type) {
    loader::Scope scope = loader::scope_of(type);
    if (scope.is_global()) return false;
    while (!scope.parent().is_global()) scope = scope.parent();
    return __builtin_strcmp(scope.name(), "std") == 0;
}

bool is_instance_of(alvis_type type, const char *stem) {
    const char *name = alvis_type_name(type);
    for (; *stem != 0 && *stem == *name; stem++) name++;
    return *stem == 0 && (*name == '<' || *name == 0);
}

size_t get_object_size(alvis_type type) {
    if (const uint64_t size = alvis_type_size(type); size != 0)
        return size <= PTRDIFF_MAX ? static_cast<size_t>(size) : 0;
    // The namespace __cxx11 names an ABI, which fixes this layout.
    type = alvis_type_resolve(type);
    const bool is_string = Text::of("basic_string<char, std::char_traits<char>, std::allocator<char>")
                                   .compare_start(alvis_type_name(type)) == 0 &&
                           __builtin_strcmp(loader::scope_of(type).name(), "__cxx11") == 0;
    return is_string ? (2 * sizeof(void *)) + 16 : 0;
}

bool describe_number(alvis_type type, uint64_t bit_offset, uint64_t bit_size, NumberLayout &layout) {
    if (type.data == nullptr) return false;
    const alvis_type resolved = alvis_type_resolve(type);
    const alvis_kind kind = alvis_type_kind(resolved);
    const alvis_encoding encoding = alvis_type_encoding(resolved);
    const unsigned part_count = (alvis_type_flags(resolved) & ALVIS_TYPE_COMPLEX) != 0 ? 2 : 1;
    const uint64_t size = alvis_type_size(resolved) / part_count;
    const uint8_t header_flags = format::View(type.data).field<uint8_t>(format::header::flags);
    layout = {.is_signed = encoding == ALVIS_ENCODING_SIGNED || encoding == ALVIS_ENCODING_SIGNED_CHAR,
              .is_big_endian = (header_flags & format::header::big_endian_target) != 0,
              .is_volatile = (alvis_type_qualifiers(type) & (ALVIS_VOLATILE | ALVIS_ATOMIC)) != 0};
    if (size - 1 >= sizeof(UInt128) || (kind > ALVIS_KIND_RVALUE_REFERENCE && kind != ALVIS_KIND_ENUM)) return false;
    layout.float_format = get_float_format(encoding, size, layout.is_big_endian);
    if (encoding >= ALVIS_ENCODING_FLOAT && !layout.is_float()) return false;
    // The rest of a bit-field that is wider than its type is padding.
    const uint64_t type_bits = layout.float_format.stores_leading_one ? 80 : size * 8;
    layout.size = static_cast<uint8_t>(size);
    layout.bit_offset = static_cast<uint8_t>(bit_offset % 8);
    layout.stored_bits = static_cast<uint8_t>(bit_size != 0 ? min(bit_size, type_bits) : type_bits);
    layout.value_bits = static_cast<uint8_t>(min<uint64_t>(layout.stored_bits, alvis_type_bits(resolved)));
    layout.is_native = layout.value_bits == size * 8 && layout.bit_offset == 0 && size <= 8 &&
                       (size & (size - 1)) == 0 && layout.is_big_endian == host_is_big_endian && !layout.is_volatile;
    return true;
}

bool resolve_operand(const MemberContext &member, alvis_type scope, const char *&path, Operand &operand) {
    const bool is_in_scope = *path == '.';
    // A union that several structs hold has annotations for each of them.
    if (is_in_scope && scope.id != 0 && alvis_type_resolve(scope).id != member.scope.id) return false;
    const alvis_type record = is_in_scope ? member.scope : member.holder;
    alvis_member found;
    if (loader::find_member(record, path, found) != ALVIS_OK ||
        !describe_number(found.type, found.bit_offset, found.bit_size, operand.layout))
        return false;
    operand.offset =
        (is_in_scope ? member.scope_offset : member.holder_offset) + static_cast<size_t>(found.bit_offset / 8);
    return !operand.layout.is_float() &&
           (found.bit_offset / 8) + operand.layout.get_stored_size() <= alvis_type_size(record);
}

} // namespace alvis::runtime
