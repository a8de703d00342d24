// The members that ALVIS_OWNS_POINTERS and ALVIS_BORROWS_POINTERS apply to.
#pragma once

#include "dedup/graph.hpp"

namespace alvis::annotations {

// The converter expands these two, so format/annotation_kinds.hpp does not list them.
constexpr std::string_view owns_pointers_text = "alvis:owns_pointers";
constexpr std::string_view borrows_pointers_text = "alvis:borrows_pointers";

inline bool is_ownership_default(std::string_view text) {
    return text == owns_pointers_text || text == borrows_pointers_text;
}

// Function pointers, pointers to members and references are not object pointers.
bool is_object_pointer_or_array(const Graph &graph, NodeId type);
// Also true of a template instance with an object pointer among its nested arguments.
bool holds_object_pointers(const Graph &graph, NodeId type);

} // namespace alvis::annotations
