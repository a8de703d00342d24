// Compilers write the argument `Colour::red` as `(Colour)0`, and g++ describes no parameter that lacks a name. Only the
// name then leads to the enum, without which the loader could not find `Pen<Colour::red>`.
#pragma once

#include <map>

#include "dedup/graph.hpp"

namespace alvis {

class ArgumentEnums {
public:
    ArgumentEnums(const Graph &graph, std::span<const NodeId> types)
        : graph_(graph), types_(types), is_seen_(graph.name_count()) {}

    // Those in a name and its scopes, apart from the names that were asked about before.
    std::vector<NodeId> named_in(NameId name);

private:
    void add_enums_called(std::string_view name, std::vector<NodeId> &enums);

    const Graph &graph_;
    std::span<const NodeId> types_;
    std::vector<bool> is_seen_;
    std::multimap<std::string, NodeId, std::less<>> by_name_; // filled at the first need
};

} // namespace alvis
