// Under -gsimple-template-names clang writes `Box`, and leaves `<int>` to be rebuilt from the entry's children.
#pragma once

#include <string>

#include "converter/dwarf/session.hpp"

namespace alvis::dwarf {

// For an entry that has template parameters.
bool lacks_template_arguments(const Entry &entry);
std::string name_with_template_arguments(Session &session, const Entry &entry);

// Calls `visit` with a template parameter, or with each one in a pack.
template <class Visit>
void for_each_template_parameter(const Entry &child, Visit visit) {
    if (child.tag() != DW_TAG_GNU_template_parameter_pack) return visit(child);
    for (const Entry &packed : Children(child))
        if (packed.abbreviation().category == Category::template_parameter) visit(packed);
}

} // namespace alvis::dwarf
