#include "converter/annotations/checks.hpp"

#include <algorithm>

#include "converter/annotations/count_expression.hpp"
#include "converter/annotations/pointer_members.hpp"
#include "converter/support/error.hpp"

namespace alvis::annotations {
namespace {

bool is_integer(const Node &node) {
    return node.kind == Kind::enumeration || (node.kind == Kind::base && node.encoding <= ALVIS_ENCODING_UTF);
}

// What is behind all the arrays, and pointers too if that is asked.
const Node &innermost(const Graph &graph, NodeId type, bool through_pointers) {
    const Node *node = &graph[graph.resolve(type)];
    for (uint32_t left = graph.node_count();
         left != 0 && (node->kind == Kind::array || (through_pointers && node->kind == Kind::pointer)); left--)
        node = &graph[graph.resolve(node->type)];
    return *node;
}

bool is_class(const Node &node) {
    return node.kind == Kind::structure || node.kind == Kind::class_type ||
           (node.kind == Kind::forward && node.flags == 0);
}

// In C the wide character types are typedefs of integers, so only their names identify them.
bool has_character_elements(const Graph &graph, NodeId type) {
    for (uint32_t remaining = graph.node_count(); remaining != 0; remaining--, type = graph[type].type) {
        const Node &node = graph[type];
        const std::string_view name = graph.leaf(node.name);
        if (name == "wchar_t" || name == "char16_t" || name == "char32_t") return true;
        if (!is_alias(node.kind) && node.kind != Kind::array && node.kind != Kind::pointer)
            return node.kind == Kind::base && node.size == 1;
    }
    return false;
}

void check_bytes(const Graph &graph, const Node &type, bool has_size) {
    const Node &element = graph[graph.resolve(type.type)];
    const bool is_byte = element.size == 1 || (element.kind == Kind::void_type && type.kind == Kind::pointer);
    if ((type.kind != Kind::pointer && type.kind != Kind::array) || !is_byte)
        fail("only a pointer to void or to a one-byte type, or an array of a one-byte type, is a byte buffer");
    if (!has_size && (type.kind != Kind::array || (type.flags & ALVIS_TYPE_UNBOUNDED) != 0))
        fail("sizeof is allowed only for a fixed-size array; name the member that holds the size");
}

void check_argument(format::Annotation annotation) {
    using enum AnnotationKind;
    if (annotation.kind == unknown) fail("Alvis has no such annotation");
    const bool has_argument = *annotation.argument != 0;
    if (annotation.kind == alias && !has_argument) fail("the alias is empty");
    if (annotation.kind >= owned && annotation.kind <= flags && has_argument) fail("it takes no argument");
}

} // namespace

void check_member(const Graph &graph, const Step &member, format::Annotation annotation) {
    using enum AnnotationKind;
    const AnnotationKind kind = annotation.kind;
    const Node &type = graph[graph.resolve(member.type)];
    const bool has_elements = type.kind == Kind::pointer || type.kind == Kind::array;
    const Node &element = innermost(graph, member.type, false);
    const bool holds_pointers = element.kind == Kind::pointer;
    check_argument(annotation);
    if (kind == flags) fail("it belongs on an enum type");
    if (kind == count && !has_elements) fail("only a pointer or an array has a count");
    if (kind == bytes) check_bytes(graph, type, *annotation.argument != 0);
    if (kind == string && !is_class(type) && !(has_elements && has_character_elements(graph, member.type)))
        fail("only a pointer to characters, an array of them or a class that holds them is a string");
    if (kind == owned && !is_class(element) && !is_object_pointer_or_array(graph, member.type))
        fail("only an object pointer, an array of them or a member of class type can be owned");
    if (kind == null_terminated && !(has_elements && graph[graph.resolve(type.type)].kind == Kind::pointer))
        fail("only a pointer to pointers or an array of pointers is null-terminated");
    if (kind == when && graph[member.record].kind != Kind::union_type) fail("it is not a member of a union");
    if (kind == points_to && !holds_pointers) fail("it is not a pointer");
    if (kind == container_of && !holds_pointers && element.kind != Kind::structure)
        fail("it is neither a pointer nor the head of a list");
}

void check_enum_annotation(format::Annotation annotation, bool is_on_enumerator) {
    check_argument(annotation);
    if (annotation.kind != AnnotationKind::tag &&
        annotation.kind != (is_on_enumerator ? AnnotationKind::alias : AnnotationKind::flags))
        fail("an enum takes only alvis:flags, and an enumerator only alvis:alias");
}

std::vector<Step> resolve_operand(const Graph &graph, NodeId record, std::string_view path) {
    std::vector<Step> steps = resolve_path(graph, record, path, MemberLookup::inherited);
    if (steps.empty()) {
        const bool has_bases = std::ranges::count(graph.items(record), Role::base, &Item::role) != 0;
        fail("there is no member {}{}", path, has_bases ? ", or it is ambiguous or in a virtual base" : "");
    }
    if (const Node &type = graph[graph.resolve(steps.back().type)]; !is_integer(type) && type.kind != Kind::pointer)
        fail("{} is not an integer or an enum", path);
    return steps;
}

std::vector<Step> resolve_governor(const Graph &graph, NodeId record, std::string_view path) {
    std::vector<Step> steps = resolve_operand(graph, record, path);
    if (!is_integer(graph[graph.resolve(steps.back().type)])) fail("{} is not an integer or an enum", path);
    return steps;
}

std::vector<Step> resolve_link(const Graph &graph, const Step &member, NodeId container, std::string_view path) {
    std::vector<Step> steps = resolve_path(graph, container, path);
    if (steps.empty()) fail("the container has no member {}", path);
    const Node &holder = innermost(graph, member.type, false);
    const Node *led_to = &innermost(graph, member.type, true);
    if (holder.kind == Kind::structure) {
        NodeId head = graph.resolve(member.type);
        while (graph[head].kind == Kind::array) head = graph.resolve(graph[head].type);
        const std::span<const Item> links = graph.items(head);
        if (links.empty() || graph[graph.resolve(links[0].type)].kind != Kind::pointer)
            fail("the head of a list must start with its pointer to the first link");
        led_to = &innermost(graph, links[0].type, true);
    }
    if (led_to->kind != Kind::void_type && led_to != &innermost(graph, steps.back().type, true))
        fail("it does not point to the type of {}", path);
    return steps;
}

void check_tag(const Graph &graph, NodeId owner, const Item &tag) {
    const std::string text(graph.leaf(tag.name));
    const format::Annotation annotation = format::parse_annotation(text.c_str());
    const AnnotationKind kind = annotation.kind;
    if (kind == AnnotationKind::tag) return;
    if (graph[owner].kind == Kind::enumeration) return check_enum_annotation(annotation, tag.value != 0);
    const std::span<const Item> items = graph.items(owner);
    if (!is_record(graph[owner].kind) || tag.value - 1 >= items.size()) fail("it belongs on a member");
    const auto index = static_cast<uint32_t>(tag.value - 1);
    check_member(graph, {owner, index, items[index].type, ""}, annotation);
    if ((kind == AnnotationKind::points_to || kind == AnnotationKind::container_of) && tag.type == NodeId::void_type)
        fail("a tag cannot name a type; use the macro");
    std::string_view path = annotation.argument;
    if (kind == AnnotationKind::count || (kind == AnnotationKind::bytes && !path.empty()))
        check_postfix_expression(graph, owner, path);
    if (kind != AnnotationKind::when) return;
    if (path.find(':') == std::string_view::npos) fail("it should read alvis:when=VALUE:selector");
    path.remove_prefix(path.find(':') + 1);
    // The scope of a path that starts with a dot is known only at run time.
    if (!path.starts_with('.')) resolve_governor(graph, owner, path);
}

void check_symbol_tags(const Graph &graph, const Description &symbol) {
    for (const Item &tag : symbol.details.annotations()) {
        const std::string text(graph.leaf(tag.name));
        const AnnotationKind kind = format::parse_annotation(text.c_str()).kind;
        if (kind != AnnotationKind::tag && kind > AnnotationKind::null_terminated)
            fail("the annotation \"{}\" on {}: {}", text, graph.qualified_name(symbol.name),
                 kind == AnnotationKind::unknown ? "Alvis has no such annotation" : "it belongs on a member");
    }
}

} // namespace alvis::annotations
