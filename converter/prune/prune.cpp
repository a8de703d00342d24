#include "converter/prune/prune.hpp"

#include <elf.h>

#include <utility>

#include "converter/prune/argument_enums.hpp"
#include "converter/prune/roots.hpp"
#include "dedup/graph_writer.hpp"

namespace alvis {
namespace {

// How the walk has come to a type. The same type may be reached in several ways.
enum Route : uint8_t {
    held = 1,            // by value, and not as a member
    as_member = 2,       // by value
    pointed_to = 4,      // and not from a member
    member_pointee = 8,  // through a member and then a pointer: clang's cut
    map_definition = 16, // the type of a variable in a BPF program's .maps
};
constexpr uint8_t by_value = held | as_member | map_definition;

class Walk {
public:
    Walk(const Graph &graph, bool cuts_pointees, std::span<const NodeId> excluded)
        : graph_(graph), cuts_pointees_(cuts_pointees), tells_routes_(cuts_pointees || !excluded.empty()),
          routes_(graph), is_excluded_(graph) {
        for (const NodeId type : excluded) is_excluded_[type] = 1;
    }

    void from(NodeId root, Route route) {
        reach(root, route);
        while (!stack_.empty()) {
            const auto [type, how] = stack_.back();
            stack_.pop_back();
            if (is_excluded_[type] != 0 || (how == member_pointee && is_cuttable(type))) continue;
            const Route next = tells_routes_ ? route_below(graph_[type].kind, how) : held;
            graph_.for_each_reference(type, [&](NodeId to) { reach(to, next); });
        }
    }

    [[nodiscard]] const std::vector<NodeId> &reached() const { return reached_; }
    [[nodiscard]] bool is_reached(NodeId type) const { return routes_[type] != 0; }
    [[nodiscard]] bool is_held(NodeId type) const { return (routes_[type] & by_value) != 0; }
    [[nodiscard]] bool is_left_out(NodeId type) const {
        return is_excluded_[type] != 0 || (routes_[type] == member_pointee && is_cuttable(type));
    }

private:
    [[nodiscard]] bool is_cuttable(NodeId type) const {
        return cuts_pointees_ && is_record(graph_[type].kind) && graph_[type].name != NameId::none;
    }

    static Route route_below(Kind kind, Route route) {
        if (is_alias(kind)) return route;
        if (is_pointer(kind)) return route == as_member || route == member_pointee ? member_pointee : pointed_to;
        if (route == map_definition) return kind == Kind::array ? route : held;
        return is_record(kind) ? as_member : held;
    }

    void reach(NodeId type, Route route) {
        if ((routes_[type] & route) != 0) return;
        if (routes_[type] == 0) reached_.push_back(type);
        routes_[type] |= route;
        stack_.emplace_back(type, route);
    }

    const Graph &graph_;
    bool cuts_pointees_;
    bool tells_routes_;
    NodeMap<uint8_t> routes_;
    NodeMap<uint8_t> is_excluded_;
    std::vector<std::pair<NodeId, Route>> stack_;
    std::vector<NodeId> reached_;
};

void reach_argument_enums(const Program &program, Walk &walk) {
    const Graph &graph = *program.graph;
    ArgumentEnums enums(graph, program.types);
    const auto reach_from = [&](NameId name) {
        for (const NodeId each : enums.named_in(name)) walk.from(each, pointed_to);
    };
    for (const Symbol &symbol : program.all_symbols()) reach_from(symbol.name);
    for (std::size_t next = 0; next < walk.reached().size(); next++) reach_from(graph[walk.reached()[next]].name);
}

// What stands in for a type that is left out: a declaration, or bytes of its size where something holds it.
NodeId stand_in(GraphWriter &writer, const Node &node, const Layout &layout, bool is_held) {
    const bool is_typedef = node.kind == Kind::typedef_type;
    Node replacement =
        is_typedef ? declaration_of(Kind::structure, NameId::none) : declaration_of(node.kind, node.name);
    if (node.kind == Kind::forward) return writer.add(node);
    if (is_held && layout.is_sized) {
        replacement.kind = Kind::opaque;
        replacement.size = layout.size;
        replacement.alignment = layout.alignment;
    }
    const NodeId id = writer.add(replacement);
    return is_typedef ? writer.add({.kind = Kind::typedef_type, .name = node.name, .type = id}) : id;
}

void replace_left_out(Program &program, const Walk &walk, std::span<const NodeId> left_out, Jobs jobs) {
    Graph &graph = *program.graph;
    GraphWriter writer(graph);
    std::vector<NodeId> stand_ins;
    for (const NodeId type : left_out)
        stand_ins.push_back(stand_in(writer, graph[type], program.layouts[type], walk.is_held(type)));
    NodeMap<NodeId> meanings = identity_map(graph);
    for (std::size_t i = 0; i < left_out.size(); i++) meanings[left_out[i]] = stand_ins[i];
    // Types that differed only in what was left out are now equal.
    program.replace_types(walk.reached(), std::move(meanings), jobs);
}

void add_vtable_markers(Program &program, auto is_kept) {
    for (const Vtable &vtable : std::exchange(program.vtables, {}))
        if (vtable.address && is_kept(vtable.type)) program.markers.push_back({*vtable.address, vtable.type});
}

} // namespace

void prune(Program &program, const Selection &selection, Jobs jobs) {
    const Graph &graph = *program.graph;
    const Roots roots = choose_roots(program, selection, jobs);
    const bool is_bpf_default = selection.pointees == Pointees::by_target && program.target.machine == EM_BPF;
    const bool cuts_pointees = is_bpf_default || selection.pointees == Pointees::forward;
    if (roots.types.size() >= program.types.size() && program.marked.empty())
        return add_vtable_markers(program, [](NodeId) { return true; });

    Walk walk(graph, cuts_pointees, roots.excluded_types);
    walk.from(NodeId::void_type, held);
    for (const NodeId type : roots.types) walk.from(type, held);
    for (const NodeId type : roots.dynamic_classes) walk.from(type, held);
    for (const Symbol &symbol : program.all_symbols())
        walk.from(symbol.type,
                  cuts_pointees && graph.leaf(symbol.placement.section).starts_with(".maps") ? map_definition : held);
    reach_argument_enums(program, walk);
    program.types = walk.reached();
    add_vtable_markers(program, [&](NodeId type) { return walk.is_reached(type) && !walk.is_left_out(type); });

    std::vector<NodeId> left_out;
    for (const NodeId type : walk.reached())
        if (walk.is_left_out(type)) left_out.push_back(type);
    if (!left_out.empty()) replace_left_out(program, walk, left_out, jobs);
}

} // namespace alvis
