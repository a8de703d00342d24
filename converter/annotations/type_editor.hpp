// Collects the annotations to add to each type, and then replaces the types with annotated ones.
//
// An annotation goes on the record that holds its member directly. Dedup has merged unnamed types that merely look
// alike, so one that several typedefs or members use is first copied for the user that was annotated.
#pragma once

#include <map>
#include <set>

#include "converter/annotations/checks.hpp"
#include "converter/program.hpp"
#include "dedup/graph_writer.hpp"

namespace alvis::annotations {

class TypeEditor {
public:
    explicit TypeEditor(Program &program);

    // The definitions that an annotation on `owner` applies to.
    std::vector<NodeId> find_definitions(NodeId owner);
    // Resolves `path`, and gives `record` its own copy of each unnamed record on the way.
    std::vector<Step> own_path(NodeId record, std::string_view path, bool ends_in_any_union);
    NodeId own_record_of(NodeId type);
    // Makes the unnamed type that `reference` leads to its user's alone, and returns it. Nodes are changed in place.
    NodeId unshare(NodeId &reference);
    // Behind qualifiers and arrays, which make no new name for what they hold.
    [[nodiscard]] NodeId bare(NodeId type) const;
    [[nodiscard]] bool is_unnamed_definition(NodeId type) const;

    // `component` is the index of the member or enumerator plus one, or 0 for the whole type.
    void attach(NodeId owner, uint64_t component, std::string_view text, NodeId type = NodeId::void_type);
    void attach(const Step &member, std::string_view text, NodeId type = NodeId::void_type) {
        attach(member.record, member.item + 1, text, type);
    }
    // Those of the member's tags, and those attached so far.
    [[nodiscard]] std::set<AnnotationKind> get_annotation_kinds(const Step &member) const;
    // `type` and the copies that were made of it.
    [[nodiscard]] std::vector<NodeId> get_copies(NodeId type) const;
    void remove_tag(NodeId owner, const Item &tag);

    // Also drops the types of the notes.
    void replace_types(Jobs jobs);

private:
    void count_use(NodeId type);
    [[nodiscard]] bool has_same_members(NodeId one, NodeId other) const;
    NodeId with_annotations(NodeId record, std::vector<Item> &added);
    std::vector<NodeId> without_notes();

    Program &program_;
    Graph &graph_;
    GraphWriter writer_;
    std::map<NameId, std::vector<NodeId>> definitions_by_name_;
    std::map<NodeId, unsigned> uses_;
    std::map<NodeId, NodeId> originals_;
    std::map<NodeId, std::vector<Item>> added_;
    std::map<NodeId, std::vector<Item>> removed_;
    std::set<NodeId> dropped_;
};

} // namespace alvis::annotations
