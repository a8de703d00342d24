#include "converter/annotations/pointer_members.hpp"

#include <algorithm>
#include <set>

namespace alvis::annotations {
namespace {

NodeId remove_arrays(const Graph &graph, NodeId type) {
    type = graph.resolve(type);
    for (uint32_t remaining = graph.node_count(); remaining != 0 && graph[type].kind == Kind::array; remaining--)
        type = graph.resolve(graph[type].type);
    return type;
}

// Their arguments after the first are deleters, whose pointers are not elements.
bool is_smart_pointer(std::string_view name) {
    return name.starts_with("unique_ptr<") || name.starts_with("shared_ptr<") || name.starts_with("weak_ptr<");
}

// Whether a name in normal form has an argument that ends in `*`, outside the parameters of any function type.
bool has_pointer_argument(std::string_view name) {
    int parenthesis_depth = 0;
    for (std::size_t index = 1; index < name.size(); index++) {
        if (name[index] == '(' || name[index] == ')') parenthesis_depth += name[index] == '(' ? 1 : -1;
        if (name[index] != '*' || name[index - 1] == ':' || parenthesis_depth != 0) continue;
        std::string_view rest = name.substr(index + 1);
        if (rest.starts_with("const")) rest.remove_prefix(std::string_view("const").size());
        if (rest.starts_with(',') || rest.starts_with('>') || rest.starts_with('[')) return true;
    }
    return false;
}

} // namespace

bool is_object_pointer_or_array(const Graph &graph, NodeId type) {
    const Node &node = graph[remove_arrays(graph, type)];
    return node.kind == Kind::pointer && graph[graph.resolve(node.type)].kind != Kind::function;
}

bool holds_object_pointers(const Graph &graph, NodeId type) {
    std::set<NodeId> visited;
    for (std::vector<NodeId> stack{type}; !stack.empty();) {
        const NodeId current = remove_arrays(graph, stack.back());
        stack.pop_back();
        if (!visited.insert(current).second) continue;
        if (is_object_pointer_or_array(graph, current)) return true;
        if (!is_record(graph[current].kind) && graph[current].kind != Kind::forward) continue;
        const std::string_view name = graph.leaf(graph[current].name);
        bool has_arguments = false;
        for (const Item &item : graph.items(current)) {
            if (item.role != Role::argument || (has_arguments && is_smart_pointer(name))) continue;
            has_arguments = true;
            if ((item.flags & (ALVIS_ARGUMENT_VALUE | ALVIS_ARGUMENT_OTHER)) == 0) stack.push_back(item.type);
        }
        // A declaration has no arguments in the DWARF, and gcc omits those of an unnamed parameter pack.
        if (!has_arguments && has_pointer_argument(name)) return true;
    }
    return false;
}

} // namespace alvis::annotations
