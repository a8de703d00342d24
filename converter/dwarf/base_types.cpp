#include "converter/dwarf/base_types.hpp"

namespace alvis::dwarf {
namespace {

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// clang calls them all `complex`, and gcc calls most complex integers `__unknown__`.
std::string complex_name(std::string_view name, uint64_t part_size, bool is_float) {
    constexpr std::string_view prefix = "complex ";
    if (name.starts_with(prefix)) return "_Complex " + std::string(name.substr(prefix.size()));
    switch (part_size) {
    case 1: return "_Complex char";
    case 2: return is_float ? "_Complex _Float16" : "_Complex short";
    case 4: return is_float ? "_Complex float" : "_Complex int";
    case 8: return is_float ? "_Complex double" : "_Complex long long";
    default: return is_float ? "_Complex long double" : "_Complex __int128";
    }
}

} // namespace

Producer::Producer(std::string_view text)
    : is_clang_(contains(text, "clang")), has_long_double_128_flag_(contains(text, "-mlong-double-128")),
      has_ieee_abi_flag_(contains(text, "-mabi=ieeelongdouble")) {}

BaseType read_base_type(const Entry &entry, const Target &target, const Producer &producer) {
    constexpr uint64_t complex_integer = DW_ATE_lo_user;
    BaseType base{
        {.kind = Kind::base, .size = entry.number(Attribute::byte_size), .count = entry.number(Attribute::bit_size)},
        std::string(entry.text(Attribute::name))};
    Node &node = base.node;
    if (node.size == 0) node.size = (node.count + 7) / 8;
    if (node.count == node.size * 8) node.count = 0;
    const uint64_t encoding = entry.number(Attribute::encoding);
    const bool is_complex = encoding == DW_ATE_complex_float || encoding == complex_integer;
    if (is_complex) {
        node.flags = ALVIS_TYPE_COMPLEX;
        base.name = complex_name(base.name, node.size / 2, encoding == DW_ATE_complex_float);
    }
    switch (encoding) {
    case complex_integer:
    case DW_ATE_signed: node.encoding = ALVIS_ENCODING_SIGNED; break;
    case DW_ATE_unsigned: node.encoding = ALVIS_ENCODING_UNSIGNED; break;
    case DW_ATE_boolean: node.encoding = ALVIS_ENCODING_BOOL; break;
    case DW_ATE_signed_char: node.encoding = ALVIS_ENCODING_SIGNED_CHAR; break;
    case DW_ATE_unsigned_char: node.encoding = ALVIS_ENCODING_UNSIGNED_CHAR; break;
    case DW_ATE_UTF: node.encoding = ALVIS_ENCODING_UTF; break;
    case DW_ATE_decimal_float: node.encoding = ALVIS_ENCODING_FLOAT_DECIMAL; break;
    case DW_ATE_complex_float:
    case DW_ATE_float:
        node.encoding =
            float_format(base.name, node.size / (is_complex ? 2 : 1), target, producer.has_ieee_long_double(target));
        break;
    default: break;
    }
    const uint64_t swapped = target.byte_order == std::endian::big ? DW_END_little : DW_END_big;
    if (node.encoding == ALVIS_ENCODING_NONE || entry.number(Attribute::endianity) == swapped) {
        node = {.kind = Kind::opaque, .size = node.size};
        base.name.clear(); // it must not be found as the ordinary `int`
    }
    return base;
}

} // namespace alvis::dwarf
