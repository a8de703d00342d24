// BTF, as Linux's Documentation/bpf/btf.rst defines it. The kernel's own header is not on every host.
#pragma once

#include <cstdint>
#include <string_view>

namespace alvis::btf {

constexpr uint16_t magic = 0xeb9f;
constexpr uint8_t version = 1;
constexpr uint32_t header_size = 24;

enum class TypeKind : uint8_t {
    integer = 1,
    pointer,
    array,
    structure,
    union_type,
    enumeration,
    forward,
    typedef_type,
    volatile_type,
    const_type,
    restrict_type,
    function,
    prototype,
    variable,
    data_section,
    floating,
    declaration_tag,
    type_tag,
    enumeration64,
};

constexpr uint32_t int_signed = 1;
constexpr uint32_t int_char = 2;
constexpr uint32_t int_bool = 4;

// Of functions and variables alike.
enum Linkage : uint8_t { static_linkage, global_linkage, extern_linkage };

// A tag with its flag set is any attribute, such as `address_space(1)`. In Alvis data its text stands between these.
constexpr std::string_view attribute_start = "__attribute__((";
constexpr std::string_view attribute_end = "))";

constexpr uint32_t max_items = 0xffff;
constexpr uint32_t max_bit_field_offset = 0xff'ffff;
constexpr uint32_t max_bit_field_size = 0xff;

} // namespace alvis::btf
