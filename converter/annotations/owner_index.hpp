// In C++, a note gives a class template, or the typedef of an unnamed type, only by name.
#pragma once

#include <map>
#include <string>

#include "converter/program.hpp"

namespace alvis::annotations {

// The qualified name of `type` without template arguments, which all instances of its definition share.
std::string get_pattern_name(const Graph &graph, NodeId type);

class OwnerIndex {
public:
    explicit OwnerIndex(const Program &program);

    // The defined instances. Throws if `template_name` is that of an alias template.
    [[nodiscard]] std::vector<NodeId> find_instances(const std::string &template_name) const;
    // The typedef that gives `unnamed_type` the name `name` for linkage, or else `unnamed_type` itself.
    [[nodiscard]] NodeId find_typedef(NodeId unnamed_type, const std::string &name) const;

private:
    [[nodiscard]] bool has_unit_without_namespaces() const;

    const Graph &graph_;
    std::multimap<std::string_view, NodeId> types_by_identifier_; // instances and typedefs
    std::multimap<NodeId, NodeId> typedefs_by_target_;
};

} // namespace alvis::annotations
