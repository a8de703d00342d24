#include "dedup/deduplicate.hpp"

#include "dedup/harmonize.hpp"
#include "dedup/link.hpp"

namespace alvis {
namespace {

// Definitions that the linker kept apart may have turned out equal, and left a name with just one.
std::vector<Binding> declarations_with_one_definition(const Graph &graph, std::span<const NodeId> nodes) {
    struct Candidates {
        NodeId declaration;
        NodeId definition{};
        unsigned count = 0;
    };
    const auto key_of = [](const Node &forward) { return uint64_t{forward.flags} << 32 | index_of(forward.name); };
    tsl::robin_map<uint64_t, Candidates, MixHash> declared;
    std::vector<NodeId> definitions;
    for (const NodeId id : graph.prefetching(nodes)) {
        const Node &node = graph[id];
        if (node.kind == Kind::forward && !graph.is_internal(node.name)) declared.emplace(key_of(node), Candidates{id});
        if (is_named_definition(node)) definitions.push_back(id);
    }
    for (const NodeId id : definitions)
        if (const auto found = declared.find(key_of(declaration_of(graph[id].kind, graph[id].name)));
            found != declared.end()) {
            found.value().definition = id;
            found.value().count++;
        }
    std::vector<Binding> joins;
    for (const auto &[key, candidates] : declared)
        if (candidates.count == 1) joins.push_back({candidates.declaration, candidates.definition});
    return joins;
}

} // namespace

Minimized deduplicate(Graph &graph, std::vector<Unit> &units, Jobs jobs) {
    units.push_back(harmonize(graph, units, jobs));
    Linked linked = link(graph, units, jobs);
    Minimized result = minimize(graph, linked.roots, std::move(linked.meanings), jobs);
    while (true) {
        const std::vector<Binding> joins = declarations_with_one_definition(graph, result.nodes);
        if (joins.empty()) break;
        NodeMap<NodeId> joined = identity_map(graph);
        for (const auto [declaration, definition] : joins) joined[declaration] = definition;
        for (uint32_t index = 0, count = graph.node_count(); index < count; index++)
            result.meanings[NodeId{index}] = joined[result.meanings[NodeId{index}]];
        result = minimize(graph, result.nodes, std::move(result.meanings), jobs);
    }
    for (Unit &unit : units)
        for (NodeId &root : unit.roots) root = result.meanings[root];
    return result;
}

} // namespace alvis
