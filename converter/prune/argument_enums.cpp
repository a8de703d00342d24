#include "converter/prune/argument_enums.hpp"

#include <utility>

#include "format/text.hpp"

namespace alvis {

std::vector<NodeId> ArgumentEnums::named_in(NameId name) {
    std::vector<NodeId> enums;
    for (; name != NameId::none && !is_seen_[index_of(name)]; name = graph_.scope(name)) {
        is_seen_[index_of(name)] = true;
        const std::string_view leaf = graph_.leaf(name);
        if (!leaf.ends_with('>')) continue;
        std::vector<std::size_t> starts;
        for (std::size_t at = 0; at + 1 < leaf.size(); at++) {
            if (leaf[at] == '(') starts.push_back(at + 1);
            if (leaf[at] != ')' || starts.empty()) continue;
            if (format::is_digit(leaf[at + 1]) || leaf[at + 1] == '-')
                add_enums_called(leaf.substr(starts.back(), at - starts.back()), enums);
            starts.pop_back();
        }
    }
    return enums;
}

void ArgumentEnums::add_enums_called(std::string_view name, std::vector<NodeId> &enums) {
    for (const NodeId type : std::exchange(types_, {}))
        if (graph_[type].kind == Kind::enumeration) by_name_.emplace(graph_.qualified_name(graph_[type].name), type);
    for (auto [each, end] = by_name_.equal_range(name); each != end; ++each) enums.push_back(each->second);
}

} // namespace alvis
