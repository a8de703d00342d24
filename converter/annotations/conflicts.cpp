#include "converter/annotations/conflicts.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "converter/support/error.hpp"
#include "format/annotation_kinds.hpp"

namespace alvis::annotations {
namespace {

using format::AnnotationKind;

struct StoredAnnotation {
    AnnotationKind kind;
    std::string_view text;
    std::string_view argument;
};
// By the index of the member or enumerator.
using AnnotationMap = std::map<uint64_t, std::vector<StoredAnnotation>>;

AnnotationMap collect_annotations(const Graph &graph, NodeId type) {
    AnnotationMap annotations;
    for (const Item &item : graph.items(type)) {
        if (item.role != Role::annotation || item.value == 0) continue;
        const std::string_view text = graph.leaf(item.name);
        const std::string terminated(text);
        const format::Annotation parsed = format::parse_annotation(terminated.c_str());
        annotations[item.value - 1].push_back(
            {parsed.kind, text, text.substr(static_cast<std::size_t>(parsed.argument - terminated.c_str()))});
    }
    return annotations;
}

const StoredAnnotation *find_annotation(std::span<const StoredAnnotation> annotations, AnnotationKind kind) {
    const auto found = std::ranges::find(annotations, kind, &StoredAnnotation::kind);
    return found != annotations.end() ? &*found : nullptr;
}

std::string describe_type(const Program &program, NodeId type) {
    const Graph &graph = *program.graph;
    if (graph[type].name != NameId::none) return graph.qualified_name(graph[type].name);
    for (const NodeId other : program.types)
        if (graph[other].kind == Kind::typedef_type && graph[other].type == type)
            return graph.qualified_name(graph[other].name);
    return "an unnamed type";
}

void check_contradictions(const Program &program, NodeId type, const AnnotationMap &annotations) {
    using enum AnnotationKind;
    constexpr auto contradictions =
        std::to_array<std::pair<AnnotationKind, AnnotationKind>>({{owned, borrowed}, {bytes, count}, {bytes, string}});
    const std::span<const Item> items = program.graph->items(type);
    for (const auto &[index, of_member] : annotations)
        for (const auto &[first_kind, second_kind] : contradictions) {
            const StoredAnnotation *first = find_annotation(of_member, first_kind);
            const StoredAnnotation *second = find_annotation(of_member, second_kind);
            if (first != nullptr && second != nullptr && index < items.size())
                fail("the annotation \"{}\" on {}.{}: it contradicts \"{}\"; remove one of them", first->text,
                     describe_type(program, type), program.graph->leaf(items[index].name), second->text);
        }
}

// The keys of a type include those of its unnamed members and its bases.
class KeyChecker {
public:
    KeyChecker(const Program &program, NodeId type) : program_(program), graph_(*program.graph), type_(type) {}

    void check_keys() {
        std::set<NodeId> visited;
        for (stack_ = {type_}; !stack_.empty();) {
            const NodeId current = stack_.back();
            stack_.pop_back();
            if (visited.insert(current).second) add_keys(current);
        }
    }

private:
    struct KeyOwner {
        const Item *item;
        std::string_view annotation_text; // empty if the key is the item's own name
    };

    void add_keys(NodeId type) {
        AnnotationMap annotations = collect_annotations(graph_, type);
        uint64_t index = 0;
        for (const Item &item : graph_.items(type)) {
            if (item.role == Role::base) stack_.push_back(graph_.resolve(item.type));
            if (item.role != Role::member && item.role != Role::enumerator) continue;
            const std::vector<StoredAnnotation> &of_item = annotations[index++];
            if (find_annotation(of_item, AnnotationKind::skip) != nullptr) continue;
            if (item.name == NameId::none)
                stack_.push_back(graph_.resolve(item.type));
            else if (find_annotation(of_item, AnnotationKind::rename) == nullptr)
                add_key(graph_.leaf(item.name), {&item, ""});
            for (const StoredAnnotation &annotation : of_item)
                if (annotation.kind == AnnotationKind::rename || annotation.kind == AnnotationKind::alias)
                    add_key(annotation.argument, {&item, annotation.text});
        }
    }

    void add_key(std::string_view key, KeyOwner owner) {
        KeyOwner other = owners_.try_emplace(key, owner).first->second;
        if (owner.annotation_text.empty()) std::swap(owner, other);
        // C++ lets a member hide one of a base, which is no fault of an annotation.
        if (owner.item != other.item && !owner.annotation_text.empty())
            fail("the annotation \"{}\" on {}.{}: \"{}\" is also a key of {}", owner.annotation_text,
                 describe_type(program_, type_), graph_.leaf(owner.item->name), key, graph_.leaf(other.item->name));
    }

    const Program &program_;
    const Graph &graph_;
    NodeId type_;
    std::vector<NodeId> stack_;
    std::map<std::string_view, KeyOwner> owners_;
};

} // namespace

void check_conflicts(const Program &program) {
    const Graph &graph = *program.graph;
    std::set<NodeId> types_with_keys;
    for (const NodeId type : graph.prefetching(program.types)) {
        const AnnotationMap annotations = collect_annotations(graph, type);
        check_contradictions(program, type, annotations);
        for (const auto &[index, of_member] : annotations)
            if (find_annotation(of_member, AnnotationKind::rename) != nullptr ||
                find_annotation(of_member, AnnotationKind::alias) != nullptr)
                types_with_keys.insert(type);
    }
    if (types_with_keys.empty()) return;
    std::multimap<NodeId, NodeId> enclosing_types;
    for (const NodeId type : graph.prefetching(program.types))
        for (const Item &item : graph.items(type))
            if (item.role == Role::base || (item.role == Role::member && item.name == NameId::none))
                enclosing_types.emplace(graph.resolve(item.type), type);
    for (std::vector<NodeId> stack(types_with_keys.begin(), types_with_keys.end()); !stack.empty();) {
        const NodeId type = stack.back();
        stack.pop_back();
        KeyChecker(program, type).check_keys();
        for (auto [entry, end] = enclosing_types.equal_range(type); entry != end; ++entry)
            if (types_with_keys.insert(entry->second).second) stack.push_back(entry->second);
    }
}

} // namespace alvis::annotations
