#include "converter/annotations/owner_index.hpp"

#include "converter/class_names.hpp"
#include "converter/support/error.hpp"

namespace alvis::annotations {
namespace {

std::string_view remove_arguments(std::string_view leaf) { return leaf.substr(0, leaf.find('<')); }

// clang 23 leaves unnamed namespaces out of a template template argument.
bool matches_name(std::string qualified_name, std::string_view name) {
    if (qualified_name == name) return true;
    replace_all(qualified_name, std::string(unnamed_scope::name_space) + "::", "");
    return qualified_name == name;
}

} // namespace

std::string get_pattern_name(const Graph &graph, NodeId type) {
    std::string pattern;
    for (NameId name = graph[type].name; name != NameId::none; name = graph.scope(name))
        pattern.insert(0, std::string(remove_arguments(graph.leaf(name))) + (pattern.empty() ? "" : "::"));
    return pattern;
}

OwnerIndex::OwnerIndex(const Program &program) : graph_(*program.graph) {
    for (const NodeId type : graph_.prefetching(program.types)) {
        const Node &node = graph_[type];
        const std::string_view leaf = graph_.leaf(node.name);
        if (node.kind == Kind::typedef_type || (is_record(node.kind) && leaf.ends_with('>')))
            types_by_identifier_.emplace(remove_arguments(leaf), type);
        if (node.kind == Kind::typedef_type && graph_[node.type].name == NameId::none)
            typedefs_by_target_.emplace(node.type, type);
    }
}

// With -gdwarf-2 -gstrict-dwarf, gcc puts every type in the global scope, even this one of <alvis/annotate.h>.
bool OwnerIndex::has_unit_without_namespaces() const {
    for (auto [entry, end] = types_by_identifier_.equal_range("alvis_dwarf_guard_"); entry != end; ++entry)
        if (graph_.scope(graph_[entry->second].name) == NameId::none) return true;
    return false;
}

std::vector<NodeId> OwnerIndex::find_instances(const std::string &template_name) const {
    std::vector<NodeId> instances;
    bool is_alias_template = false;
    const std::string_view identifier = std::string_view(template_name).substr(template_name.rfind(':') + 1);
    for (auto [entry, end] = types_by_identifier_.equal_range(identifier); entry != end; ++entry) {
        const Node &node = graph_[entry->second];
        const std::string name = canonicalize_class_name(graph_.qualified_name(node.name));
        const std::string found_name(name.ends_with('>') ? get_template_name(name) : name);
        if (template_name.ends_with("::" + found_name) && has_unit_without_namespaces())
            fail("the DWARF has no namespaces, so the template's instances are unknown; build with -gdwarf-3 or later");
        if (!matches_name(found_name, template_name)) continue;
        is_alias_template |= node.kind == Kind::typedef_type;
        if (is_record(node.kind)) instances.push_back(entry->second);
    }
    if (is_alias_template && instances.empty()) fail("it is an alias template; annotate the class template");
    return instances;
}

NodeId OwnerIndex::find_typedef(NodeId unnamed_type, const std::string &name) const {
    NodeId found = unnamed_type;
    for (auto [entry, end] = typedefs_by_target_.equal_range(graph_.resolve(unnamed_type)); entry != end; ++entry) {
        const std::string qualified_name = canonicalize_class_name(graph_.qualified_name(graph_[entry->second].name));
        if (qualified_name == name) return entry->second;
        if (matches_name(qualified_name, name)) found = entry->second;
    }
    return found;
}

} // namespace alvis::annotations
