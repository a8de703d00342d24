#include "converter/program.hpp"

#include "dedup/minimize.hpp"

namespace alvis {

void Program::replace_types(std::vector<NodeId> roots, NodeMap<NodeId> meanings, Jobs jobs) {
    for (const Symbol &symbol : all_symbols()) roots.push_back(symbol.type);
    Minimized result = minimize(*graph, roots, std::move(meanings), jobs);
    const auto replace = [&](NodeId &type) { type = result.meanings[type]; };
    for (Symbol &symbol : symbols | std::views::join) replace(symbol.type);
    for (Marker &marker : markers) replace(marker.type);
    for (Vtable &vtable : vtables) replace(vtable.type);
    std::ranges::for_each(marked, replace);
    std::ranges::for_each(of_chosen_source, replace);
    types = std::move(result.nodes);
    keys = std::move(result.keys);
    layouts = compute_layouts(*graph, types, target);
}

} // namespace alvis
