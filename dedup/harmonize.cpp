#include "dedup/harmonize.hpp"

#include <algorithm>
#include <map>

#include "dedup/rewriter.hpp"

namespace alvis {
namespace {

using Replacements = tsl::robin_map<NodeId, NodeId, MixHash>;

// `typedef long intptr_t` and `typedef __intptr_t intptr_t` are one typedef. The shortest way to the type wins.
Replacements shortest_typedefs(const Graph &graph, std::span<const NodeId> typedefs) {
    struct Chain {
        NodeId end;
        std::pair<uint32_t, uint64_t> rank; // its length, and a hash of the names on it
    };
    tsl::robin_map<NodeId, Chain, MixHash> chains;
    tsl::robin_map<uint64_t, NodeId, MixHash> best;
    const auto meaning_of = [&](NodeId id) {
        return uint64_t{index_of(graph[id].name)} << 32 | index_of(chains.at(id).end);
    };
    for (const NodeId id : typedefs) chains.emplace(id, Chain{});
    const auto lacks_chain = [&](NodeId id) {
        const auto found = chains.find(id);
        return found != chains.end() && found->second.rank.first == 0;
    };
    std::vector<NodeId> outer;
    for (NodeId id : typedefs) {
        for (; lacks_chain(id); id = graph[id].type) outer.push_back(id);
        Chain chain = chains.contains(id) ? chains.at(id) : Chain{id, {}};
        for (; !outer.empty(); outer.pop_back()) {
            id = outer.back();
            chain.rank = {chain.rank.first + 1, mix(chain.rank.second * 3, graph.hash(graph[id].name))};
            chains.insert_or_assign(id, chain);
            if (const auto [known, is_new] = best.emplace(meaning_of(id), id);
                !is_new && chain.rank < chains.at(known->second).rank)
                known.value() = id;
        }
    }
    Replacements replacements;
    for (const NodeId id : typedefs)
        if (const NodeId winner = best.at(meaning_of(id)); winner != id) replacements.emplace(id, winner);
    return replacements;
}

// A header that C and C++ units share has `_Bool` and a typedef `wchar_t` in the one, and built-in types in the other.
void prefer_cxx_builtins(const Graph &graph, std::span<const NodeId> bases, std::span<const NodeId> typedefs,
                         Replacements &replacements) {
    for (const NodeId builtin : bases) {
        const std::string_view name = graph.leaf(graph[builtin].name);
        if (name != "bool" && name != "wchar_t" && name != "char16_t" && name != "char32_t") continue;
        for (const NodeId other : name == "bool" ? bases : typedefs)
            if (const Node &type = graph[graph.resolve(other)];
                type.kind == Kind::base && type.size == graph[builtin].size &&
                (name == "bool" ? graph.leaf(type.name) == "_Bool" : graph[other].name == graph[builtin].name))
                replacements.insert_or_assign(other, builtin);
    }
}

// `enum class E : int;` can be held by value, and gives way to the enum's one definition.
void complete_enums(const Graph &graph, std::span<const NodeId> namesakes, Replacements &replacements) {
    const auto is_defined = [&](NodeId id) { return (graph[id].flags & ALVIS_TYPE_DECLARED_ENUM) == 0; };
    if (std::ranges::count_if(namesakes, is_defined) != 1) return;
    const NodeId definition = *std::ranges::find_if(namesakes, is_defined);
    for (const NodeId id : namesakes)
        if (id != definition && graph[id].size == graph[definition].size) replacements.emplace(id, definition);
}

std::vector<Item> arguments_of(const Graph &graph, NodeId record) {
    std::vector<Item> arguments;
    std::ranges::copy_if(graph.items(record), std::back_inserter(arguments),
                         [](const Item &item) { return item.role == Role::argument; });
    return arguments;
}

NodeId with_arguments(GraphWriter &writer, NodeId record, Kind kind, std::span<const Item> arguments) {
    Node node = writer.graph()[record];
    if (node.kind != Kind::union_type) node.kind = kind;
    std::vector<Item> items(arguments.begin(), arguments.end());
    std::ranges::copy_if(writer.graph().items(record), std::back_inserter(items),
                         [](const Item &item) { return item.role != Role::argument; });
    std::ranges::stable_sort(items, {}, &Item::role);
    return writer.intern(node, items);
}

// gcc takes `struct` or `class`, the template arguments and their defaults from whichever declaration it saw first.
void complete_classes(GraphWriter &writer, std::span<const NodeId> namesakes, Replacements &replacements) {
    const Graph &graph = writer.graph();
    std::map<NodeId, std::vector<NodeId>> by_layout;
    for (const NodeId id : namesakes) by_layout[with_arguments(writer, id, Kind::structure, {})].push_back(id);
    for (const auto &[layout, alike] : by_layout) {
        std::vector<Item> fullest;
        for (const NodeId id : alike)
            if (std::vector<Item> arguments = arguments_of(graph, id); arguments.size() > fullest.size())
                fullest = std::move(arguments);
        bool agree = true;
        Kind kind = Kind::structure;
        for (const NodeId id : alike) {
            kind = std::max(kind, graph[id].kind);
            std::vector<Item> arguments = arguments_of(graph, id);
            for (std::size_t i = 0; arguments.size() == fullest.size() && i < fullest.size(); i++) {
                const auto is_default =
                    static_cast<uint8_t>((arguments[i].flags | fullest[i].flags) & ALVIS_ARGUMENT_DEFAULT);
                arguments[i].flags |= is_default;
                fullest[i].flags |= is_default;
                agree &= arguments[i] == fullest[i];
            }
        }
        if (alike.size() == 1 || !agree) continue;
        const NodeId complete = with_arguments(writer, layout, kind, fullest);
        for (const NodeId id : alike) replacements.emplace(id, complete);
    }
}

Replacements fullest_definitions(GraphWriter &writer, std::span<const NodeId> definitions) {
    const Graph &graph = writer.graph();
    std::vector<std::pair<uint64_t, NodeId>> by_name;
    for (const NodeId id : definitions)
        by_name.emplace_back(uint64_t{index_of(graph[id].name)} * 2 + (graph[id].kind == Kind::enumeration ? 1 : 0),
                             id);
    std::ranges::sort(by_name);
    by_name.erase(std::ranges::unique(by_name).begin(), by_name.end());
    Replacements replacements;
    std::vector<NodeId> namesakes;
    for (std::size_t at = 0; at < by_name.size(); at++) {
        namesakes.push_back(by_name[at].second);
        if (at + 1 < by_name.size() && by_name[at + 1].first == by_name[at].first) continue;
        if (const Node &node = graph[namesakes[0]]; namesakes.size() > 1 && node.kind != Kind::enumeration)
            complete_classes(writer, namesakes, replacements);
        else if (namesakes.size() > 1 && !graph.is_internal(node.name))
            complete_enums(graph, namesakes, replacements);
        namesakes.clear();
    }
    return replacements;
}

// What each node becomes. They are taken in the order of their numbers, which is the order in memory.
NodeMap<NodeId> with_replacements(GraphWriter &writer, const Replacements &replacements) {
    const Graph &graph = writer.graph();
    NodeMap<NodeId> replaced = identity_map(graph);
    for (const auto &[loser, winner] : replacements) replaced[loser] = winner;
    NodeMap<NodeId> rewritten(graph);
    Rewriter rewriter(writer);
    for (const NodeId id : graph.all_nodes())
        rewritten[id] = rewriter.rewrite(id, [&](NodeId node) { return Rewriter::Step{replaced[node], false}; });
    return rewritten;
}

} // namespace

Unit harmonize(Graph &graph, std::span<Unit> units, Jobs jobs) {
    std::vector<NodeId> typedefs;
    std::vector<NodeId> definitions;
    std::vector<NodeId> bases;
    for (const NodeId id : graph.all_nodes()) {
        const Node &node = graph[id];
        if (node.kind == Kind::typedef_type && node.alignment == 0 && graph.items(id).empty()) typedefs.push_back(id);
        if (node.kind == Kind::base) bases.push_back(id);
        if (is_named_definition(node)) definitions.push_back(id);
    }
    GraphWriter writer(graph);
    Unit bypassed;
    Replacements shorter = shortest_typedefs(graph, typedefs);
    prefer_cxx_builtins(graph, bases, typedefs, shorter);
    if (!shorter.empty()) {
        const NodeMap<NodeId> rewritten = with_replacements(writer, shorter);
        const auto rewrite = [&](NodeId &shape) { shape = rewritten[shape]; };
        for (const auto &[longer, winner] : shorter) bypassed.roots.push_back(rewritten[graph[longer].type]);
        std::ranges::for_each(definitions, rewrite);
        parallel_for(units.size(), jobs, [&](std::size_t index, unsigned) {
            std::ranges::for_each(units[index].roots, rewrite);
            for (Binding &binding : units[index].bindings) rewrite(binding.shape);
        });
    }
    if (const Replacements fuller = fullest_definitions(writer, definitions); !fuller.empty())
        for (Unit &unit : units)
            for (Binding &binding : unit.bindings)
                if (const auto found = fuller.find(binding.shape); found != fuller.end()) binding.shape = found->second;
    return bypassed;
}

} // namespace alvis
