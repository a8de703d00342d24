#include "converter/btf/reader.hpp"

#include <algorithm>
#include <map>

#include "converter/support/error.hpp"
#include "dedup/flat_unit.hpp"

namespace alvis::btf {
namespace {

bool is_symbol(const Record &record) { return record.kind == TypeKind::function || record.kind == TypeKind::variable; }

// Positions in the unit are BTF's type numbers.
class PieceReader {
public:
    PieceReader(Graph &graph, const Piece &piece, std::size_t first_own, Input &input)
        : writer_(graph), details_(graph.new_arena()), piece_(piece), first_own_(first_own), input_(input) {}

    void run() {
        writer_.graph().reserve(piece_.records().size() / 2, piece_.records().size());
        unit_.reserve(piece_.records().size());
        facts_.symbols.reserve(
            static_cast<std::size_t>(std::ranges::count_if(piece_.records().subspan(first_own_), is_symbol)));
        for (const Record &record : piece_.records()) note_tag_or_section(record);
        for (uint32_t id = 1; id < piece_.records().size(); id++) {
            items_.clear();
            const Node node = node_of(id);
            const auto [first, end] = tags_.equal_range(id);
            for (auto tag = first; tag != end; ++tag) items_.push_back(tag->second);
            const bool is_type = !is_symbol(piece_.records()[id]);
            unit_.add(node, is_type ? items_ : std::span<const Item>());
            // A base's symbols are not this module's.
            if (!is_type && id >= first_own_) add_symbol(id, piece_.records()[id]);
        }
        input_.units.push_back(unit_.read_into(writer_.graph()));
        input_.facts.push_back(std::move(facts_));
    }

private:
    NameId name(uint64_t offset) { return writer_.name(piece_.string(offset)); }
    [[nodiscard]] NodeId type(uint64_t id) const {
        if (is_symbol(piece_.record(id))) fail("it refers to type {}, which is not one", id);
        return NodeId{static_cast<uint32_t>(id)};
    }
    NameId tag_text(const Record &tag) {
        const std::string_view text = piece_.string(tag.name);
        return tag.flag ? writer_.name(fmt::format("{}{}{}", attribute_start, text, attribute_end))
                        : writer_.name(text);
    }

    void note_tag_or_section(const Record &record) {
        ByteReader rest = piece_.rest_of(record);
        if (record.kind == TypeKind::declaration_tag) {
            const auto component = static_cast<uint64_t>(int64_t{rest.read<int32_t>()} + 1);
            const TypeKind owner = piece_.record(record.size_or_type).kind;
            if (owner == TypeKind::structure || owner == TypeKind::union_type || owner == TypeKind::typedef_type ||
                owner == TypeKind::function || owner == TypeKind::variable)
                tags_.emplace(record.size_or_type,
                              Item{.name = tag_text(record), .value = component, .role = Role::annotation});
        }
        if (record.kind != TypeKind::data_section) return;
        input_.sections.push_back({name(record.name), record.size_or_type});
        while (!rest.at_end()) {
            Placement &placement = placements_[rest.read<uint32_t>()];
            placement = {input_.sections.back().name, rest.number(4), rest.number(4)};
        }
    }

    Node integer(const Record &record) {
        const auto details = piece_.rest_of(record).read<uint32_t>();
        const bool is_signed = (details >> 24 & int_signed) != 0;
        const std::string_view text = piece_.string(record.name);
        alvis_encoding encoding = is_signed ? ALVIS_ENCODING_SIGNED : ALVIS_ENCODING_UNSIGNED;
        // Neither pahole nor clang sets BTF's flag for a character.
        if ((details >> 24 & int_char) != 0 || (record.size_or_type == 1 && text.ends_with("char")))
            encoding = is_signed ? ALVIS_ENCODING_SIGNED_CHAR : ALVIS_ENCODING_UNSIGNED_CHAR;
        if ((details >> 24 & int_bool) != 0) encoding = ALVIS_ENCODING_BOOL;
        const uint64_t bits = details & 0xff;
        return {.kind = Kind::base,
                .encoding = static_cast<uint8_t>(encoding),
                .name = name(record.name),
                .size = record.size_or_type,
                .count = bits == uint64_t{record.size_or_type} * 8 ? 0 : bits};
    }

    Node floating(const Record &record) {
        const std::string_view text = piece_.string(record.name);
        const bool is_complex = text.find("omplex") != std::string_view::npos;
        const uint64_t size = record.size_or_type / (is_complex ? 2 : 1);
        return {.kind = Kind::base,
                .encoding = static_cast<uint8_t>(float_format(text, size, input_.target, false)),
                .flags = static_cast<uint16_t>(is_complex ? ALVIS_TYPE_COMPLEX : 0),
                .name = name(record.name),
                .size = record.size_or_type};
    }

    Node record_type(const Record &record) {
        for (ByteReader rest = piece_.rest_of(record); !rest.at_end();) {
            Item member{.name = name(rest.number(4)), .type = type(rest.number(4)), .value = rest.number(4)};
            if (record.flag) {
                member.bit_size = static_cast<uint32_t>(member.value >> 24);
                member.value &= max_bit_field_offset;
            } else if (const Record &held = piece_.record(index_of(member.type)); held.kind == TypeKind::integer) {
                // The old encoding puts a bit-field's width in its type.
                const auto details = piece_.rest_of(held).read<uint32_t>();
                member.value += details >> 16 & 0xff;
                if ((details & 0xff) != uint64_t{held.size_or_type} * 8) member.bit_size = details & 0xff;
            }
            items_.push_back(member);
        }
        return {.kind = record.kind == TypeKind::structure ? Kind::structure : Kind::union_type,
                .name = name(record.name),
                .size = record.size_or_type};
    }

    // Before Linux 6.0 there was no flag for the sign. In an enum of less than 32 bits, the values give it away.
    [[nodiscard]] bool is_signed_enumeration(const Record &record) const {
        if (record.flag || record.kind != TypeKind::enumeration || record.size_or_type >= 4) return record.flag;
        for (ByteReader rest = piece_.rest_of(record); !rest.at_end();) {
            rest.take(4); // the name
            if (rest.read<int32_t>() < 0) return true;
        }
        return false;
    }

    Node enumeration(const Record &record) {
        const bool is_signed = is_signed_enumeration(record);
        for (ByteReader rest = piece_.rest_of(record); !rest.at_end();) {
            Item enumerator{.name = name(rest.number(4)), .value = rest.number(4), .role = Role::enumerator};
            if (record.kind == TypeKind::enumeration64)
                enumerator.value |= rest.number(4) << 32;
            else if (is_signed)
                enumerator.value = static_cast<uint64_t>(int64_t{static_cast<int32_t>(enumerator.value)});
            if (is_signed && enumerator.value >> 63 != 0) enumerator.flags = Item::negative;
            items_.push_back(enumerator);
        }
        return {.kind = Kind::enumeration,
                .encoding = static_cast<uint8_t>(is_signed ? ALVIS_ENCODING_SIGNED : ALVIS_ENCODING_UNSIGNED),
                .flags = static_cast<uint16_t>(items_.empty() ? ALVIS_TYPE_DECLARED_ENUM : 0),
                .name = name(record.name),
                .size = record.size_or_type};
    }

    // Calls `visit` with each parameter's name and type. Returns whether the list ends in `...`.
    template <class Visit>
    bool for_each_parameter(const Record &prototype, Visit visit) {
        for (ByteReader rest = piece_.rest_of(prototype); !rest.at_end();) {
            const uint64_t parameter_name = rest.number(4);
            const NodeId parameter = type(rest.number(4));
            if (parameter == NodeId::void_type && rest.at_end()) return true;
            visit(parameter_name, parameter);
        }
        return false;
    }

    Node prototype(const Record &record) {
        const bool is_variadic = for_each_parameter(record, [&](uint64_t, NodeId parameter) {
            items_.push_back({.type = parameter, .role = Role::parameter});
        });
        return {.kind = Kind::function,
                .flags = static_cast<uint16_t>(is_variadic ? ALVIS_TYPE_VARIADIC : 0),
                .type = type(record.size_or_type)};
    }

    // The items are its tags.
    void add_symbol(uint32_t id, const Record &record) {
        const bool is_function = record.kind == TypeKind::function;
        parameter_names_.clear();
        if (is_function) {
            if (piece_.record(record.size_or_type).kind != TypeKind::prototype)
                fail("damaged: a function in its BTF has no prototype");
            for_each_parameter(piece_.record(record.size_or_type),
                               [&](uint64_t text, NodeId) { parameter_names_.push_back(name(text)); });
        }
        const uint64_t linkage = is_function ? record.count : piece_.rest_of(record).number(4);
        const auto flags = static_cast<uint16_t>((is_function ? ALVIS_SYMBOL_FUNCTION : 0) |
                                                 (linkage == static_linkage ? ALVIS_SYMBOL_STATIC : 0) |
                                                 (linkage == extern_linkage ? ALVIS_SYMBOL_EXTERN : 0));
        Symbol symbol{{.name = name(record.name), .flags = flags, .details = {details_, parameter_names_, items_}}};
        if (const auto placed = placements_.find(id); placed != placements_.end()) symbol.placement = placed->second;
        facts_.symbols.emplace_back(index_of(type(record.size_or_type)), std::move(symbol));
        facts_.has_symbol_tags |= !items_.empty();
    }

    Node node_of(uint32_t id) {
        const Record &record = piece_.records()[id];
        const auto target = [&] { return type(record.size_or_type); };
        switch (record.kind) {
        case TypeKind::integer: return integer(record);
        case TypeKind::floating: return floating(record);
        case TypeKind::pointer: return {.kind = Kind::pointer, .type = target(), .size = input_.target.pointer_size};
        case TypeKind::array: {
            ByteReader rest = piece_.rest_of(record);
            const NodeId element = type(rest.number(4));
            rest.take(4); // the index's type
            return {.kind = Kind::array, .type = element, .count = rest.number(4)};
        }
        case TypeKind::structure:
        case TypeKind::union_type: return record_type(record);
        case TypeKind::enumeration:
        case TypeKind::enumeration64: return enumeration(record);
        case TypeKind::forward:
            return declaration_of(record.flag ? Kind::union_type : Kind::structure, name(record.name));
        case TypeKind::typedef_type: return {.kind = Kind::typedef_type, .name = name(record.name), .type = target()};
        case TypeKind::volatile_type: return {.kind = Kind::volatile_type, .type = target()};
        case TypeKind::const_type: return {.kind = Kind::const_type, .type = target()};
        case TypeKind::restrict_type: return {.kind = Kind::restrict_type, .type = target()};
        case TypeKind::type_tag: return {.kind = Kind::tag, .name = tag_text(record), .type = target()};
        case TypeKind::prototype: return prototype(record);
        default: return {}; // symbols, tags and sections are no types, and nothing refers to an unknown kind
        }
    }

    GraphWriter writer_;
    Arena &details_;
    const Piece &piece_;
    std::size_t first_own_;
    Input &input_;
    FlatUnit unit_;
    UnitFacts facts_;
    std::vector<Item> items_;
    std::vector<NameId> parameter_names_;
    std::multimap<uint32_t, Item> tags_;
    std::map<uint32_t, Placement> placements_;
};

} // namespace

Input read(Graph &graph, Bytes bytes, Bytes base, std::optional<Target> target) {
    Input input;
    do {
        Piece piece;
        if (is_split(bytes)) {
            if (base.empty()) fail("it is split BTF; name the kernel's BTF with --btf-base");
            if (is_split(base))
                fail("its base is split BTF too; give vmlinux or /sys/kernel/btf/vmlinux as --btf-base");
            piece.append(base);
        }
        const std::size_t first_own = piece.records().size();
        const Bytes rest = piece.append(bytes);
        if (!target) target = Target{.pointer_size = piece.pointer_size(), .byte_order = piece.order()};
        input.target = *target;
        PieceReader(graph, piece, first_own, input).run();
        bytes = {std::ranges::find_if(rest, [](uint8_t byte) { return byte != 0; }), rest.end()};
    } while (is_btf(bytes)); // pahole leaves the end of an older, longer file in place
    return input;
}

} // namespace alvis::btf
