#include "dedup/graph.hpp"

#include "dedup/graph_writer.hpp"
#include "dedup/hash.hpp"

namespace alvis {

static_assert(std::has_unique_object_representations_v<Item>);

Graph::Graph() {
    Arena &arena = new_arena();
    Interner::Writer(nodes_, arena).intern(GraphWriter::hash_of({}, {}), Node{}, {});
    Interner::Writer(names_, arena).intern(0, NameHead{NameId::none, 0}, {});
}

Arena &Graph::new_arena() {
    const std::scoped_lock guard(arena_lock_);
    return arenas_.emplace_back().arena;
}

NodeId Graph::resolve(NodeId id) const {
    for (uint32_t left = node_count(); is_alias((*this)[id].kind); id = (*this)[id].type)
        if (left-- == 0) return NodeId::void_type;
    return id;
}

uint64_t Graph::hash_of_global(std::string_view leaf) { return XXH3_64bits(leaf.data(), leaf.size()); }

std::string Graph::qualified_name(NameId id) const {
    std::string name(leaf(id));
    for (id = scope(id); id != NameId::none && leaf(id) != unnamed_scope::function; id = scope(id))
        name.insert(0, std::string(leaf(id)) + "::");
    return name;
}

NodeMap<NodeId> identity_map(const Graph &graph) {
    NodeMap<NodeId> map(graph);
    for (uint32_t index = 0, count = graph.node_count(); index < count; index++) map[NodeId{index}] = NodeId{index};
    return map;
}

} // namespace alvis
