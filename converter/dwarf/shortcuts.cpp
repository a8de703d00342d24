#include "converter/dwarf/shortcuts.hpp"

#include <dwarf.h>

#include <optional>
#include <utility>

namespace alvis::dwarf {
namespace {

// The bytes between a field of fixed size and the entry's end, if they are always as many.
std::optional<int> bytes_after(const Field &field, const Abbreviation &abbreviation) {
    if (field.storage == Storage::implicit) return 0;
    if (field.storage != Storage::fixed || field.variables_before != abbreviation.variable_count) return std::nullopt;
    return abbreviation.tail_size - field.offset - field.size;
}

Shortcut shortcut_to(const Field &field, const Abbreviation &abbreviation) {
    const std::optional<int> after = bytes_after(field, abbreviation);
    if (field.storage > Storage::implicit || field.size > 8 || field.form > UINT8_MAX ||
        !std::in_range<int32_t>(field.implicit_value) || (!after && field.variables_before != 0))
        return {};
    return {static_cast<int32_t>(field.implicit_value),
            static_cast<int16_t>(after ? -*after : field.offset + field.size),
            static_cast<uint8_t>(32 - (4 * field.size)), static_cast<uint8_t>(field.form)};
}

// False if the attribute is there, and in none of these forms or out of reach.
bool find_short_field(const Abbreviation &abbreviation, Attribute attribute, std::initializer_list<unsigned> forms,
                      ShortField &found) {
    if (!abbreviation.has(attribute)) return true;
    const Field &field = abbreviation.field(attribute);
    const int back = bytes_after(field, abbreviation).value_or(UINT8_MAX) + 4;
    if (std::ranges::find(forms, field.form) == forms.end() || field.size > 4 || back > UINT8_MAX) return false;
    found = {static_cast<uint8_t>(back), static_cast<uint8_t>(32 - (8 * field.size))};
    return true;
}

bool find_name(const Abbreviation &abbreviation, FormSizes sizes, PlainLayout &layout) {
    using Name = PlainLayout::Name;
    if (!abbreviation.has(Attribute::name)) return true;
    const unsigned form = abbreviation.field(Attribute::name).form;
    layout.name_form = form == DW_FORM_string ? Name::text : form == DW_FORM_strp ? Name::offset : Name::index;
    if (form == DW_FORM_string) return abbreviation.is_fixed_after_name;
    return sizes.offset == 4 &&
           find_short_field(abbreviation, Attribute::name, {DW_FORM_strp, DW_FORM_strx1, DW_FORM_strx2, DW_FORM_strx3},
                            layout.name);
}

bool find_number(const Abbreviation &abbreviation, Attribute attribute, PlainLayout &layout) {
    if (attribute == Attribute::unused || !abbreviation.has(attribute)) return true;
    const int64_t implicit = abbreviation.field(attribute).implicit_value;
    layout.implicit_number = static_cast<uint16_t>(implicit);
    return std::in_range<uint16_t>(implicit) &&
           find_short_field(abbreviation, attribute,
                            {DW_FORM_data1, DW_FORM_data2, DW_FORM_data4, DW_FORM_implicit_const, DW_FORM_flag,
                             DW_FORM_flag_present},
                            layout.number);
}

// The attribute that is the number of a plain entry. Empty if this one says more than a plain one does.
std::optional<Attribute> plain_number(const Abbreviation &abbreviation) {
    using enum Attribute;
    const auto is_leaf_with_only = [&](auto... attributes) {
        const uint64_t allowed = ((uint64_t{1} << static_cast<unsigned>(attributes)) | ...);
        return !abbreviation.has_children && (abbreviation.present & ~allowed) == 0;
    };
    const auto when = [](bool is_plain, Attribute number) { return is_plain ? std::optional(number) : std::nullopt; };
    switch (abbreviation.tag) {
    case DW_TAG_member:
        return when(is_leaf_with_only(name, type, decl_file, data_member_location), data_member_location);
    case DW_TAG_formal_parameter: return when(is_leaf_with_only(name, type, decl_file, location), unused);
    case DW_TAG_enumerator:
        return when(abbreviation.has(const_value) && is_leaf_with_only(name, const_value), const_value);
    case DW_TAG_pointer_type: return when(is_leaf_with_only(type, byte_size), byte_size);
    case DW_TAG_const_type: return when(is_leaf_with_only(type), unused);
    case DW_TAG_typedef: return when(is_leaf_with_only(name, type, decl_file), unused);
    // Of a record, only the declaration is plain.
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return when(abbreviation.has(name) && !abbreviation.has_any(type, signature, specification, abstract_origin),
                    declaration);
    default: return std::nullopt;
    }
}

PlainLayout plain_layout(const Abbreviation &abbreviation, FormSizes sizes) {
    PlainLayout layout{.tag = static_cast<uint8_t>(abbreviation.tag),
                       .size = static_cast<uint8_t>(abbreviation.tail_size + 1)};
    if (abbreviation.tail_size + 8 >= PlainLayout::max_size ||
        (abbreviation.variable_count != 0 && !abbreviation.is_fixed_after_name))
        return {};
    const std::optional<Attribute> number = plain_number(abbreviation);
    const bool is_plain = number && find_number(abbreviation, *number, layout) &&
                          find_name(abbreviation, sizes, layout) &&
                          find_short_field(abbreviation, Attribute::type, {DW_FORM_ref4}, layout.type);
    return is_plain ? layout : PlainLayout();
}

} // namespace

void add_shortcuts(Abbreviation &abbreviation, FormSizes sizes) {
    for (uint64_t left = abbreviation.present; left != 0; left &= left - 1) {
        const auto attribute = static_cast<Attribute>(std::countr_zero(left));
        abbreviation.shortcuts[static_cast<std::size_t>(attribute)] =
            shortcut_to(abbreviation.field(attribute), abbreviation);
    }
    abbreviation.is_fixed_after_name = abbreviation.variable_count == 1 && abbreviation.has(Attribute::name) &&
                                       abbreviation.field(Attribute::name).storage == Storage::string &&
                                       abbreviation.field(Attribute::name).offset == 0;
    Brief &brief = abbreviation.brief;
    brief.plain = plain_layout(abbreviation, sizes);
    if (abbreviation.variable_count == 0 && abbreviation.tail_size < PlainLayout::max_size)
        brief.size = static_cast<uint8_t>(abbreviation.tail_size + 1);
    if (const Shortcut &sibling = abbreviation.shortcuts[static_cast<std::size_t>(Attribute::sibling)];
        sibling.form == DW_FORM_ref4 && sibling.end == 0)
        brief.flags |= Brief::ends_in_sibling;
}

} // namespace alvis::dwarf
