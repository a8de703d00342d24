// A unit that is already a table of nodes, as BTF and Alvis data are.
#pragma once

#include "dedup/unit.hpp"

namespace alvis {

class FlatUnit {
public:
    void reserve(std::size_t nodes);
    // References are to positions in this table, where 0 is void, and may point forwards.
    void add(const Node &node, std::span<const Item> items = {});

    [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }
    [[nodiscard]] const Node &node(uint32_t position) const { return nodes_[position]; }
    [[nodiscard]] std::span<const Item> items(uint32_t position) const {
        return std::span(items_).subspan(first_items_[position], first_items_[position + 1] - first_items_[position]);
    }

    // The result's roots are these nodes, position by position. Throws std::out_of_range on a reference to none.
    [[nodiscard]] Unit read_into(Graph &graph) const;

private:
    std::vector<Node> nodes_{Node{}};
    std::vector<Item> items_;
    std::vector<std::size_t> first_items_{0, 0};
};

} // namespace alvis
