// Reads an annotation back from the type of the static that its macro declared.
#pragma once

#include <optional>

#include "dedup/graph.hpp"

namespace alvis::annotations {

struct SourceNote {
    NodeId owner;
    std::string member; // a path, or empty for the whole type
    std::string text;
    NodeId other;
    int64_t number;
    // In C++, the name of an unnamed `owner` for linkage, or of the class template if `owner` is void.
    std::string owner_name;

    auto operator<=>(const SourceNote &) const = default;
};

// The struct of a note, which under g++ a second variable points to.
NodeId get_note_record(const Graph &graph, NodeId variable_type);
// Empty if some other static has a name like a note's.
std::optional<SourceNote> read_note(const Graph &graph, NodeId type);

// One member on a path.
struct Step {
    NodeId record;
    uint32_t item;    // among the record's items, of which members come first
    NodeId type;      // behind the path's indexes, if it has any here
    std::string text; // as the path has it, and empty for an unnamed member or a base
};
// `inherited` also finds a member of exactly one base, which must not be virtual.
enum class MemberLookup : uint8_t { own, inherited };
// Goes through unnamed members. Empty if there is no such member.
std::vector<Step> resolve_path(const Graph &graph, NodeId record, std::string_view path,
                               MemberLookup lookup = MemberLookup::own);
// Leaves out unnamed members and bases.
std::string join_path(std::span<const Step> steps);

} // namespace alvis::annotations
