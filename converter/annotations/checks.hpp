// Whether an annotation makes sense for its member. Each throws the cause, for its caller to say where.
#pragma once

#include "converter/annotations/notes.hpp"
#include "converter/symbol.hpp"
#include "format/annotation_kinds.hpp"

namespace alvis::annotations {

using format::AnnotationKind;

void check_member(const Graph &graph, const Step &member, format::Annotation annotation);
void check_enum_annotation(format::Annotation annotation, bool is_on_enumerator);
// The member that holds a count or a selector.
std::vector<Step> resolve_governor(const Graph &graph, NodeId record, std::string_view path);
// A member in a count expression, which may also be a pointer.
std::vector<Step> resolve_operand(const Graph &graph, NodeId record, std::string_view path);
// The member of a container that a list's head or a pointer leads to.
std::vector<Step> resolve_link(const Graph &graph, const Step &member, NodeId container, std::string_view path);
// An annotation that came as text, from btf_decl_tag.
void check_tag(const Graph &graph, NodeId owner, const Item &tag);
void check_symbol_tags(const Graph &graph, const Description &symbol);

} // namespace alvis::annotations
