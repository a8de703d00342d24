#include "dedup/graph_writer.hpp"

#include <algorithm>

#include "dedup/hash.hpp"

namespace alvis {

GraphWriter::GraphWriter(Graph &graph) : GraphWriter(graph, graph.new_arena()) {}

GraphWriter::GraphWriter(Graph &graph, Arena &arena)
    : graph_(&graph), nodes_(graph.nodes_, arena), names_(graph.names_, arena) {}

uint64_t GraphWriter::hash_of_name(std::string_view leaf, NameId scope) const {
    const uint64_t hash = Graph::hash_of_global(leaf);
    return scope != NameId::none ? mix(hash, graph_->hash(scope) * 3) : hash;
}

NameId GraphWriter::intern_name(std::string_view leaf, NameId scope, uint64_t hash) {
    if (leaf.empty()) return NameId::none;
    const bool is_unnamed = leaf.front() == '(' && (leaf == unnamed_scope::name_space ||
                                                    leaf == unnamed_scope::function || leaf == unnamed_scope::record);
    const bool has_internal_argument =
        leaf.back() == '>' && leaf.find(unnamed_scope::name_space) != std::string_view::npos;
    const bool is_internal =
        is_unnamed || has_internal_argument || (scope != NameId::none && graph_->is_internal(scope));
    return NameId{
        names_.intern(hash, Graph::NameHead{scope, is_internal ? 1U : 0U}, std::as_bytes(std::span(leaf))).id};
}

NameId GraphWriter::name(std::string_view leaf, NameId scope) {
    return intern_name(leaf, scope, hash_of_name(leaf, scope));
}

void GraphWriter::name_all(std::span<const std::string_view> leaves, std::span<NameId> names) {
    std::array<uint64_t, 64> hashes;
    for (std::size_t first = 0; first < leaves.size(); first += hashes.size()) {
        const std::size_t count = std::min(hashes.size(), leaves.size() - first);
        for (std::size_t i = 0; i < count; i++)
            graph_->names_.prefetch_slot(hashes[i] = hash_of_name(leaves[first + i], NameId::none));
        for (std::size_t i = 0; i < count; i++) graph_->names_.prefetch_entry(hashes[i]);
        for (std::size_t i = 0; i < count; i++)
            names[first + i] = intern_name(leaves[first + i], NameId::none, hashes[i]);
    }
}

uint64_t GraphWriter::hash_of(const Node &node, std::span<const Item> items) {
    const uint64_t hash = XXH3_64bits(&node, sizeof node);
    return items.empty() ? hash : mix(hash, XXH3_64bits(items.data(), items.size_bytes()));
}

NodeId GraphWriter::intern_hashed(const Node &node, std::span<const Item> items, uint64_t hash) {
    return NodeId{nodes_.intern(hash, node, std::as_bytes(items)).id};
}

NodeId GraphWriter::intern_simple(Node node) {
    simple_.count_miss();
    const NodeId id = intern_hashed(node, {}, hash_of(node, {}));
    simple_row(node) = {node.name, node.type, rest_of(node), id};
    return id;
}

[[gnu::always_inline]] inline NodeId GraphWriter::intern_small(const Node &node, std::span<const Item> items,
                                                               const Small::Key &key) {
    uint64_t hash = 0;
    for (const uint32_t word : key) hash = (hash * 0x2545'f491) + word;
    hash = mix(0, hash) >> 32;
    const Small &known = small_[hash];
    uint32_t difference = 0;
    for (std::size_t i = 0; i < key.size(); i++) difference |= known.key[i] ^ key[i];
    if (difference == 0) return known.id;
    small_.count_miss();
    return (small_[hash] = {key, intern_hashed(node, items, hash_of(node, items))}).id;
}

NodeId GraphWriter::intern_uncommon(const Node &node, std::span<const Item> items) {
    Small::Key key{static_cast<uint32_t>(node.kind) | uint32_t{node.flags} << 8 | uint32_t{node.encoding} << 24,
                   index_of(node.type)};
    constexpr std::size_t spare_words = key.size() - 2;
    if (items.empty() && (node.size | node.count) >> 32 == 0) {
        key[2] = index_of(node.name);
        key[3] = static_cast<uint32_t>(node.size);
        key[4] = static_cast<uint32_t>(node.count);
        key[5] = node.alignment;
        return intern_small(node, items, key);
    }
    // A parameter's type is stored inverted, which no name and no padding is. Its item says nothing else.
    if (node.kind == Kind::function && items.size() <= spare_words) {
        for (std::size_t i = 0; i < items.size(); i++) key[2 + i] = ~index_of(items[i].type);
        return intern_small(node, items, key);
    }
    const uint64_t hash = hash_of(node, items);
    if (const Interner::Entry *known = others_[hash];
        known != nullptr && Interner::Writer::holds(*known, node, std::as_bytes(items)))
        return NodeId{known->id};
    others_.count_miss();
    return NodeId{(others_[hash] = &nodes_.intern(hash, node, std::as_bytes(items)))->id};
}

NodeId GraphWriter::add(const Node &node, std::span<const Item> items) {
    return NodeId{nodes_.store(0, std::as_bytes(std::span(&node, 1)), std::as_bytes(items)).id};
}

} // namespace alvis
