// Four entries in five are plain (abbreviations.hpp), and their names and types have been met before. These loops read
// those, and stop at any other entry. The rest of TypeReader would give the same results for all of them, in three
// times the instructions.
#include "converter/dwarf/plain_cursor.hpp"
#include "converter/dwarf/type_reader.hpp"

namespace alvis::dwarf {
namespace {

// gcc passes an optional through memory here, and stalls.
constexpr NodeId unknown = UnitReader::unseen;

// Ways to have a name in a sketch. Both are above every name's number.
constexpr uint64_t as_offset = uint64_t{1} << 31;
constexpr uint64_t as_characters = uint64_t{1} << 30;

// `known` starts at the unit's first key.
[[gnu::always_inline]] inline NodeId known_type(const PlainCursor &plain, UnitReader::Known *known) {
    if (!plain.has_type()) return NodeId::void_type;
    const uint32_t row = plain.type_row();
    if (row == UnitIndex::none || !known[row].is_read()) [[unlikely]]
        return unknown;
    known[row].is_used = true;
    return known[row].node;
}

} // namespace

[[gnu::always_inline]] inline NameId TypeReader::known_name(const PlainCursor &plain) const {
    if (plain.name_form() >= PlainLayout::Name::offset) return string_names().find(plain.name_address());
    return plain.name_form() == PlainLayout::Name::text ? known_short_name(plain.characters()) : NameId::none;
}

const uint8_t *TypeReader::push_plain_parameters(Key function, const uint8_t *position, std::vector<NameId> *names) {
    const Loaded unit = loaded_for(function);
    Known *known = known_from(unit.first_key);
    for (PlainCursor plain(*unit.index); plain.move_to(position, DW_TAG_formal_parameter); position = plain.next()) {
        NameId named = NameId::none;
        if (names != nullptr && plain.name_form() != PlainLayout::Name::none &&
            (named = known_name(plain)) == NameId::none)
            break;
        const NodeId type = known_type(plain, known);
        if (type == unknown) break;
        push({.type = type, .role = Role::parameter});
        if (names != nullptr) names->push_back(named);
    }
    return position;
}

template <bool has_merged_names>
const uint8_t *TypeReader::sketch_plain(const Loaded &unit, const uint8_t *position, unsigned tag) {
    Known *known = known_from(unit.first_key);
    const std::span<SketchRow> room = sketch_.room();
    auto row = room.begin();
    for (PlainCursor plain(*unit.index); row != room.end() && plain.move_to(position, tag); position = plain.next()) {
        uint64_t named = 0;
        if (has_merged_names && plain.name_form() >= PlainLayout::Name::offset) [[likely]] {
            named = plain.name_offset() + as_offset;
            if (named > UINT32_MAX) break;
        } else if (plain.name_form() == PlainLayout::Name::text && plain.characters() < as_characters) {
            named = plain.characters() | as_characters;
        } else if (plain.name_form() != PlainLayout::Name::none && (named = alvis::index_of(known_name(plain))) == 0) {
            break;
        }
        const NodeId type = known_type(plain, known);
        if (type == unknown) break;
        *row++ = {named | uint64_t{alvis::index_of(type)} << 32, plain.number()};
    }
    sketch_.fill(static_cast<std::size_t>(row - room.begin()));
    return position;
}

bool TypeReader::sketch_of(const Entry &child, SketchRow &sketched) {
    using enum Attribute;
    if (child.abbreviation().has_children || child.has_any(declaration, artificial, annotation)) return false;
    uint64_t numbers = uint64_t{1} << 63; // unlike a plain entry's one number
    unsigned used = 0;
    bool fits = true;
    // One more than the value, so that 0 is none.
    const auto pack = [&](Attribute attribute, unsigned bits) {
        if (child.has(attribute)) {
            const Value value = child.value(attribute);
            fits &= value.is_constant() && value.number < (uint64_t{1} << bits) - 1;
            numbers |= (value.number + 1) << used;
        }
        used += bits;
    };
    if (child.tag() == DW_TAG_enumerator) {
        pack(const_value, 63);
    } else {
        const bool counts_bits = child.has(data_bit_offset);
        numbers |= uint64_t{counts_bits} << 62;
        pack(counts_bits ? data_bit_offset : data_member_location, 27);
        pack(bit_size, 8);
        pack(bit_offset, 7);
        pack(byte_size, 5);
        pack(alignment, 13);
        pack(accessibility, 2);
        fits &= !(counts_bits && child.has(data_member_location)) && (!child.has(bit_offset) || child.has(byte_size));
    }
    const Key target = child.has(type) ? follow(child, type) : no_key;
    if (!fits || (child.has(type) && (target == no_key || row(target).category > Category::record))) return false;
    const NodeId held = target != no_key ? refer(target) : NodeId::void_type;
    const Value text = child.has(name) ? child.value(name) : Value();
    const bool has_offset = text.form == DW_FORM_strp && text.number < as_offset && has_merged_strings(child.view());
    const uint64_t named = has_offset ? text.number + as_offset : alvis::index_of(Session::name(child));
    sketched = {named | uint64_t{alvis::index_of(held)} << 32, numbers};
    return true;
}

bool TypeReader::sketch_children(Key key, const Entry &parent, unsigned tag) {
    if (parent.has(Attribute::annotation)) return false;
    if (!parent.abbreviation().has_children) return true;
    const Loaded unit = loaded_for(key);
    const UnitView &view = unit.index->view();
    const uint8_t *retried = nullptr;
    for (const uint8_t *position = parent.next();;) {
        position = has_merged_strings(view) ? sketch_plain<true>(unit, position, tag)
                                            : sketch_plain<false>(unit, position, tag);
        if (position == view.end || *position == 0) return true;
        const Entry child(view, position);
        SketchRow row{};
        if (!child || child.tag() != tag || !sketch_of(child, row)) return false;
        // Its name and type are known now, so it can have the row that it has in other units.
        if (child.abbreviation().brief.plain.tag == tag && std::exchange(retried, position) != position) continue;
        sketch_.push(row);
        position = child.next();
    }
}

uint32_t TypeReader::keep_plain_types(uint32_t first, uint32_t end) {
    const Loaded unit = loaded_for(Key{first});
    const UnitIndex::Row *rows = unit.index->rows().data();
    const uint8_t *begin = unit.index->view().begin;
    Known *known = known_from(unit.first_key);
    PlainCursor plain(*unit.index);
    uint32_t index = first - unit.first_key;
    for (; index < end - unit.first_key; index++) {
        const UnitIndex::Row &row = rows[index];
        if (row.category > Category::name_space) continue;
        if (row.plain_tag == 0) break;
        known[index].is_kept = true;
        if (known[index].is_read()) continue;
        if (!plain.move_to(begin + row.offset, row.plain_tag)) break;
        const NodeId target = known_type(plain, known);
        if (target == unknown) break;
        if (row.plain_tag == DW_TAG_pointer_type) {
            const uint64_t size = plain.number() != 0 ? plain.number() : pointer_size_in(unit.index->view());
            known[index].node = writer().intern({.kind = Kind::pointer, .type = target, .size = size});
            continue;
        }
        if (row.plain_tag == DW_TAG_const_type) {
            // If this reader has made one before, it needed no putting in order.
            const NodeId made = writer().made_lately({.kind = Kind::const_type, .type = target});
            if (made == NodeId::void_type) break;
            known[index].node = made;
            continue;
        }
        const NameId named = row.parent == UnitIndex::none && !row.is_template ? known_name(plain) : NameId::none;
        if (named == NameId::none) break;
        const Kind kind = row.plain_tag == DW_TAG_union_type ? Kind::union_type : Kind::structure;
        known[index].node =
            row.plain_tag == DW_TAG_typedef
                ? writer().intern({.kind = Kind::typedef_type, .name = named, .type = target})
                : slot_for(Key{unit.first_key + index}, {declaration_of(kind, named), plain.number() == 0});
    }
    return unit.first_key + index;
}

} // namespace alvis::dwarf
