#include "converter/class_names.hpp"

#include "dedup/graph.hpp"
#include "format/normal_name.hpp"

namespace alvis {
namespace {

constexpr std::size_t npos = std::string_view::npos;
// Has no parentheses, so it cannot be mistaken for a parameter list.
constexpr std::string_view anonymous_namespace = "{anonymous}";

// The index at which the type that contains index `end` starts: after the enclosing '<', '(' or ','.
std::size_t find_type_start(std::string_view name, std::size_t end) {
    for (int depth = 0; end != 0; end--) {
        const char character = name[end - 1];
        if (character == '>' || character == ')') depth++;
        if (character == ',' && depth == 0) break;
        if ((character == '<' || character == '(') && depth-- == 0) break;
    }
    return end;
}

// `f(int) const::Local` becomes `Local`.
void erase_function_scopes(std::string &name) {
    for (std::size_t index = name.rfind(')'); index != npos; index = name.rfind(')', index)) {
        std::size_t end = index + 1;
        for (const std::string_view qualifier : {" const", " volatile", " &&", " &"})
            if (name.compare(end, qualifier.size(), qualifier) == 0) end += qualifier.size();
        if (name.compare(end, 2, "::") == 0) {
            index = find_type_start(name, index + 1);
            name.erase(index, end + 2 - index);
        }
        if (index-- == 0) break;
    }
}

} // namespace

void replace_all(std::string &text, std::string_view pattern, std::string_view replacement) {
    for (std::size_t index = text.find(pattern); index != npos; index = text.find(pattern, index + replacement.size()))
        text.replace(index, pattern.size(), replacement);
}

std::string canonicalize_class_name(std::string_view name) {
    std::string text(name);
    for (std::size_t index = text.find("[abi:"); index != npos; index = text.find("[abi:", index))
        text.erase(index, text.find(']', index) == npos ? npos : text.find(']', index) + 1 - index);
    replace_all(text, unnamed_scope::name_space, anonymous_namespace);
    // The mangled name of main has no parameter list.
    replace_all(text, "<main::", "<");
    replace_all(text, " main::", " ");
    replace_all(text, "std::nullptr_t", "decltype(nullptr)");
    erase_function_scopes(text);
    // A name grows at most by a space for each character.
    std::string normal((text.size() * 3) + 16, '\0');
    format::TextBuffer output(normal.data(), normal.size());
    format::normalize_name({text.data(), text.data() + text.size()}, output);
    if (output.overflowed()) return text;
    normal.resize(output.size());
    replace_all(normal, anonymous_namespace, unnamed_scope::name_space);
    return normal;
}

std::string_view get_template_name(std::string_view name) {
    if (!name.ends_with('>')) return {};
    int depth = 0;
    for (std::size_t index = name.size(); index-- != 0;) {
        if (name[index] == '>') depth++;
        if (name[index] == '<' && --depth == 0) return name.substr(0, index);
    }
    return {};
}

} // namespace alvis
