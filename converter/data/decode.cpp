#include "converter/data/decode.hpp"

#include <set>

#include "converter/data/queries.hpp"
#include "converter/data/texts.hpp"
#include "dedup/flat_unit.hpp"
#include "format/view.hpp"
#include "loader/core/names.hpp"

namespace alvis {
namespace {

using format::Table;

// Positions in the unit are the data's type numbers.
class Decoder {
public:
    Decoder(Graph &graph, const Database &database)
        : writer_(graph), details_(graph.new_arena()), database_(database), data_(database.get()->data) {}

    Input run() {
        const alvis_target target = database_.target();
        const auto flags = format::View(data_).field<uint8_t>(format::header::flags);
        input_.target = {static_cast<uint16_t>(target.machine), static_cast<uint8_t>(target.pointer_size),
                         target.big_endian != 0 ? std::endian::big : std::endian::little,
                         (flags & format::header::windows_target) != 0};
        input_.build_id.assign(database_.build_id().begin(), database_.build_id().end());
        input_.has_addresses = (flags & format::header::has_addresses) != 0;
        const std::size_t types = loader::rows(data_, Table::types);
        const std::size_t symbols = loader::rows(data_, Table::symbols);
        writer_.graph().reserve(types, types + symbols);
        unit_.reserve(types);
        facts_.symbols.reserve(symbols);
        read_scopes();
        for (const alvis_type type : database_.types() | std::views::drop(1)) read_type(type);
        for (const alvis_symbol symbol : database_.symbols()) read_symbol(symbol);
        read_extents();
        read_placements();
        read_marks();
        input_.units.push_back(unit_.read_into(writer_.graph()));
        input_.facts.push_back(std::move(facts_));
        return std::move(input_);
    }

private:
    [[nodiscard]] uint64_t cell(format::Column column, uint64_t row) const { return loader::cell(data_, column, row); }
    [[nodiscard]] auto rows(Table table) const { return std::views::iota(0U, loader::rows(data_, table)); }

    template <class Values>
    static auto &at(Values &values, uint64_t index) {
        if (index >= values.size()) require(ALVIS_DAMAGED);
        return values[index];
    }

    static NodeId position_of(alvis_type type) { return NodeId{checked(type).id}; }

    void read_scopes() {
        for (const uint32_t row : rows(Table::scopes)) {
            const NameId scope = writer_.name(loader::string_cell(data_, format::scopes::name, row),
                                              at(scopes_, cell(format::scopes::parent, row)));
            scopes_.push_back(scope);
            if ((cell(format::scopes::flags, row) & format::scopes::optional) != 0)
                facts_.inline_namespaces.push_back(scope);
        }
    }

    void add_members(const auto &members, Role role) {
        for (const alvis_member &member : members)
            items_.push_back({writer_.name(member.name), position_of(member.type), member.bit_offset,
                              static_cast<uint32_t>(member.bit_size), role, static_cast<uint8_t>(member.flags),
                              static_cast<uint16_t>(std::bit_width(member.alignment))});
    }

    void add_enumerators(alvis_type type) {
        for (const alvis_enumerator &each : enumerators_of(type)) {
            const bool is_negative = each.high < 0 && alvis_type_encoding(type) == ALVIS_ENCODING_SIGNED;
            items_.push_back({.name = writer_.name(each.name),
                              .value = static_cast<uint64_t>(each.value),
                              .role = Role::enumerator,
                              .flags = is_negative ? Item::negative : uint8_t{0}});
            if (each.high != (is_negative ? -1 : 0))
                items_.push_back({.value = static_cast<uint64_t>(each.high), .role = Role::enumerator_high});
        }
    }

    void add_annotations(const std::vector<alvis_annotation> &annotations) {
        for (const alvis_annotation &each : annotations)
            items_.push_back({.name = writer_.name(each.text),
                              .type = position_of(each.type),
                              .value = static_cast<uint64_t>(int64_t{each.component} + 1),
                              .role = Role::annotation});
    }

    void add_items(alvis_type type, Kind kind) {
        if (kind == Kind::enumeration) add_enumerators(type);
        if (kind == Kind::member_pointer)
            items_.push_back({.type = position_of(alvis_type_class(type)), .role = Role::owner});
        if (kind == Kind::function)
            for (const alvis_type parameter : parameters_of(type))
                items_.push_back({.type = position_of(parameter), .role = Role::parameter});
        if (is_record(kind)) {
            add_members(members_of(type), Role::member);
            add_members(bases_of(type), Role::base);
            for (const alvis_argument &each : arguments_of(type))
                items_.push_back({.type = position_of(each.type),
                                  .value = static_cast<uint64_t>(each.value),
                                  .role = Role::argument,
                                  .flags = static_cast<uint8_t>(each.flags)});
        }
        if (is_record(kind) || kind == Kind::typedef_type || kind == Kind::enumeration)
            add_annotations(annotations_of(type));
    }

    // Leaves out what the encoder derived, so that the node equals one read from DWARF.
    void read_type(alvis_type type) {
        const auto kind = static_cast<Kind>(alvis_type_kind(type));
        const unsigned derived = ALVIS_TYPE_PACKED | ALVIS_TYPE_ALIGNED | ALVIS_TYPE_DISTINCT_NAMES |
                                 (kind == Kind::opaque ? 0 : ALVIS_TYPE_UNSIZED);
        Node node{
            .kind = kind,
            .encoding = static_cast<uint8_t>(loader::trait(type, format::traits::encoding)),
            .flags = static_cast<uint16_t>(alvis_type_flags(type) & ~derived),
            .name = writer_.name(alvis_type_name(type), at(scopes_, cell(format::type_names::scope, type.id - 1))),
            .alignment = has_flag(type, ALVIS_TYPE_ALIGNED) ? static_cast<uint32_t>(alvis_type_alignment(type)) : 0,
            .size = alvis_type_size(type)};
        const alvis_type target = alvis_type_target(type);
        if (alvis_type_status(target) != ALVIS_WRONG_KIND) node.type = position_of(target);
        if (kind == Kind::array || (is_alias(kind) && node.size == alvis_type_size(target))) node.size = 0;
        if (kind == Kind::array || kind == Kind::vector || kind == Kind::base)
            node.count = loader::trait(type, format::traits::count);
        items_.clear();
        add_items(type, kind);
        unit_.add(node, items_);
    }

    void read_symbol(alvis_symbol read) {
        const alvis_type type = alvis_symbol_type(read);
        const NameId scope = at(scopes_, cell(format::symbols::scope, read.id));
        Symbol symbol{{.name = writer_.name(texts_.leaf_of(read), scope),
                       .flags = static_cast<uint16_t>(alvis_symbol_flags(read))}};
        if (const std::optional<uint64_t> address = address_of(read))
            symbol.entry = {*address, has_flag(read, ALVIS_SYMBOL_THREAD_LOCAL)
                                          ? 0
                                          : cell(format::extents::size, cell(format::symbols::location, read.id) - 1)};
        parameter_names_.clear();
        if (has_flag(read, ALVIS_SYMBOL_FUNCTION))
            for (uint32_t index = 0, count = alvis_parameter_count(type); index < count; index++)
                parameter_names_.push_back(writer_.name(loader::parameter_name(read, index)));
        items_.clear();
        add_annotations(annotations_of(read));
        // Only a member's annotation refers to a type.
        for (Item &annotation : items_) annotation.type = NodeId::void_type;
        symbol.details = {details_, parameter_names_, items_};
        facts_.has_symbol_tags |= !items_.empty();
        facts_.symbols.emplace_back(checked(type).id, std::move(symbol));
    }

    void read_extents() {
        for (const uint32_t row : rows(Table::redirections))
            input_.redirections.push_back({cell(format::redirections::address, row) + loader::address_base(data_),
                                           cell(format::redirections::slot, row) + loader::address_base(data_)});
        for (const uint32_t row : rows(Table::extents)) {
            const uint64_t owner = cell(format::extents::symbol, row);
            if (cell(format::symbols::location, owner) != row + 1)
                at(facts_.symbols, owner)
                    .second.other_code.push_back({cell(format::extents::start, row) + loader::address_base(data_),
                                                  cell(format::extents::size, row)});
        }
    }

    void read_placements() {
        for (const uint32_t row : rows(Table::sections))
            input_.sections.push_back({writer_.name(loader::string_cell(data_, format::sections::name, row)),
                                       cell(format::sections::size, row)});
        for (const uint32_t row : rows(Table::placements))
            at(facts_.symbols, cell(format::placements::symbol, row)).second.placement = {
                at(input_.sections, cell(format::placements::section, row)).name, cell(format::placements::offset, row),
                cell(format::placements::size, row)};
    }

    void read_marks() {
        std::set<uint32_t> marked;
        for (const alvis_type type : database_.marked_types()) marked.insert(type.id);
        for (const uint32_t id : marked) facts_.marks.push_back({id, std::nullopt});
        for (const uint32_t row : rows(Table::markers)) {
            const uint32_t id = index_of(position_of(loader::type_cell(data_, format::markers::type, row)));
            // The type of an ALVIS_TYPE_OF is always marked, so any other row is a vtable's.
            (marked.contains(id) ? facts_.marks : facts_.vtables)
                .push_back({id, cell(format::markers::address, row) + loader::address_base(data_)});
        }
    }

    GraphWriter writer_;
    Arena &details_;
    const Database &database_;
    const void *data_;
    Input input_;
    UnitFacts facts_;
    FlatUnit unit_;
    Texts texts_;
    std::vector<NameId> scopes_{NameId::none};
    std::vector<Item> items_;
    std::vector<NameId> parameter_names_;
};

} // namespace

Input decode(Graph &graph, const Database &database) { return Decoder(graph, database).run(); }

} // namespace alvis
