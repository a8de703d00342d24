#include "converter/data/encoder_names.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "converter/support/error.hpp"
#include "format/text_tables.hpp"
#include "loader/core/data.hpp"

namespace alvis {

void EncoderNames::use(NameId name) {
    if (name != NameId::none && std::exchange(offsets_[index_of(name)], 1) == 0) used_.push_back(name);
}

void EncoderNames::use_items(NodeId node, std::initializer_list<Role> roles) {
    for (const Item &item : graph_.items(node))
        if (std::ranges::find(roles, item.role) != roles.end()) use(item.name);
}

void EncoderNames::use_scope(NameId innermost) {
    const std::size_t first = scopes_.size();
    for (NameId scope = innermost; scope != NameId::none && scope_ids_[index_of(scope)] == 0;
         scope = graph_.scope(scope))
        scopes_.push_back(scope);
    // Parents come first.
    std::ranges::reverse(std::span(scopes_).subspan(first));
    for (std::size_t at = first; at < scopes_.size(); at++) {
        scope_ids_[index_of(scopes_[at])] = static_cast<uint32_t>(at + 1);
        depths_.push_back(depths_[scope_id(graph_.scope(scopes_[at]))] + 1);
        if (depths_.back() > loader::max_depth)
            fail("it has a name that nests more than {} levels deep", loader::max_depth);
    }
}

EncoderNames::EncoderNames(const Program &program, const Numbering &numbering, format::ImageWriter &image)
    : graph_(*program.graph), offsets_(graph_.name_count()), scope_ids_(graph_.name_count()) {
    // The longest columns' strings go first, where offsets take the fewest bits.
    for (const SymbolRow &symbol : numbering.prefetching_symbols()) {
        for (const NameId name : symbol.details.parameter_names()) use(name);
        for (const Item &annotation : symbol.details.annotations()) use(annotation.name);
        if (!program.has_addresses) use(symbol.symbol->placement.section);
        use_scope(symbol.scope);
    }
    std::vector<NodeId> enums;
    for (const NodeId type : graph_.prefetching(numbering.types)) {
        const Kind kind = graph_[type].kind;
        if (kind == Kind::enumeration) enums.push_back(type);
        if (is_record(kind) || kind == Kind::typedef_type) use_items(type, {Role::member, Role::annotation});
    }
    for (const NodeId type : std::span(numbering.types).subspan(1, numbering.type_leaves.size())) {
        use(graph_[type].name);
        use_scope(graph_.scope(graph_[type].name));
    }
    for (const NameId scope : scopes_) use(scope);
    for (const NodeId type : enums) use_items(type, {Role::enumerator, Role::annotation});

    std::vector<std::string_view> texts(used_.size());
    std::ranges::transform(graph_.prefetching(used_), texts.begin(), [&](NameId name) { return graph_.leaf(name); });
    const std::vector<uint32_t> offsets = format::write_strings(image, texts);
    for (std::size_t i = 0; i < used_.size(); i++) offsets_[index_of(used_[i])] = offsets[i];

    const std::set<NameId> inline_namespaces(program.inline_namespaces.begin(), program.inline_namespaces.end());
    for (const NameId each : scopes_) {
        const std::string_view leaf = graph_.leaf(each);
        const bool is_optional =
            leaf == unnamed_scope::name_space || leaf == unnamed_scope::record || inline_namespaces.contains(each);
        const unsigned flags = (is_optional ? format::scopes::optional : 0) |
                               (leaf == unnamed_scope::function ? format::scopes::local : 0);
        image.add_row(format::Table::scopes, {string(each), scope_id(graph_.scope(each)), flags});
    }
}

} // namespace alvis
