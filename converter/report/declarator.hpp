#pragma once

#include <functional>

#include "converter/data/texts.hpp"

namespace alvis {

// A declaration around the place where an unnamed struct, union or enum is written out: `const ` and ` *p[3]`.
struct Declarator {
    std::string_view before; // in the Texts
    std::optional<alvis_type> body;
    std::string after;
};

// Spells a type that is not built from others, or returns nothing to have its body written in place.
using Namer = std::function<std::optional<std::string_view>(alvis_type)>;

Declarator declarator_of(Texts &texts, alvis_type type, const char *name, loader::Spelling spelling,
                         const Namer &namer);

} // namespace alvis
