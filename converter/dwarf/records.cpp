// Structs, classes and unions. A record is its data: member functions, static members and nested types are left to be
// symbols and types in its scope, since units differ in which of those they mention.
#include <algorithm>

#include "converter/dwarf/locations.hpp"
#include "converter/dwarf/template_names.hpp"
#include "converter/dwarf/type_reader.hpp"

namespace alvis::dwarf {
namespace {

// clang states no size for a pointer. Under Microsoft's ABI, and in another address space, the usual one may be too
// large.
bool pointers_fit(const Graph &graph, std::span<const Item> items, uint64_t record_size) {
    constexpr uint64_t smallest = 4;
    for (std::size_t i = 0; i < items.size() && items[i].role == Role::member; i++) {
        const bool is_last = i + 1 == items.size() || items[i + 1].role != Role::member;
        const uint64_t room = (is_last ? record_size : items[i + 1].value / 8) - (items[i].value / 8);
        if (room != smallest && room != 2 * smallest) continue;
        const Node *type = &graph[items[i].type];
        for (int links = 0; links < 8 && is_alias(type->kind); links++) type = &graph[type->type];
        if (is_pointer(type->kind) && type->size > room) return false;
    }
    return true;
}

} // namespace

uint8_t TypeReader::default_access(const Entry &entry, unsigned record_tag, bool is_base) const {
    // DWARF 2 had other defaults, which only gcc follows.
    const bool is_old = entry.view().unit->version == 2 && !producer_.is_clang();
    return (is_old ? is_base : record_tag == DW_TAG_class_type) ? ALVIS_MEMBER_PRIVATE : 0;
}

uint8_t TypeReader::access_of(const Entry &member, unsigned record_tag) const {
    if (!member.has(Attribute::accessibility))
        return default_access(member, record_tag, member.tag() == DW_TAG_inheritance);
    switch (member.number(Attribute::accessibility)) {
    case DW_ACCESS_private: return ALVIS_MEMBER_PRIVATE;
    case DW_ACCESS_protected: return ALVIS_MEMBER_PROTECTED;
    default: return 0;
    }
}

// Before DWARF 4, the offset counts from the most significant bit of a storage unit. In a packed struct it may be
// negative, which wraps to the right result.
uint64_t TypeReader::old_bit_offset(const Entry &member, uint64_t bit_size) {
    const uint64_t from_top = member.number(Attribute::bit_offset);
    if (target_.byte_order == std::endian::big) return from_top;
    const uint64_t storage =
        member.has(Attribute::byte_size) ? member.number(Attribute::byte_size) : size_of_type_of(member);
    return (storage * 8) - from_top - bit_size;
}

bool TypeReader::push_member(const Entry &member, unsigned record_tag) {
    using enum Attribute;
    Item item{.name = Session::name(member), .type = type_of(member)};
    const std::optional<MemberLocation> place = member_location(member);
    if (!place) return false;
    item.bit_size = static_cast<uint32_t>(member.number(bit_size));
    item.value = (place->bytes * 8) +
                 (member.has(bit_offset) ? old_bit_offset(member, item.bit_size) : member.number(data_bit_offset));
    item.alignment_code = static_cast<uint16_t>(std::bit_width(member.number(alignment)));
    item.flags = member.flag(artificial) ? uint8_t{ALVIS_MEMBER_ARTIFICIAL} : access_of(member, record_tag);
    push(item);
    return true;
}

bool TypeReader::push_base(const Entry &base, unsigned record_tag) {
    const std::optional<MemberLocation> location = member_location(base);
    if (!location || location->is_virtual != base.flag(Attribute::virtuality)) return false;
    // Compilers differ on whether a base is named through the typedef that the source used. An unnamed class needs it.
    const Graph &graph = writer().graph();
    const NodeId written = type_of(base);
    const NodeId resolved = graph.resolve(written);
    push({.type = graph[resolved].name != NameId::none ? resolved : written,
          .value = location->bytes * 8,
          .role = Role::base,
          .flags =
              static_cast<uint8_t>(access_of(base, record_tag) | (location->is_virtual ? ALVIS_MEMBER_VIRTUAL : 0))});
    return true;
}

void TypeReader::push_argument(const Entry &parameter) {
    const std::optional<uint64_t> value = parameter.constant(Attribute::const_value);
    unsigned flags = value ? ALVIS_ARGUMENT_VALUE : ALVIS_ARGUMENT_OTHER;
    if (parameter.tag() == DW_TAG_template_type_parameter) flags = 0;
    if (parameter.flag(Attribute::default_value)) flags |= ALVIS_ARGUMENT_DEFAULT;
    push({.type = type_of(parameter),
          .value = value.value_or(0),
          .role = Role::argument,
          .flags = static_cast<uint8_t>(flags)});
}

// A destructor, or a copy or move operation, that the source declares. A defaulted one counts too: only some compilers
// and versions of DWARF say that it is, and a class must come out the same from all.
bool TypeReader::is_copy_control(const Entry &function, const Entry &record) {
    const auto stem = [](const Entry &entry) {
        return entry.text(Attribute::name).substr(0, entry.text(Attribute::name).find('<'));
    };
    const char *text = function.string(Attribute::name);
    const char *record_text = record.string(Attribute::name);
    // The first letter rules out most, and need not wait for the rest.
    if (text == nullptr || (*text != '~' && *text != 'o' && (record_text == nullptr || *text != *record_text)) ||
        function.flag(Attribute::artificial))
        return false;
    const std::string_view name = text;
    if (name.starts_with('~')) return true;
    if (name != "operator=" && (name.empty() || name != stem(record))) return false;
    Entry parameter;
    for (const Entry &child : Children(function)) {
        if (child.abbreviation().category == Category::template_parameter) return false;
        if (!parameter && child.tag() == DW_TAG_formal_parameter && !child.flag(Attribute::artificial))
            parameter = child;
    }
    Entry type = parameter ? underlying(parameter) : Entry();
    if (type && (type.tag() == DW_TAG_reference_type || type.tag() == DW_TAG_rvalue_reference_type))
        type = underlying(type);
    return type && type.text(Attribute::name) == record.text(Attribute::name);
}

NodeId TypeReader::record(Key key, const Entry &entry, NameId name) {
    const unsigned tag = entry.tag();
    Node node{.kind = tag == DW_TAG_class_type ? Kind::class_type : Kind::structure,
              .name = name,
              .alignment = static_cast<uint32_t>(entry.number(Attribute::alignment))};
    if (tag == DW_TAG_union_type) node.kind = Kind::union_type;
    if (entry.flag(Attribute::declaration)) return writer().intern(declaration_of(node.kind, node.name));
    const std::optional<uint64_t> size = entry.constant(Attribute::byte_size);
    if (!size) return opaque(entry, node.name);
    node.size = *size;
    return by_sketch(key, entry, node, DW_TAG_member, [&] { return record_with_children(node, entry); });
}

NodeId TypeReader::record_with_children(Node node, const Entry &entry) {
    const unsigned tag = entry.tag();
    const std::size_t first = first_item();
    const std::size_t first_function = member_functions_.size();
    uint64_t members = 0;
    bool is_fixed = true;
    for (const Entry &child : Children(entry)) {
        if (child.tag() == DW_TAG_member && !child.flag(Attribute::declaration)) {
            is_fixed &= push_member(child, tag);
            members++;
            push_annotations(child, members);
        } else if (child.tag() == DW_TAG_inheritance) {
            is_fixed &= push_base(child, tag);
        } else if (child.abbreviation().category == Category::template_parameter) {
            for_each_template_parameter(child, [&](const Entry &parameter) { push_argument(parameter); });
        } else if (child.tag() == DW_TAG_subprogram) {
            __builtin_prefetch(child.string(Attribute::name));
            member_functions_.push_back(child);
        } else if (child.tag() == DW_TAG_variant_part) {
            is_fixed = false;
        }
    }
    push_annotations(entry, 0);
    // Their names have been fetched by now.
    if (std::ranges::any_of(std::span(member_functions_).subspan(first_function),
                            [&](const Entry &function) { return is_copy_control(function, entry); }))
        node.flags = ALVIS_TYPE_OWN_COPY;
    member_functions_.resize(first_function);
    // Compilers list bases, arguments and members in different orders.
    if (!std::ranges::is_sorted(items_from(first), {}, &Item::role))
        std::ranges::stable_sort(items_from(first), {}, &Item::role);
    is_fixed &= node.kind == Kind::union_type || pointers_fit(writer().graph(), items_from(first), node.size);
    const NodeId id = intern(node, first);
    return is_fixed ? id : opaque(entry, node.name);
}

} // namespace alvis::dwarf
