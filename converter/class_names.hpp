// Class names as text. gcc, clang and the demangler each write some parts of a qualified name differently.
#pragma once

#include <string>
#include <string_view>

namespace alvis {

// The normal form of format/normal_name.hpp, without ABI tags and without the function around a local class.
std::string canonicalize_class_name(std::string_view name);
// `ns::Box<int>` gives `ns::Box`. Empty if `name` does not end in template arguments.
std::string_view get_template_name(std::string_view name);
void replace_all(std::string &text, std::string_view pattern, std::string_view replacement);

} // namespace alvis
