// How types enter the graph, and why memory follows the number of distinct ones.
//
// Units repeat the same structs, but each leaves different ones merely declared, so their cyclic graphs are rarely
// equal. A reader therefore never refers to a named struct, union or enum. It refers to a *slot*: the forward
// declaration of that name. What remains of a type, its *shape*, is a finite tree, and is interned at once. All that a
// unit keeps is which shape it *binds* to each slot; the linker (link.hpp) closes the cycles again.
//
// A slot's `count` tells a second definition of one name in a unit from the first. Unnamed slots cut any other cycle,
// and chains too deep for the stack.
#pragma once

#include <optional>
#include <vector>

#include <tsl/robin_map.h>

#include "dedup/graph_writer.hpp"
#include "dedup/hash.hpp"

namespace alvis {

struct Binding {
    NodeId slot;
    NodeId shape;
};

struct Unit {
    std::vector<Binding> bindings;
    std::vector<NodeId> roots; // whatever else the unit holds: the types of symbols, and those that nothing refers to
};

// The part of a reader that does not depend on its format. A reader numbers its entries with keys.
class UnitReader {
public:
    enum class Key : uint32_t {};

    static constexpr NodeId in_progress{0xffff'fffe};
    static constexpr NodeId unseen{0xffff'ffff};

    // Of an entry.
    struct Known {
        [[nodiscard]] bool is_read() const { return node < in_progress; }

        NodeId node = unseen;
        bool is_used = false;
        bool is_kept = false;
    };

    explicit UnitReader(Graph &graph) : writer_(graph) {}
    UnitReader(const UnitReader &) = delete;
    UnitReader &operator=(const UnitReader &) = delete;
    virtual ~UnitReader() = default;

    NodeId refer(Key key) {
        Known &known = known_[static_cast<uint32_t>(key)];
        known.is_used = true;
        return known.is_read() ? known.node : first_reference(key);
    }
    [[nodiscard]] GraphWriter &writer() { return writer_; }

protected:
    struct Declaration {
        Node forward;
        bool is_definition;
        bool is_rivalled = false; // declarations in this unit do not mean this definition
    };

    // For a named struct, class, union or enum.
    virtual std::optional<Declaration> declaration(Key key) = 0;
    // Interns the entry's shape, with `refer` for what it refers to. `name` is that of its declaration, if it has one.
    virtual NodeId build(Key key, NameId name) = 0;

    // Returns the first of `count` new keys.
    uint32_t add_keys(std::size_t count);
    // Returns its index in Unit::roots.
    uint32_t add_root(NodeId node);
    // The same for a node with the items from `first` on. Nothing needs its number yet, so many are interned at a time.
    uint32_t add_root(const Node &node, std::size_t first);
    // Reads an entry, which becomes a root unless something refers to it.
    void keep(Key key) {
        if (!known_[static_cast<uint32_t>(key)].is_read()) first_reference(key);
        known_[static_cast<uint32_t>(key)].is_kept = true;
    }
    // For a reader that can tell an entry's node or declaration at a glance. It lasts until keys are added.
    Known *known_from(uint32_t key) { return known_.data() + key; }
    NodeId slot_for(Key key, const Declaration &declared);
    // Builds the definitions that were referred to, and starts afresh.
    Unit finish_unit();

    // Items are stacked, since a node's are gathered while the nodes that it refers to are built.
    [[nodiscard]] std::size_t first_item() const { return item_count_; }
    // Inlined, so that an item is built in place.
    [[gnu::always_inline]] void push(const Item &item) {
        if (item_count_ == items_.size()) [[unlikely]]
            items_.resize((item_count_ * 2) + 64);
        items_[item_count_++] = item;
    }
    [[nodiscard]] std::span<Item> items_from(std::size_t first) {
        return std::span(items_).subspan(first, item_count_ - first);
    }
    void drop_items(std::size_t first) { item_count_ = first; }
    NodeId intern(const Node &node, std::size_t first) {
        const NodeId id = writer_.intern(node, items_from(first));
        drop_items(first);
        return id;
    }

private:
    struct WaitingRoot {
        Node node;
        uint64_t hash;
        uint32_t root;
        uint32_t item_count;
    };
    struct Undefined {
        Key key;
        NameId name;
        NodeId slot;
    };
    // What is known of one name of a struct, a union or an enum.
    struct Tag {
        uint64_t key = 0;
        NodeId slot{};
        uint32_t unit = 0;
        uint32_t definitions = 0; // in that unit
    };

    Tag &tag_of(const Node &forward);
    void intern_waiting_roots();
    NodeId first_reference(Key key);

    GraphWriter writer_;
    Unit unit_;
    std::vector<Known> known_;
    std::vector<Item> items_;
    std::size_t item_count_ = 0;
    std::vector<WaitingRoot> waiting_roots_;
    std::vector<Item> waiting_items_;
    std::vector<Undefined> undefined_;
    std::vector<Tag> tags_; // in the order met, which later units follow
    tsl::robin_map<uint64_t, uint32_t, MixHash> tag_indexes_;
    uint32_t latest_tag_ = 0;
    uint32_t unit_number_ = 1;
    unsigned depth_ = 0;
};

} // namespace alvis
