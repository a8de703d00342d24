// The containers that are made of nodes. A node's type is found through the container's allocator, and gives the
// offsets of its links and of its element.
#include "loader/abi/standard_member.hpp"

namespace alvis::runtime {
namespace {

using Names = std::initializer_list<const char *>;

// Searches what the container holds by value for a template whose first argument is one of these nodes.
alvis_type find_node_type(alvis_type type, Names stems, unsigned depth = 0) {
    constexpr unsigned max_depth = 8;
    type = alvis_type_resolve(type);
    if (depth == max_depth || !loader::is_record(alvis_type_kind(type))) return {};
    alvis_argument argument;
    if (alvis_argument_at(type, 0, &argument) == ALVIS_OK)
        for (const char *stem : stems)
            if (is_instance_of(alvis_type_resolve(argument.type), stem)) return alvis_type_resolve(argument.type);
    const uint32_t base_count = alvis_base_count(type);
    alvis_member part;
    for (uint32_t index = 0; index < base_count + alvis_member_count(type); index++) {
        index < base_count ? alvis_base_at(type, index, &part) : alvis_member_at(type, index - base_count, &part);
        if (const alvis_type node = find_node_type(part.type, stems, depth + 1); node.data != nullptr) return node;
    }
    return {};
}

bool set_link(uint16_t &offset, const StandardMember &node, Names paths) {
    const StandardMember link = node.find(paths);
    offset = static_cast<uint16_t>(link.get_offset());
    return link.is_pointer();
}

// Without a definition of the node, only an empty container can be read.
bool resolve_elements(PlanCompiler &compiler, TypePlan &plan, const StandardMember &node) {
    const char *name = alvis_type_name(plan.type);
    const auto has_word = [&](const char *word) {
        const char *found = __builtin_strstr(name, word);
        return found != nullptr && found < __builtin_strchr(name, '<');
    };
    const bool is_map = has_word("map");
    plan.opcode = is_map ? Opcode::map : Opcode::sequence;
    plan.has_const_elements = has_word("set");
    plan.has_duplicate_keys = has_word("multi");
    plan.is_unordered = has_word("unordered");

    StandardMember key{get_type_argument(plan.type, 0)};
    StandardMember element{get_type_argument(plan.type, is_map ? 1 : 0)};
    StandardMember value = node.find({"_M_storage", "__value_.__cc_", "__value_"});
    if (node.find({"_M_storage"})) value.type = get_type_argument(node.type, 0);
    if (value && !is_map) element = value;
    if (const StandardMember second = value.find({"second"}); second && is_map) {
        key = value.find({"first"});
        element = second;
    } else if (is_map) {
        value = {};
    }
    plan.layout.key_offset = key.get_offset();
    plan.layout.element_offset = value ? element.get_offset() : unknown_offset;
    if (is_map) plan.key_plan = compiler.request_child(plan, key.type, 1, plan.key.context & context::ownership);
    compiler.set_element(plan, element.type);
    return key.type.data != nullptr || value;
}

// `sentinel` is laid out as the start of a node, and links to the first one.
bool resolve_linked_list(PlanCompiler &compiler, TypePlan &plan, const StandardMember &sentinel, Names link_names,
                         const StandardMember &size, Names node_stems) {
    const StandardMember first = sentinel.find(link_names);
    plan.storage = Storage::linked_list;
    plan.layout.data_offset = first.get_offset();
    plan.layout.next_offset = static_cast<uint16_t>(first.get_offset() - sentinel.get_offset());
    plan.layout.size_offset = size.is_word() ? size.get_offset() : unknown_offset;
    const StandardMember node{find_node_type(plan.type, node_stems)};
    const StandardMember link = node.find(link_names);
    return first.is_pointer() && (!link || link.get_offset() == plan.layout.next_offset) &&
           resolve_elements(compiler, plan, node);
}

} // namespace

bool resolve_list_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    return resolve_linked_list(compiler, plan, object.find({"_M_impl._M_node", "__end_"}), {"_M_next", "__next_"},
                               object.find({"_M_impl._M_node._M_size", "__size_alloc_", "__size_"}),
                               {"_List_node", "__list_node"});
}

bool resolve_forward_list_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    return resolve_linked_list(compiler, plan, object.find({"_M_impl._M_head", "__before_begin_"}),
                               {"_M_next", "__next_"}, {}, {"_Fwd_list_node", "__forward_list_node"});
}

bool resolve_hash_table_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember table = object.find({"_M_h", "__table_"});
    return resolve_linked_list(compiler, plan, table.find({"_M_before_begin", "__p1_", "__first_node_"}),
                               {"_M_nxt", "__next_"}, table.find({"_M_element_count", "__p2_", "__size_"}),
                               {"_Hash_node", "__hash_node"});
}

bool resolve_tree_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember tree = object.find({"_M_t._M_impl", "__tree_"});
    const StandardMember first = tree.find({"_M_header._M_left", "__begin_node_"});
    const StandardMember size = tree.find({"_M_node_count", "__pair3_", "__size_"});
    StandardMember node{find_node_type(tree.type, {"_Rb_tree_node", "__tree_node"})};
    plan.storage = Storage::tree;
    plan.layout.data_offset = first.get_offset();
    plan.layout.size_offset = size.get_offset();
    if (!set_link(plan.layout.left_offset, node, {"_M_left", "__left_"}) ||
        !set_link(plan.layout.next_offset, node, {"_M_right", "__right_"}) ||
        !set_link(plan.layout.parent_offset, node, {"_M_parent", "__parent_"}))
        node = {};
    return first.is_pointer() && size.is_word() && resolve_elements(compiler, plan, node);
}

} // namespace alvis::runtime
