// The one type graph: every reader fills it, dedup and pruning work on it, and every writer reads it.
#pragma once

#include <deque>
#include <mutex>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dedup/interner.hpp"
#include "dedup/node.hpp"

namespace alvis {

// Scopes that have no name in the source. What they hold belongs to one unit.
namespace unnamed_scope {
constexpr std::string_view name_space = "(anonymous namespace)";
constexpr std::string_view function = "(local)";
constexpr std::string_view record = "(unnamed)";
} // namespace unnamed_scope

class Graph {
    // First, since the functions that use it deduce their types from it.
    template <class IdAt>
    [[nodiscard]] auto prefetching_each(uint32_t count, IdAt id_at) const {
        return std::views::iota(uint32_t{0}, count) | std::views::transform([this, count, id_at](uint32_t at) {
                   if (constexpr uint32_t ahead = 12; count - at > ahead) prefetch(id_at(at + ahead));
                   return id_at(at);
               });
    }

public:
    Graph();

    void reserve(std::size_t nodes, std::size_t names) {
        nodes_.reserve(nodes);
        names_.reserve(names);
    }

    // For one thread. It lives as long as the graph.
    Arena &new_arena();

    // Nodes may be changed in place once all readers are done. After that, add nodes with GraphWriter::add.
    [[nodiscard]] Node &operator[](NodeId id) { return *reinterpret_cast<Node *>(&nodes_[index_of(id)] + 1); }
    [[nodiscard]] const Node &operator[](NodeId id) const {
        return *reinterpret_cast<const Node *>(&nodes_[index_of(id)] + 1);
    }
    [[nodiscard]] std::span<Item> items(NodeId id) { return items_in(nodes_[index_of(id)]); }
    [[nodiscard]] std::span<const Item> items(NodeId id) const { return items_in(nodes_[index_of(id)]); }
    // Some numbers below the counts were never given out. They are void, and the empty name.
    [[nodiscard]] uint32_t node_count() const { return nodes_.size(); }

    // Calls `visit` with each reference of a node, other than those to void.
    template <class Visit>
    void for_each_reference(NodeId id, Visit visit) {
        visit_references(*this, id, visit);
    }
    template <class Visit>
    void for_each_reference(NodeId id, Visit visit) const {
        visit_references(*this, id, visit);
    }

    void prefetch(NodeId id) const { Interner::prefetch(nodes_[index_of(id)]); }
    void prefetch(NameId id) const { __builtin_prefetch(&names_[index_of(id)]); }
    // For a loop over nodes or names, which would otherwise wait for each in turn.
    template <class Id>
    [[nodiscard]] auto prefetching(std::span<const Id> ids) const {
        return prefetching_each(static_cast<uint32_t>(ids.size()), [ids](uint32_t at) { return ids[at]; });
    }
    template <class Id>
    [[nodiscard]] auto prefetching(const std::vector<Id> &ids) const {
        return prefetching(std::span(ids));
    }

    // The same for all that there are now, in the order of their numbers.
    [[nodiscard]] auto all_nodes() const {
        return prefetching_each(node_count(), [](uint32_t at) { return NodeId{at}; });
    }
    [[nodiscard]] auto all_names() const {
        return prefetching_each(name_count(), [](uint32_t at) { return NameId{at}; });
    }

    // The type behind typedefs and qualifiers; void if they form a cycle.
    [[nodiscard]] NodeId resolve(NodeId id) const;

    [[nodiscard]] std::string_view leaf(NameId id) const {
        const Interner::Entry &entry = names_[index_of(id)];
        return {reinterpret_cast<const char *>(&entry + 1) + sizeof(NameHead), entry.tail_size};
    }
    [[nodiscard]] NameId scope(NameId id) const { return head(id).scope; }
    [[nodiscard]] bool is_internal(NameId id) const { return head(id).is_internal != 0; }
    // Unlike the number of a name, this is the same in every run.
    [[nodiscard]] uint64_t hash(NameId id) const { return names_[index_of(id)].hash; }
    [[nodiscard]] static uint64_t hash_of_global(std::string_view leaf);
    [[nodiscard]] uint32_t name_count() const { return names_.size(); }
    [[nodiscard]] std::string qualified_name(NameId id) const;

private:
    friend class GraphWriter;

    struct NameHead {
        NameId scope;
        uint32_t is_internal;
    };

    struct alignas(64) ThreadArena {
        Arena arena;
    };

    [[nodiscard]] const NameHead &head(NameId id) const {
        return *reinterpret_cast<const NameHead *>(&names_[index_of(id)] + 1);
    }
    static std::span<Item> items_in(Interner::Entry &entry) {
        return {reinterpret_cast<Item *>(reinterpret_cast<Node *>(&entry + 1) + 1), entry.tail_size / sizeof(Item)};
    }
    template <class Self, class Visit>
    static void visit_references(Self &graph, NodeId id, Visit &visit) {
        if (auto &node = graph[id]; node.type != NodeId::void_type) visit(node.type);
        for (auto &item : graph.items(id))
            if (item.type != NodeId::void_type) visit(item.type);
    }

    Interner nodes_;
    Interner names_;
    std::mutex arena_lock_;
    std::deque<ThreadArena> arenas_;
};

// A value for each node.
template <class Value>
class NodeMap {
public:
    NodeMap() = default;
    explicit NodeMap(const Graph &graph, Value value = {}) : values_(graph.node_count(), value) {}

    Value &operator[](NodeId id) { return values_[index_of(id)]; }
    const Value &operator[](NodeId id) const { return values_[index_of(id)]; }

private:
    std::vector<Value> values_;
};

NodeMap<NodeId> identity_map(const Graph &graph);

} // namespace alvis
