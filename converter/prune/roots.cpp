#include "converter/prune/roots.hpp"

#include <algorithm>

#include "converter/support/globs.hpp"

namespace alvis {
namespace {

// The loader's names start with `alvis_`, or lie in its namespace.
bool is_own_name(const Graph &graph, NameId name) {
    const NameId leaf = name;
    while (graph.scope(name) != NameId::none && graph.leaf(graph.scope(name)) != unnamed_scope::function)
        name = graph.scope(name);
    return graph.leaf(name).starts_with("alvis_") ||
           (name != leaf && graph.scope(name) == NameId::none && graph.leaf(name) == "alvis");
}

std::vector<uint8_t> find_own_names(const Graph &graph, Jobs jobs) {
    std::vector<uint8_t> is_own(graph.name_count());
    parallel_slices(is_own.size(), jobs, [&](std::size_t begin, std::size_t end) {
        for (const NameId name : graph.all_names() | std::views::take(end) | std::views::drop(begin))
            is_own[index_of(name)] = is_own_name(graph, name) ? 1 : 0;
    });
    return is_own;
}

// The loader's own types, and the pointers and signatures made of them, which a program has just for calling it.
class OwnTypes {
public:
    OwnTypes(const Graph &graph, const std::vector<uint8_t> &own_names)
        : graph_(graph), own_names_(own_names), states_(graph) {}

    bool contains(NodeId type, unsigned depth = 0) {
        constexpr unsigned max_depth = 16;
        if (states_[type] != State::unknown || depth == max_depth) return states_[type] == State::own;
        states_[type] = State::other;
        const Node &node = graph_[type];
        bool is_own = own_names_[index_of(node.name)] != 0;
        if (node.name == NameId::none && !is_record(node.kind))
            graph_.for_each_reference(type, [&](NodeId to) { is_own |= contains(to, depth + 1); });
        if (is_own) states_[type] = State::own;
        return is_own;
    }

private:
    enum class State : uint8_t { unknown, own, other };

    const Graph &graph_;
    const std::vector<uint8_t> &own_names_;
    NodeMap<State> states_;
};

bool matches(const Globs &globs, const Graph &graph, NameId name) {
    return !globs.empty() && globs.matches(graph.qualified_name(name));
}

// A type is matched with its keyword and without.
bool matches(const Globs &globs, const Graph &graph, NodeId id) {
    if (globs.empty()) return false;
    const Node &node = graph[id];
    if (node.name == NameId::none || node.kind == Kind::tag) return false;
    const std::string name = graph.qualified_name(node.name);
    const bool has_keyword = is_named_definition(node) || node.kind == Kind::forward;
    const uint16_t flags = node.kind == Kind::forward ? node.flags : declaration_of(node.kind, node.name).flags;
    std::string keyword = node.kind == Kind::class_type ? "class " : "struct ";
    if (flags != 0) keyword = flags == ALVIS_TYPE_DECLARED_ENUM ? "enum " : "union ";
    const bool plain_matches = globs.matches(name);
    return (has_keyword && globs.matches(keyword + name, keyword)) || plain_matches;
}

} // namespace

Roots choose_roots(Program &program, const Selection &selection, Jobs jobs) {
    const Graph &graph = *program.graph;
    const Globs keep("--keep", selection.keep);
    const Globs only("--only", selection.only);
    const Globs exclude("--exclude", selection.exclude);
    const bool takes_all = !selection.only_marked && only.empty() && selection.only_sources.empty();
    const bool is_level_0 = selection.level == PruneLevel::source;

    const std::vector<uint8_t> own_names = find_own_names(graph, jobs);
    const bool has_own = std::ranges::find(own_names, 1) != own_names.end();

    const auto is_no_root = [&](const Symbol &symbol) {
        const bool is_kept = matches(keep, graph, symbol.name);
        const bool is_chosen = matches(only, graph, symbol.name) || symbol.is_from_chosen_source ||
                               (takes_all && !(has_own && own_names[index_of(symbol.name)] != 0));
        const bool is_in_level = is_level_0 || !symbol.has(ALVIS_SYMBOL_REMOVED);
        return matches(exclude, graph, symbol.name) || !(is_kept || (is_chosen && is_in_level));
    };
    if (!takes_all || !is_level_0 || has_own || !keep.empty() || !exclude.empty())
        parallel_for(program.symbols.size(), jobs,
                     [&](std::size_t part, unsigned) { std::erase_if(program.symbols[part], is_no_root); });

    Roots roots{program.marked, {}};
    if (!takes_all || is_level_0 || !keep.empty() || !exclude.empty()) {
        NodeMap<uint8_t> is_from_chosen_source(graph);
        for (const NodeId type : program.of_chosen_source) is_from_chosen_source[type] = 1;
        OwnTypes own(graph, own_names);
        for (const NodeId type : program.types) {
            const bool is_kept = matches(keep, graph, type);
            const bool is_chosen = matches(only, graph, type) || is_from_chosen_source[type] != 0;
            if (!exclude.empty() && graph[type].kind != Kind::base && matches(exclude, graph, type))
                roots.excluded_types.push_back(type);
            else if (is_kept || is_chosen || (takes_all && is_level_0 && !(has_own && own.contains(type))))
                roots.types.push_back(type);
        }
    }
    for (const Vtable &vtable : program.vtables)
        if (takes_all && own_names[index_of(graph[vtable.type].name)] == 0 && !matches(exclude, graph, vtable.type))
            roots.dynamic_classes.push_back(vtable.type);
    // At level 0 the unnamed parts of an excluded struct are types too, and would give its members away.
    if (!roots.excluded_types.empty())
        std::erase_if(roots.types, [&](NodeId type) {
            return graph[type].name == NameId::none && std::ranges::find(program.marked, type) == program.marked.end();
        });
    if (!selection.allows_unmatched)
        for (const Globs *globs : {&keep, &only, &exclude}) globs->require_matches("type, function or variable");
    return roots;
}

} // namespace alvis
