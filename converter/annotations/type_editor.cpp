#include "converter/annotations/type_editor.hpp"

#include <algorithm>

#include "converter/support/error.hpp"

namespace alvis::annotations {

TypeEditor::TypeEditor(Program &program) : program_(program), graph_(*program.graph), writer_(graph_) {
    for (const NodeId type : program.types) {
        if (is_named_definition(graph_[type])) definitions_by_name_[graph_[type].name].push_back(type);
        if (graph_[type].kind == Kind::typedef_type) count_use(graph_[type].type);
        for (const Item &item : graph_.items(type))
            if (item.role == Role::member) count_use(item.type);
    }
}

std::vector<NodeId> TypeEditor::find_definitions(NodeId owner) {
    const NodeId type = graph_.resolve(owner);
    const Node node = graph_[type];
    const bool is_declared = node.kind == Kind::forward;
    if (!is_record(node.kind) && node.kind != Kind::enumeration && !is_declared)
        fail("it is not a struct, a class, a union or an enum");
    if (node.name == NameId::none) return {own_record_of(owner)};
    const bool is_enum = node.kind == Kind::enumeration || (node.flags & ALVIS_TYPE_DECLARED_ENUM) != 0;
    // Units that know more or less of what a struct points to leave several versions of it.
    std::vector<NodeId> definitions = definitions_by_name_[node.name];
    std::erase_if(definitions, [&](NodeId each) {
        return is_record(graph_[each].kind) == is_enum || (!is_declared && !has_same_members(each, type));
    });
    return definitions;
}

NodeId TypeEditor::bare(NodeId type) const {
    for (uint32_t left = graph_.node_count(); left != 0; left--, type = graph_[type].type)
        if (const Kind kind = graph_[type].kind; kind == Kind::typedef_type || !(is_alias(kind) || kind == Kind::array))
            break;
    return type;
}

bool TypeEditor::is_unnamed_definition(NodeId type) const {
    return (is_record(graph_[type].kind) || graph_[type].kind == Kind::enumeration) &&
           graph_[type].name == NameId::none;
}

void TypeEditor::count_use(NodeId type) {
    if (is_unnamed_definition(bare(type))) uses_[bare(type)]++;
}

bool TypeEditor::has_same_members(NodeId one, NodeId other) const {
    return graph_[one].size == graph_[other].size &&
           std::ranges::equal(graph_.items(one), graph_.items(other),
                              [](const Item &a, const Item &b) { return a.name == b.name && a.value == b.value; });
}

NodeId TypeEditor::unshare(NodeId &reference) {
    const NodeId record = bare(reference);
    if (!is_unnamed_definition(record) || uses_[record] <= 1) return record;
    NodeId *link = &reference;
    for (bool is_last = false; !is_last; link = &graph_[*link].type) {
        is_last = *link == record;
        const NodeId copy = writer_.add(graph_[*link], graph_.items(*link));
        *link = copy;
    }
    const NodeId copy = bare(reference);
    originals_[copy] = originals_.contains(record) ? originals_[record] : record;
    if (removed_.contains(record)) removed_[copy] = removed_[record];
    for (const Item &item : graph_.items(copy)) count_use(item.type);
    return copy;
}

NodeId TypeEditor::own_record_of(NodeId type) {
    while (graph_[type].kind != Kind::typedef_type && is_alias(graph_[type].kind)) type = graph_[type].type;
    if (graph_[type].kind != Kind::typedef_type) return type;
    return own_record_of(unshare(graph_[type].type));
}

std::vector<Step> TypeEditor::own_path(NodeId record, std::string_view path, bool ends_in_any_union) {
    std::vector<Step> steps = resolve_path(graph_, record, path);
    if (steps.empty()) fail("there is no such member; a base's members are annotated on the base");
    if (steps.back().text.ends_with(']')) fail("an annotation is about all elements; leave out the index");
    for (std::size_t at = 1; at < steps.size(); at++) {
        NodeId &type = graph_.items(steps[at - 1].record)[steps[at - 1].item].type;
        if (is_unnamed_definition(bare(type)))
            steps[at].record = unshare(type);
        else if (!ends_in_any_union || at + 1 != steps.size())
            fail("{} has a type with a name of its own; annotate that type", steps[at - 1].text);
    }
    return steps;
}

void TypeEditor::attach(NodeId owner, uint64_t component, std::string_view text, NodeId type) {
    const Item item{.name = writer_.name(text), .type = type, .value = component, .role = Role::annotation};
    added_[owner].push_back(item);
    // An expression's own type may still be the shared record, and a secret must not show through it.
    if (text == "alvis:redact" && originals_.contains(owner)) added_[originals_[owner]].push_back(item);
}

std::set<AnnotationKind> TypeEditor::get_annotation_kinds(const Step &member) const {
    std::set<AnnotationKind> kinds;
    const auto add_kinds = [&](std::span<const Item> items) {
        for (const Item &item : items)
            if (item.role == Role::annotation && item.value == member.item + 1)
                kinds.insert(format::parse_annotation(std::string(graph_.leaf(item.name)).c_str()).kind);
    };
    add_kinds(graph_.items(member.record));
    if (const auto added = added_.find(member.record); added != added_.end()) add_kinds(added->second);
    return kinds;
}

std::vector<NodeId> TypeEditor::get_copies(NodeId type) const {
    std::vector<NodeId> copies{type};
    for (const auto &[copy, original] : originals_)
        if (original == type) copies.push_back(copy);
    return copies;
}

void TypeEditor::remove_tag(NodeId owner, const Item &tag) { removed_[owner].push_back(tag); }

void TypeEditor::replace_types(Jobs jobs) {
    std::vector<NodeId> roots = without_notes();
    for (const auto &[owner, tags] : removed_) added_.try_emplace(owner);
    std::vector<std::pair<NodeId, NodeId>> replacements;
    for (auto &[record, added] : added_) replacements.emplace_back(record, with_annotations(record, added));
    NodeMap<NodeId> meanings = identity_map(graph_);
    for (const auto &[old, annotated] : replacements) meanings[old] = annotated;
    std::erase_if(program_.of_chosen_source, [&](NodeId type) { return dropped_.contains(type); });
    program_.replace_types(std::move(roots), std::move(meanings), jobs);
    program_.notes.clear();
}

// In an order that does not depend on the units'. Every unit that includes a header repeats its notes.
NodeId TypeEditor::with_annotations(NodeId record, std::vector<Item> &added) {
    const auto order = [&](const Item &item) {
        return std::tuple(item.value, graph_.leaf(item.name), graph_.hash(graph_[item.type].name));
    };
    std::ranges::stable_sort(added, {}, order);
    std::vector<Item> items(graph_.items(record).begin(), graph_.items(record).end());
    for (const Item &tag : removed_[record]) std::erase(items, tag);
    for (const Item &item : added)
        if (std::ranges::find(items, item) == items.end()) items.push_back(item);
    return writer_.add(graph_[record], items);
}

// What only a note refers to goes with it; what others refer to is reached again through them.
std::vector<NodeId> TypeEditor::without_notes() {
    for (const NoteVariable &note : program_.notes) {
        if (!read_note(graph_, note.type)) continue;
        const NodeId record = get_note_record(graph_, note.type);
        for (NodeId type = note.type; type != record; type = graph_[type].type) dropped_.insert(type);
        dropped_.insert(record);
        for (const Item &member : graph_.items(record)) dropped_.insert(member.type);
        for (const Item &member : graph_.items(graph_.items(record)[0].type))
            if (member.role == Role::member) dropped_.insert(member.type);
    }
    for (const NodeId type : program_.marked) dropped_.erase(type);
    std::vector<NodeId> roots = program_.types;
    std::erase_if(roots, [&](NodeId type) { return dropped_.contains(type); });
    return roots;
}

} // namespace alvis::annotations
