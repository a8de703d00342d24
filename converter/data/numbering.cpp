#include "converter/data/numbering.hpp"

#include <algorithm>
#include <utility>

#include "dedup/multimap.hpp"
#include "format/text_order.hpp"

namespace alvis {
namespace {

// Works each key out once.
template <class Thing, class KeyOf>
void sort_by(std::span<Thing> things, KeyOf key_of) {
    std::vector<std::pair<decltype(key_of(things.front())), Thing>> keyed;
    keyed.reserve(things.size());
    for (const Thing &thing : things) keyed.emplace_back(key_of(thing), thing);
    std::ranges::sort(keyed, [](const auto &a, const auto &b) { return a.first < b.first; });
    std::ranges::transform(keyed, things.begin(), [](const auto &each) { return each.second; });
}

// Sorts both by leaf, and things of one leaf by `tie_key`.
template <class Thing, class TieKey>
void sort_by_leaf(std::vector<Thing> &things, std::vector<std::string_view> &leaves, Jobs jobs, TieKey tie_key) {
    // Texts of different first bytes are sorted apart, so threads can share the work.
    std::vector<uint8_t> initials(leaves.size());
    parallel_slices(leaves.size(), jobs, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; index++)
            initials[index] = leaves[index].empty() ? 0 : static_cast<uint8_t>(leaves[index].front());
    });
    const Multimap<uint32_t> by_initial(256, [&](auto add) {
        for (uint32_t index = 0; index < initials.size(); index++) add(initials[index], index);
    });
    std::vector<Thing> sorted(things.size());
    std::vector<std::string_view> sorted_leaves(leaves.size());
    parallel_for(256, jobs, [&](std::size_t initial, unsigned) {
        const std::span<const uint32_t> group = by_initial[static_cast<uint32_t>(initial)];
        const std::size_t start = by_initial.start_of(static_cast<uint32_t>(initial));
        const std::span<std::string_view> texts = std::span(sorted_leaves).subspan(start, group.size());
        std::ranges::transform(group, texts.begin(), [&](uint32_t index) { return leaves[index]; });
        const format::TextOrder order = format::text_order(texts, format::Direction::forwards);
        for (std::size_t at = 0; at < group.size(); at++) {
            sorted[start + at] = things[group[order.indexes[at]]];
            texts[at] = leaves[group[order.indexes[at]]];
        }
        for (const auto &[first, end] : order.ties)
            sort_by(std::span(sorted).subspan(start + first, end - first), tie_key);
    });
    things = std::move(sorted);
    leaves = std::move(sorted_leaves);
}

class Numberer {
public:
    explicit Numberer(const Program &program)
        : program_(program), graph_(*program.graph), result_{.ids = NodeMap<uint32_t>(graph_)} {}

    void sort_symbols(Jobs jobs) {
        std::vector<uint32_t> starts{0};
        for (const std::vector<Symbol> &part : program_.symbols)
            starts.push_back(starts.back() + static_cast<uint32_t>(part.size()));
        result_.symbols.resize(starts.back());
        result_.symbol_leaves.resize(starts.back());
        parallel_for(program_.symbols.size(), jobs,
                     [&](std::size_t part, unsigned) { gather(program_.symbols[part], starts[part]); });
        sort_by_leaf(result_.symbols, result_.symbol_leaves, jobs, [&](const SymbolRow &row) {
            const Symbol &symbol = *row.symbol;
            return std::tuple(graph_.hash(row.scope), row.flags, symbol.entry, program_.keys[row.type],
                              graph_.hash(symbol.placement.section), symbol.placement.offset,
                              key_of(symbol, graph_, program_.keys));
        });
    }

    void number_named_types() {
        std::vector<NodeId> named;
        for (const NodeId type : graph_.prefetching(program_.types))
            if (const NameId name = graph_[type].name; name != NameId::none) {
                named.push_back(type);
                result_.type_leaves.push_back(graph_.leaf(name));
            }
        sort_by_leaf(named, result_.type_leaves, Jobs{1}, [&](NodeId type) {
            return std::tuple(graph_.hash(graph_[type].name), graph_[type].kind, program_.keys[type]);
        });
        result_.types.push_back(NodeId::void_type);
        for (const NodeId type : named) add(type);
        add_what_they_use();
    }

    Numbering finish() {
        for (const SymbolRow &symbol : result_.symbols) {
            add(symbol.type);
            add_what_they_use();
        }
        std::vector<NodeId> unused;
        std::ranges::copy_if(program_.types, std::back_inserter(unused),
                             [&](NodeId type) { return result_.ids[type] == 0; });
        std::ranges::sort(unused, {}, [&](NodeId type) { return program_.keys[type]; });
        for (const NodeId type : unused) {
            add(type);
            add_what_they_use();
        }
        return std::move(result_);
    }

private:
    void gather(std::span<const Symbol> symbols, uint32_t index) {
        for (std::size_t at = 0; at < symbols.size(); at++, index++) {
            if (constexpr std::size_t ahead = 12; at + ahead < symbols.size())
                graph_.prefetch(symbols[at + ahead].name);
            const Symbol &symbol = symbols[at];
            result_.symbols[index] = {&symbol,     symbol.details, graph_.scope(symbol.name),
                                      symbol.type, index,          symbol.flags};
            result_.symbol_leaves[index] = graph_.leaf(symbol.name);
        }
    }

    void add(NodeId type) {
        if (type == NodeId::void_type || result_.ids[type] != 0) return;
        result_.ids[type] = static_cast<uint32_t>(result_.types.size());
        result_.types.push_back(type);
        graph_.prefetch(type);
    }

    void add_what_they_use() {
        for (; followed_ < result_.types.size(); followed_++)
            graph_.for_each_reference(result_.types[followed_], [&](NodeId to) { add(to); });
    }

    const Program &program_;
    const Graph &graph_;
    Numbering result_;
    std::size_t followed_ = 0;
};

} // namespace

Numbering number(const Program &program, Jobs jobs) {
    Numberer numberer(program);
    parallel_invoke(jobs, {[&] { numberer.sort_symbols(jobs); }, [&] { numberer.number_named_types(); }});
    return numberer.finish();
}

} // namespace alvis
