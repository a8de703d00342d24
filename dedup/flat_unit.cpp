#include "dedup/flat_unit.hpp"

#include <stdexcept>
#include <string>

namespace alvis {
namespace {

class FlatReader : public UnitReader {
public:
    FlatReader(Graph &graph, const FlatUnit &table) : UnitReader(graph), table_(table) {}

    Unit read() {
        add_keys(table_.size());
        for (uint32_t position = 0; position < table_.size(); position++)
            if (const Node &node = table_.node(position); is_named_definition(node))
                definition_counts_[writer().intern(declaration_of(node.kind, node.name))]++;
        for (uint32_t position = 0; position < table_.size(); position++) add_root(refer(Key{position}));
        return finish_unit();
    }

private:
    std::optional<Declaration> declaration(Key key) override {
        const Node &node = table_.node(static_cast<uint32_t>(key));
        if (!is_named_definition(node)) return std::nullopt;
        const Node forward = declaration_of(node.kind, node.name);
        // Such a table may hold many units' types, so a declaration in it is no closer to one rival than to another.
        const bool is_rivalled =
            definition_counts_[writer().intern(forward)] > 1 || writer().graph().is_internal(node.name);
        return Declaration{forward, true, is_rivalled};
    }

    NodeId build(Key key, NameId) override {
        Node node = table_.node(static_cast<uint32_t>(key));
        node.type = follow(node.type);
        const std::size_t first = first_item();
        for (Item item : table_.items(static_cast<uint32_t>(key))) {
            item.type = follow(item.type);
            push(item);
        }
        return intern(node, first);
    }

    NodeId follow(NodeId position) {
        if (position == NodeId::void_type) return position;
        if (index_of(position) >= table_.size())
            throw std::out_of_range("it refers to type " + std::to_string(index_of(position)) + ", which is not one");
        return refer(Key{index_of(position)});
    }

    const FlatUnit &table_;
    tsl::robin_map<NodeId, uint32_t, MixHash> definition_counts_;
};

} // namespace

void FlatUnit::reserve(std::size_t nodes) {
    constexpr std::size_t usual_items = 4;
    nodes_.reserve(nodes);
    first_items_.reserve(nodes + 1);
    items_.reserve(nodes * usual_items);
}

void FlatUnit::add(const Node &node, std::span<const Item> items) {
    nodes_.push_back(node);
    items_.insert(items_.end(), items.begin(), items.end());
    first_items_.push_back(items_.size());
}

Unit FlatUnit::read_into(Graph &graph) const { return FlatReader(graph, *this).read(); }

} // namespace alvis
