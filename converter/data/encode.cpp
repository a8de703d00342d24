#include "converter/data/encode.hpp"

#include <algorithm>
#include <map>

#include <tsl/robin_map.h>

#include "converter/data/distinct_names.hpp"
#include "converter/data/encoder_names.hpp"
#include "dedup/hash.hpp"
#include "format/key_sort.hpp"
#include "format/text_tables.hpp"

namespace alvis {
namespace {

using format::ImageWriter;
using format::Table;

// A table whose rows are shared by all who need equal ones. It spares the long tables their rare wide values.
template <std::size_t columns>
class Dictionary {
public:
    using Row = std::array<uint64_t, columns>;

    Dictionary(ImageWriter &image, Table table) : image_(image), table_(table) {}

    uint64_t operator[](const Row &row) {
        const auto [known, is_new] = rows_.try_emplace(row, image_.rows(table_));
        if (is_new) image_.add_row(table_, row);
        return known->second;
    }

private:
    struct Hash {
        std::size_t operator()(const Row &row) const {
            uint64_t hash = 0;
            for (const uint64_t cell : row) hash = (hash * 0x2545'f491'4f6c'dd1d) + cell;
            return mix(0, hash);
        }
    };

    ImageWriter &image_;
    Table table_;
    tsl::robin_map<Row, uint32_t, Hash> rows_;
};

struct Annotation {
    uint64_t owner;
    uint64_t component;
    uint64_t text;
    uint64_t type;
};

struct Context {
    void annotate(std::vector<Annotation> &annotations, std::span<const Item> items, uint64_t owner) const {
        for (const Item &item : items)
            if (item.role == Role::annotation)
                annotations.push_back({owner, item.value, names.string(item.name), numbering.ids[item.type]});
    }

    const Graph &graph;
    const Numbering &numbering;
    const EncoderNames &names;
    ImageWriter &image;
};

class TypeTables : Context {
public:
    TypeTables(const Context &context, const Layouts &layouts) : Context(context), layouts_(layouts) {}

    void write(std::vector<Annotation> &annotations) {
        for (const NodeId type : graph.prefetching(numbering.types)) {
            write_type(type);
            annotate(annotations, graph.items(type), format::annotations::of_type(numbering.ids[type]));
        }
        for (const Table table : {Table::types, Table::members, Table::signatures, Table::enumerators})
            image.pack(table);
    }

private:
    // The cells whose meaning depends on the kind.
    struct Cells {
        uint64_t link = 0;
        uint64_t count = 0;
        uint64_t extra = 0;
        uint64_t arguments = 0;
    };

    uint64_t write_members(std::span<const Item> items, Role role) {
        const uint32_t first = image.rows(Table::members);
        for (const Item &item : items)
            if (item.role == role)
                image.add_row(Table::members, {names.string(item.name), numbering.ids[item.type],
                                               places_[{item.value, item.bit_size, item.flags, item.alignment_code}]});
        return image.rows(Table::members) - first;
    }

    uint64_t write_enumerators(std::span<const Item> items) {
        const uint32_t first = image.rows(Table::enumerators);
        const bool may_be_large = items.size() > format::enumerator_order::most_without;
        std::vector<std::tuple<uint64_t, uint64_t, uint32_t>> by_value;
        std::vector<std::pair<std::string_view, uint32_t>> by_name;
        for (std::size_t i = 0; i < items.size(); i++) {
            if (items[i].role != Role::enumerator) continue;
            // Inverted, a small negative value is a small number.
            const uint64_t flip = items[i].flags == Item::negative ? ~uint64_t{0} : 0;
            const bool has_high = i + 1 < items.size() && items[i + 1].role == Role::enumerator_high;
            const uint64_t high = has_high ? items[i + 1].value : flip;
            const uint32_t row =
                image.add_row(Table::enumerators,
                              {names.string(items[i].name), values_[{items[i].value ^ flip, high ^ flip, flip & 1}]});
            if (!may_be_large) continue;
            by_value.emplace_back(high, items[i].value, row);
            by_name.emplace_back(graph.leaf(items[i].name), row);
        }
        if (by_value.size() > format::enumerator_order::most_without) {
            std::ranges::sort(by_value);
            std::ranges::sort(by_name);
            for (std::size_t at = 0; at < by_value.size(); at++)
                image.add_row(Table::enumerator_order, {std::get<2>(by_value[at]), by_name[at].second});
        }
        return image.rows(Table::enumerators) - first;
    }

    Cells write_details(const Node &node, std::span<const Item> items) {
        const uint64_t target = numbering.ids[node.type];
        if (is_record(node.kind))
            return {image.rows(Table::members), write_members(items, Role::member), write_members(items, Role::base),
                    write_members(items, Role::argument)};
        if (node.kind == Kind::enumeration) return {image.rows(Table::enumerators), write_enumerators(items), target};
        if (node.kind == Kind::member_pointer) return {target, 0, numbering.ids[items.front().type]};
        if (node.kind != Kind::function) return {target, node.count};
        const uint32_t first = image.add_row(Table::signatures, {target});
        for (const Item &parameter : items) image.add_row(Table::signatures, {numbering.ids[parameter.type]});
        return {first, items.size()};
    }

    void write_type(NodeId type) {
        const Node &node = graph[type];
        const Layout &layout = layouts_[type];
        const Cells details = write_details(node, graph.items(type));
        const unsigned derived =
            (layout.is_sized ? 0 : ALVIS_TYPE_UNSIZED) | (layout.is_packed ? ALVIS_TYPE_PACKED : 0) |
            (node.alignment != 0 ? ALVIS_TYPE_ALIGNED : 0) |
            (is_record(node.kind) && details.extra != 0 && distinct_names_.holds_for(type) ? ALVIS_TYPE_DISTINCT_NAMES
                                                                                           : 0);
        image.add_row(Table::types, {traits_[{static_cast<uint64_t>(node.kind), node.encoding, node.flags | derived,
                                              static_cast<uint64_t>(std::bit_width(layout.alignment)), layout.size,
                                              details.count, details.extra, details.arguments}],
                                     details.link});
        if (node.name != NameId::none)
            image.add_row(Table::type_names, {names.string(node.name), names.scope_id(graph.scope(node.name))});
    }

    const Layouts &layouts_;
    DistinctNames distinct_names_{graph};
    Dictionary<8> traits_{image, Table::traits};
    Dictionary<4> places_{image, Table::places};
    Dictionary<3> values_{image, Table::values};
};

// The address index, and each symbol's `location` cell.
class Locations {
public:
    Locations(const Program &program, const Numbering &numbering, ImageWriter &image)
        : cells_(numbering.symbols.size()) {
        std::vector<uint32_t> ids(cells_.size());
        rows_.reserve(ids.size());
        for (uint32_t id = 0; id < ids.size(); id++) ids[numbering.symbols[id].index] = id;
        for (auto next_id = ids.begin(); const Symbol &symbol : program.all_symbols()) {
            const uint32_t id = *next_id++;
            if (symbol.entry && (symbol.flags & ALVIS_SYMBOL_THREAD_LOCAL) != 0)
                cells_[id] = symbol.entry->start + 1;
            else if (symbol.entry)
                rows_.push_back({*symbol.entry, id, true});
            for (const Extent &extent : symbol.other_code) rows_.push_back({extent, id, false});
        }
        format::sort_by_number(std::span(rows_), [](const Row &row) { return row.extent.start; });
        for (auto run = rows_.begin(), end = run; run != rows_.end(); run = end) {
            end = std::find_if(run, rows_.end(), [&](const Row &row) { return row.extent.start != run->extent.start; });
            std::sort(run, end);
        }
        rows_.erase(std::ranges::unique(rows_).begin(), rows_.end());
        choose_base();
        for (const Row &row : rows_) {
            const uint32_t index =
                image.add_row(Table::extents, {row.extent.start - base_, row.extent.size, row.symbol});
            if (row.is_entry) cells_[row.symbol] = index + 1;
        }
        std::map<uint64_t, uint32_t> markers;
        for (const Marker &marker : program.markers)
            markers.emplace(marker.address - base_, numbering.ids[marker.type]);
        for (const auto &[address, type] : markers) image.add_row(Table::markers, {address, type});
        std::map<uint64_t, uint64_t> redirections;
        for (const auto [address, slot] : program.redirections)
            if (std::ranges::binary_search(rows_, address - base_, {},
                                           [&](const Row &row) { return row.extent.start - base_; }))
                redirections.emplace(address - base_, slot - base_);
        for (const auto &[address, slot] : redirections) image.add_row(Table::redirections, {address, slot});
        image.pack(Table::extents);
    }

    [[nodiscard]] uint64_t base() const { return base_; }
    [[nodiscard]] uint64_t cell(uint32_t symbol) const { return cells_[symbol]; }

private:
    struct Row {
        Extent extent;
        uint32_t symbol;
        bool is_entry;

        auto operator<=>(const Row &) const = default;
    };

    // Addresses wrap, so they start after the widest gap: a kernel has some just above 0 and the rest just below.
    void choose_base() {
        if (rows_.empty()) return;
        auto first = rows_.begin();
        uint64_t widest = rows_.front().extent.start - rows_.back().extent.start;
        for (auto row = rows_.begin() + 1; row != rows_.end(); ++row)
            if (const uint64_t gap = row->extent.start - row[-1].extent.start; gap > widest)
                std::tie(widest, first) = std::pair(gap, row);
        base_ = first->extent.start;
        std::ranges::rotate(rows_, first);
    }

    std::vector<Row> rows_;
    std::vector<uint64_t> cells_;
    uint64_t base_ = 0;
};

class SymbolTables : Context {
public:
    SymbolTables(const Context &context, const Locations &locations) : Context(context), locations_(locations) {}

    void write(std::vector<Annotation> &annotations) {
        lists_.reserve(numbering.symbols.size() / 4);
        for (const SymbolRow &symbol : numbering.prefetching_symbols()) {
            const uint32_t id = image.rows(Table::symbols);
            image.add_row(Table::symbols, {numbering.ids[symbol.type], symbol.flags, names.scope_id(symbol.scope),
                                           parameter_names(symbol), locations_.cell(id)});
            annotate(annotations, symbol.details.annotations(), format::annotations::of_symbol(id));
        }
        for (const Table table : {Table::symbols, Table::parameter_names}) image.pack(table);
    }

    void write_placements(std::span<const DataSection> sections) {
        std::map<NameId, uint32_t> rows;
        for (uint32_t id = 0; id < numbering.symbols.size(); id++) {
            const Placement &placement = numbering.symbols[id].symbol->placement;
            if (placement.section == NameId::none) continue;
            const auto [row, is_new] = rows.emplace(placement.section, image.rows(Table::sections));
            if (const auto section =
                    is_new ? std::ranges::find(sections, placement.section, &DataSection::name) : sections.end();
                is_new)
                image.add_row(Table::sections,
                              {names.string(placement.section), section != sections.end() ? section->size : 0});
            image.add_row(Table::placements, {row->second, id, placement.offset, placement.size});
        }
    }

private:
    // Functions share a list if theirs is equal to it or starts it.
    uint64_t parameter_names(const SymbolRow &function) {
        list_.clear();
        for (const NameId name : function.details.parameter_names())
            list_.push_back(static_cast<uint32_t>(names.string(name)));
        if (std::ranges::all_of(list_, [](uint32_t name) { return name == 0; })) return 0;
        uint64_t hash = 0;
        for (const uint32_t name : list_) hash = mix(hash + 1, name);
        if (const auto known = lists_.find(hash);
            known != lists_.end() && written_.size() - known->second >= list_.size() &&
            std::ranges::equal(list_, std::span(written_).subspan(known->second, list_.size())))
            return known->second + 1;
        const auto first = static_cast<uint32_t>(written_.size());
        hash = 0;
        for (const uint32_t name : list_) {
            lists_.emplace(hash = mix(hash + 1, name), first);
            written_.push_back(name);
            image.add_row(Table::parameter_names, {name});
        }
        return first + 1;
    }

    const Locations &locations_;
    std::vector<uint32_t> list_;
    std::vector<uint32_t> written_;
    tsl::robin_map<uint64_t, uint32_t> lists_;
};

void write_marked_types(const Program &program, const Numbering &numbering, ImageWriter &image) {
    std::vector<uint32_t> ids;
    ids.reserve(program.marked.size());
    for (const NodeId type : program.marked) ids.push_back(numbering.ids[type]);
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    for (const uint32_t id : ids) image.add_row(Table::marked, {id});
}

uint8_t header_flags(const Program &program) {
    namespace header = format::header;
    return (program.target.byte_order == std::endian::big ? header::big_endian_target : 0) |
           (program.target.is_windows ? header::windows_target : 0) |
           (program.has_addresses ? header::has_addresses : 0);
}

// Returns the base of the addresses.
uint64_t write_tables(const Program &program, ImageWriter &image, Jobs jobs) {
    const Numbering numbering = number(program, jobs);
    std::optional<EncoderNames> names;
    std::optional<Locations> locations;
    parallel_invoke(jobs, {[&] { names.emplace(program, numbering, image); },
                           [&] { locations.emplace(program, numbering, image); },
                           [&] { format::write_symbol_names(image, numbering.symbol_leaves); },
                           [&] { format::write_name_index(image, numbering.type_leaves); }});

    const Context context{*program.graph, numbering, names.value(), image};
    SymbolTables symbols(context, locations.value());
    std::vector<Annotation> annotations;
    std::vector<Annotation> symbol_annotations;
    parallel_invoke(jobs, {[&] { TypeTables(context, program.layouts).write(annotations); },
                           [&] { symbols.write(symbol_annotations); }});

    annotations.insert(annotations.end(), symbol_annotations.begin(), symbol_annotations.end());
    std::ranges::stable_sort(annotations, {}, &Annotation::owner);
    for (const Annotation &each : annotations)
        image.add_row(Table::annotations, {each.owner, each.component, each.text, each.type});
    if (!program.has_addresses) symbols.write_placements(program.sections);
    write_marked_types(program, numbering, image);
    image.set_bytes(Table::build_id, program.build_id);
    return locations.value().base();
}

} // namespace

ByteVector encode(const Program &program, Jobs jobs) {
    constexpr std::size_t worth_threads = 2000;
    ImageWriter image;
    const uint64_t base = write_tables(program, image, program.types.size() < worth_threads ? Jobs{1} : jobs);
    return image.finish({program.target.machine, program.target.pointer_size, header_flags(program), base});
}

} // namespace alvis
