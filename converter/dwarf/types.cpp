#include "converter/dwarf/type_reader.hpp"

namespace alvis::dwarf {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr Kind kind_of_tag(unsigned tag) {
    switch (tag) {
    case DW_TAG_structure_type: return Kind::structure;
    case DW_TAG_class_type: return Kind::class_type;
    case DW_TAG_union_type: return Kind::union_type;
    case DW_TAG_enumeration_type: return Kind::enumeration;
    case DW_TAG_const_type: return Kind::const_type;
    case DW_TAG_volatile_type: return Kind::volatile_type;
    case DW_TAG_restrict_type: return Kind::restrict_type;
    case DW_TAG_atomic_type: return Kind::atomic;
    case DW_TAG_template_alias:
    case DW_TAG_typedef: return Kind::typedef_type;
    default: return Kind::opaque;
    }
}

constexpr unsigned qualifier_bit(Kind kind) {
    return kind >= Kind::const_type && kind <= Kind::atomic ? 1U << (static_cast<unsigned>(kind) - ALVIS_KIND_CONST)
                                                            : 0;
}

// That of a flexible or variable-length dimension.
constexpr uint64_t no_length = ~uint64_t{0};

uint64_t length_of(const Entry &range) {
    const uint64_t all_ones = ~uint64_t{0} >> (64 - (8 * range.view().unit->address_size));
    if (const std::optional<uint64_t> count = range.constant(Attribute::count))
        return (*count & all_ones) != all_ones ? *count : no_length;
    const std::optional<uint64_t> upper = range.constant(Attribute::upper_bound);
    // A length of 0 is an upper bound of -1, in the width of an address.
    return upper ? (*upper + 1 - range.constant(Attribute::lower_bound).value_or(0)) & all_ones : no_length;
}

// The size of a form says nothing of its sign: 200 in one byte is 200, whatever the enum's type.
Wide value_of(const Entry &enumerator) {
    const Value value = enumerator.value(Attribute::const_value);
    if (!value.is_block())
        return value.is_signed() ? static_cast<Wide>(static_cast<int64_t>(value.number)) : Wide{value.number};
    Wide wide = 0;
    for (uint64_t i = 0; i < value.number; i++)
        wide = wide << 8 | value.bytes[enumerator.view().order == std::endian::big ? i : value.number - 1 - i];
    return wide;
}

} // namespace

std::optional<UnitReader::Declaration> TypeReader::declaration(Key key) {
    if (row(key).category < Category::enumeration) return std::nullopt;
    const Entry at = entry(key);
    if (at.has(Attribute::signature) ||
        !at.has_any(Attribute::name, Attribute::specification, Attribute::abstract_origin))
        return std::nullopt;
    const Kind kind = kind_of_tag(at.tag());
    const NameId named = qualified_name(key, at);
    if (named == NameId::none) return std::nullopt;
    const bool is_definition =
        !at.flag(Attribute::declaration) || (kind == Kind::enumeration && at.has(Attribute::byte_size));
    return Declaration{declaration_of(kind, named), is_definition};
}

NodeId TypeReader::build(Key key, NameId name) {
    const Entry at = entry(key);
    if (at.has(Attribute::signature)) {
        const Key target = follow(at, Attribute::signature);
        return target != no_key && row(target).category <= Category::record ? refer(target) : opaque(at);
    }
    switch (at.tag()) {
    case DW_TAG_pointer_type: return pointer(at, Kind::pointer);
    case DW_TAG_reference_type: return pointer(at, Kind::reference);
    case DW_TAG_rvalue_reference_type: return pointer(at, Kind::rvalue_reference);
    case DW_TAG_ptr_to_member_type: return member_pointer(at);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: return record(key, at, name);
    case DW_TAG_enumeration_type: return enumeration(key, at, name);
    case DW_TAG_template_alias:
    case DW_TAG_typedef: return alias(key, at);
    case DW_TAG_array_type: return array(at);
    case DW_TAG_subroutine_type: return function_type(key, at);
    case DW_TAG_base_type:
    case DW_TAG_unspecified_type: return base(at);
    default: return qualified(at);
    }
}

NodeId TypeReader::opaque(const Entry &entry, NameId name) {
    opaque_count_++;
    const std::optional<uint64_t> size = entry.constant(Attribute::byte_size);
    const unsigned keyword = declaration_of(kind_of_tag(entry.tag()), name).flags;
    return writer().intern({.kind = Kind::opaque,
                            .flags = static_cast<uint16_t>(size ? keyword : keyword | ALVIS_TYPE_UNSIZED),
                            .name = name,
                            .size = size.value_or(0)});
}

NodeId TypeReader::base(const Entry &entry) {
    if (entry.tag() == DW_TAG_unspecified_type) {
        // Otherwise it is `auto`, in a declaration whose definition has the real type.
        if (const std::string_view name = entry.text(Attribute::name);
            !name.ends_with("(nullptr)") && name != "nullptr_t")
            return NodeId::void_type;
        return writer().intern({.kind = Kind::base,
                                .encoding = ALVIS_ENCODING_NULLPTR,
                                .name = writer().name("decltype(nullptr)"),
                                .size = pointer_size_in(entry.view())});
    }
    BaseType read = read_base_type(entry, target_, producer_);
    if (read.node.kind == Kind::opaque) opaque_count_++;
    // Every unit has the same dozen.
    const auto [known, is_new] = base_names_.try_emplace(std::move(read.name));
    if (is_new) known.value() = normal_name(known->first, NameId::none);
    read.node.name = known->second;
    return writer().intern(read.node);
}

NodeId TypeReader::pointer(const Entry &entry, Kind kind) {
    NodeId target = type_of(entry);
    for (const NameId text : tags_of(entry, "btf_type_tag"))
        target = writer().intern({.kind = Kind::tag, .name = text, .type = target});
    return writer().intern(
        {.kind = kind, .type = target, .size = entry.number(Attribute::byte_size, pointer_size_in(entry.view()))});
}

NodeId TypeReader::member_pointer(const Entry &entry) {
    const Key owner = entry.has(Attribute::containing_type) ? follow(entry, Attribute::containing_type) : no_key;
    if (owner == no_key || row(owner).category > Category::record) return opaque(entry);
    const Entry target = underlying(entry);
    // In the Itanium ABI, a pointer to a member function also holds an adjustment of `this`.
    const uint64_t words = target && target.tag() == DW_TAG_subroutine_type ? 2 : 1;
    const Item item{.type = refer(owner), .role = Role::owner};
    return writer().intern({.kind = Kind::member_pointer,
                            .type = type_of(entry),
                            .size = entry.number(Attribute::byte_size, words * pointer_size_in(entry.view()))},
                           {&item, 1});
}

// gcc nests qualifiers in whatever order it met them, so a run of them is put in one order.
NodeId TypeReader::qualified(const Entry &entry) {
    const Graph &graph = writer().graph();
    unsigned qualifiers = qualifier_bit(kind_of_tag(entry.tag()));
    NodeId type = type_of(entry);
    uint64_t atomic_size = 0;
    for (; qualifier_bit(graph[type].kind) != 0; type = graph[type].type) {
        qualifiers |= qualifier_bit(graph[type].kind);
        atomic_size |= graph[type].size;
    }
    // It also qualifies an array as well as its elements.
    if (graph[type].kind == Kind::array)
        for (NodeId inner = type; graph[inner].kind == Kind::array || qualifier_bit(graph[inner].kind) != 0;
             inner = graph[inner].type)
            qualifiers &= ~qualifier_bit(graph[inner].kind);
    // clang pads a small atomic to a power of two, and DWARF does not say so.
    if (entry.tag() == DW_TAG_atomic_type && producer_.is_clang())
        if (const uint64_t size = size_of_type_of(entry);
            size <= 2 * uint64_t{target_.pointer_size} && !std::has_single_bit(size))
            atomic_size = std::bit_ceil(size);
    for (const Kind kind : {Kind::atomic, Kind::restrict_type, Kind::volatile_type, Kind::const_type})
        if ((qualifiers & qualifier_bit(kind)) != 0)
            type = writer().intern({.kind = kind, .type = type, .size = kind == Kind::atomic ? atomic_size : 0});
    return type;
}

NodeId TypeReader::alias(Key key, const Entry &entry) {
    Node node{.kind = Kind::typedef_type,
              .name = qualified_name(key, entry),
              .type = type_of(entry),
              .alignment = static_cast<uint32_t>(entry.number(Attribute::alignment))};
    if (node.name == NameId::none) return node.type;
    // gcc repeats a struct's alignment on its typedef, but only in units where the struct is complete.
    if (node.alignment != 0 && entry.has(Attribute::type) &&
        follow_anywhere(entry, Attribute::type).number(Attribute::alignment) == node.alignment)
        node.alignment = 0;
    const std::size_t first = first_item();
    push_annotations(entry, 0);
    return intern(node, first);
}

NodeId TypeReader::array(const Entry &entry) {
    constexpr std::size_t max_dimensions = 64;
    std::array<uint64_t, max_dimensions> lengths; // not cleared, which would cost more than all else
    lengths[0] = no_length;
    std::size_t dimensions = 0;
    for (const Entry &child : Children(entry)) {
        if (child.tag() != DW_TAG_subrange_type) continue;
        if (dimensions == max_dimensions) return opaque(entry);
        lengths[dimensions++] = length_of(child);
    }
    NodeId type = type_of(entry);
    if (entry.flag(Attribute::vector)) {
        const uint64_t lanes = lengths[0] != no_length ? lengths[0] : 0;
        return writer().intern({.kind = Kind::vector,
                                .type = type,
                                .size = entry.number(Attribute::byte_size, lanes * size_of_type_of(entry)),
                                .count = lanes});
    }
    for (dimensions = std::max<std::size_t>(dimensions, 1); dimensions-- > 0;)
        type = writer().intern(
            {.kind = Kind::array,
             .flags = static_cast<uint16_t>(lengths[dimensions] != no_length ? 0 : ALVIS_TYPE_UNBOUNDED),
             .type = type,
             .count = lengths[dimensions] != no_length ? lengths[dimensions] : 0});
    return type;
}

Node TypeReader::signature(Key key, const Entry &function, NodeId result, bool is_prototyped, Parameters *parameters) {
    const std::size_t first = first_item();
    Node node{.kind = Kind::function, .type = result};
    if (!is_prototyped && language() == Language::c) node.flags = ALVIS_TYPE_UNPROTOTYPED;
    const auto add = [&](const Entry &parameter) {
        if (parameter.tag() != DW_TAG_formal_parameter) return;
        // After `this`, what a compiler adds to a constructor differs between its compiled forms.
        if (parameter.has(Attribute::artificial) && first_item() != first) return;
        push({.type = type_of(parameter), .role = Role::parameter});
        if (parameters == nullptr) return;
        parameters->names.push_back(name(parameter));
        parameters->starts_with_this |= parameter.flag(Attribute::artificial);
        if (may_have_tags(parameter)) parameters->with_tags.emplace_back(parameter, first_item() - first);
    };
    for (const uint8_t *position = function.next(); function.abbreviation().has_children;) {
        const Entry child(function.view(),
                          push_plain_parameters(key, position, parameters != nullptr ? &parameters->names : nullptr));
        if (!child) break;
        if (child.tag() == DW_TAG_unspecified_parameters && node.flags == 0) node.flags = ALVIS_TYPE_VARIADIC;
        if (child.tag() == DW_TAG_GNU_formal_parameter_pack)
            for (const Entry &packed : Children(child)) add(packed);
        add(child);
        position = child.abbreviation().has_children ? child.after_children() : child.next();
    }
    return node;
}

NodeId TypeReader::function_type(Key key, const Entry &entry) {
    const bool is_prototyped = entry.flag(Attribute::prototyped) || language() != Language::c;
    const Node node{.kind = Kind::function,
                    .flags = static_cast<uint16_t>(is_prototyped ? 0 : ALVIS_TYPE_UNPROTOTYPED),
                    .type = type_of(entry)};
    return by_sketch(key, entry, node, DW_TAG_formal_parameter, [&] {
        const std::size_t first = first_item();
        return intern(signature(key, entry, node.type, is_prototyped), first);
    });
}

void TypeReader::push_enumerator(const Entry &enumerator, const Node &enumeration) {
    Wide value = value_of(enumerator);
    const bool is_signed = enumeration.encoding == ALVIS_ENCODING_SIGNED;
    if (enumeration.size != 0 && enumeration.size < sizeof value) {
        const Wide sign = Wide{1} << ((enumeration.size * 8) - 1);
        value &= (sign << 1) - 1;
        if (is_signed) value = (value ^ sign) - sign;
    }
    const auto high = static_cast<uint64_t>(value >> 64);
    const bool is_negative = is_signed && (high >> 63) != 0;
    push({.name = name(enumerator),
          .value = static_cast<uint64_t>(value),
          .role = Role::enumerator,
          .flags = is_negative ? Item::negative : uint8_t{0}});
    if (high != (is_negative ? ~uint64_t{0} : 0)) push({.value = high, .role = Role::enumerator_high});
}

NodeId TypeReader::enumeration(Key key, const Entry &entry, NameId name) {
    const auto is_enumerator = [](const Entry &child) {
        return child.tag() == DW_TAG_enumerator && child.has(Attribute::const_value);
    };
    const Entry integer = underlying(entry);
    uint64_t encoding = (integer ? integer : entry).number(Attribute::encoding);
    if (encoding == 0) // strict DWARF 2 says nothing of the sign
        for (const Entry &child : Children(entry))
            if (is_enumerator(child) && value_of(child) >> 127 != 0) encoding = DW_ATE_signed;
    const bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    const Node node{.kind = Kind::enumeration,
                    .encoding = static_cast<uint8_t>(is_signed ? ALVIS_ENCODING_SIGNED : ALVIS_ENCODING_UNSIGNED),
                    .flags = static_cast<uint16_t>((entry.flag(Attribute::enum_class) ? ALVIS_TYPE_SCOPED : 0) |
                                                   (entry.flag(Attribute::declaration) ? ALVIS_TYPE_DECLARED_ENUM : 0)),
                    .name = name,
                    .type = type_of(entry),
                    .alignment = static_cast<uint32_t>(entry.number(Attribute::alignment)),
                    .size =
                        entry.has(Attribute::byte_size) ? entry.number(Attribute::byte_size) : size_of_type_of(entry)};
    return by_sketch(key, entry, node, DW_TAG_enumerator, [&] {
        const std::size_t first = first_item();
        for (const Entry &child : Children(entry))
            if (is_enumerator(child)) push_enumerator(child, node);
        return intern(node, first);
    });
}

// clang makes them children. gcc chains them to the entry, the last first.
std::vector<NameId> TypeReader::tags_of(const Entry &entry, std::string_view kind) {
    constexpr unsigned llvm_annotation_tag = 0x6000;
    constexpr std::size_t max_links = 1 << 16;
    std::vector<NameId> texts;
    const auto add = [&](const Entry &tag) {
        if (tag.text(Attribute::name) == kind) texts.push_back(writer().name(tag.text(Attribute::const_value)));
    };
    std::size_t links = 0;
    for (Entry tag = entry; tag.has(Attribute::annotation); add(tag = follow_anywhere(tag, Attribute::annotation)))
        if (++links > max_links) fail_damaged("annotations refer to each other in a ring");
    std::ranges::reverse(texts);
    if (producer_.is_clang())
        for (const Entry &child : Children(entry))
            if (child.tag() == llvm_annotation_tag) add(child);
    return texts;
}

void TypeReader::push_annotations(const Entry &entry, uint64_t component) {
    if (!may_have_tags(entry)) return;
    for (const NameId text : tags_of(entry, "btf_decl_tag"))
        push({.name = text, .value = component, .role = Role::annotation});
}

Entry TypeReader::underlying(const Entry &user) {
    constexpr int max_links = 1 << 16;
    Entry type = user;
    for (int links = 0; links < max_links; links++) {
        const Attribute link = links != 0 && type.has(Attribute::signature) ? Attribute::signature : Attribute::type;
        if (link == Attribute::type && links != 0 && !is_alias(kind_of_tag(type.tag()))) return type;
        if (!type.has(link)) return {};
        type = follow_anywhere(type, link);
    }
    fail_damaged("typedefs refer to each other in a ring");
}

// For scalars and records, which is all that atomics, vectors and bit-fields are made of.
uint64_t TypeReader::size_of_type_of(const Entry &user) {
    const Entry type = underlying(user);
    return type ? type.number(Attribute::byte_size, pointer_size_in(type.view())) : 0;
}

} // namespace alvis::dwarf
