// The argument of ALVIS_COUNT and ALVIS_BYTES: infix in the source, and postfix in the data (spec/format.md).
#pragma once

#include "converter/annotations/notes.hpp"
#include "converter/layout.hpp"

namespace alvis::annotations {

struct CountToken {
    std::string text;        // a decimal number, an operator, or a path from the annotated type
    std::vector<Step> steps; // of a path
    bool is_pointer = false; // a path that is an operand of a pointer difference
};

// Checks `expression` against the members of `record`, and returns its tokens in postfix order.
std::vector<CountToken> compile_count_expression(const Graph &graph, const Layouts &layouts, NodeId record,
                                                 std::string_view expression);
// Checks postfix text from a btf_decl_tag or from data that was converted before. `record` holds the annotated member.
void check_postfix_expression(const Graph &graph, NodeId record, std::string_view expression);
// The operand of an expression that is just `sizeof`, `sizeof x` or `sizeof(x)`.
std::optional<std::string_view> get_sizeof_operand(std::string_view expression);

} // namespace alvis::annotations
