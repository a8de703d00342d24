// One thread's way of adding to a graph. Units repeat each other, and the shared tables are too large for the
// processor's caches, so each common kind of node has a small table of this thread's latest finds in front.
#pragma once

#include "dedup/graph.hpp"

namespace alvis {

class alignas(64) GraphWriter {
public:
    explicit GraphWriter(Graph &graph);

    NameId name(std::string_view leaf, NameId scope = NameId::none);
    // Global names, quicker than one by one.
    void name_all(std::span<const std::string_view> leaves, std::span<NameId> names);

    // Equal nodes with equal items get one number.
    [[gnu::always_inline]] NodeId intern(const Node &node) {
        if (!is_simple(node)) return intern_uncommon(node, {});
        const NodeId known = made_lately(node);
        return known != NodeId::void_type ? known : intern_simple(node);
    }
    // For a simple node. Void unless this writer has interned it, and still remembers.
    [[gnu::always_inline]] NodeId made_lately(const Node &node) {
        const Simple &known = simple_row(node);
        const bool is_it = known.name == node.name && known.type == node.type && known.rest == rest_of(node);
        return is_it ? known.id : NodeId::void_type;
    }
    NodeId intern(const Node &node, std::span<const Item> items) {
        return items.empty() ? intern(node) : intern_uncommon(node, items);
    }

    // The steps of `intern`, for a caller with other work to do while memory answers.
    static uint64_t hash_of(const Node &node, std::span<const Item> items);
    void prefetch_slot(uint64_t hash) const { graph_->nodes_.prefetch_slot(hash); }
    void prefetch_entry(uint64_t hash) const { graph_->nodes_.prefetch_entry(hash); }
    NodeId intern_hashed(const Node &node, std::span<const Item> items, uint64_t hash);

    NodeId add(const Node &node, std::span<const Item> items = {});

    [[nodiscard]] Graph &graph() const { return *graph_; }

private:
    struct Simple {
        NameId name{};
        NodeId type{};
        uint32_t rest = 0;
        NodeId id{};
    };
    // A signature, an array or a base type, whole.
    struct alignas(32) Small {
        using Key = std::array<uint32_t, 7>;
        Key key{};
        NodeId id{};
    };
    // Starts small, so that a small program does not pay for clearing it.
    template <class Row>
    class Cache {
    public:
        Cache(std::size_t rows, std::size_t most_rows) : rows_(rows), mask_(rows - 1), most_rows_(most_rows) {}

        Row &operator[](std::size_t hash) { return rows_[hash & mask_]; }
        [[nodiscard]] std::size_t size() const { return mask_ + 1; }
        // May forget everything.
        void count_miss() {
            if (++misses_ < size() / 2 || size() == most_rows_) return;
            rows_.assign(size() * 4, {});
            mask_ = rows_.size() - 1;
        }

    private:
        std::vector<Row> rows_;
        std::size_t mask_;
        std::size_t most_rows_;
        std::size_t misses_ = 0;
    };

    // Most nodes are a pointer, a qualifier or a typedef.
    static bool is_simple(const Node &node) {
        return (node.size >> 8 | node.count | node.alignment | node.encoding) == 0;
    }
    static uint32_t rest_of(const Node &node) {
        return static_cast<uint32_t>(node.kind) | uint32_t{node.flags} << 8 | static_cast<uint32_t>(node.size) << 24;
    }
    // Found by the number of its name or type. Numbers were given out in the order of the first units, so later ones
    // walk the table in order. Pointers have one half of it, and constants and the rest a quarter each.
    Simple &simple_row(const Node &node) {
        const uint32_t number = node.name != NameId::none ? index_of(node.name) : index_of(node.type);
        const std::size_t quarter = simple_.size() / 4;
        if (node.kind == Kind::pointer) return simple_[number & ((2 * quarter) - 1)];
        return simple_[(number & (quarter - 1)) + (quarter * (node.kind == Kind::const_type ? 2 : 3))];
    }
    NodeId intern_simple(Node node);
    NodeId intern_uncommon(const Node &node, std::span<const Item> items);
    NodeId intern_small(const Node &node, std::span<const Item> items, const Small::Key &key);
    [[nodiscard]] uint64_t hash_of_name(std::string_view leaf, NameId scope) const;
    NameId intern_name(std::string_view leaf, NameId scope, uint64_t hash);

    GraphWriter(Graph &graph, Arena &arena);

    Graph *graph_;
    Interner::Writer nodes_;
    Interner::Writer names_;
    Cache<Simple> simple_{1 << 8, 1 << 16};
    Cache<Small> small_{1 << 6, 1 << 14};
    Cache<const Interner::Entry *> others_{1 << 7, 1 << 15};
};

} // namespace alvis
