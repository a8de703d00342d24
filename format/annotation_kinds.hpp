// The annotations that Alvis acts on, as the data spells them: "alvis:kind" or "alvis:kind=argument". Freestanding.
// spec/format.md gives the grammar of each argument.
#pragma once

#include "format/text.hpp"

namespace alvis::format {

enum class AnnotationKind : uint8_t {
    redact,
    borrowed,
    skip,
    string,
    owned,
    null_terminated,
    required,
    flags,
    count,
    bytes,
    when,
    points_to,
    container_of,
    rename,
    alias,
    unknown, // starts with "alvis:", and is none of the above
    tag,     // any other text
};

struct Annotation {
    AnnotationKind kind;
    const char *argument;
};

inline Annotation parse_annotation(const char *text) {
    // Character arrays need no relocations, as pointers would.
    static constexpr char names[][16] = {"redact",       "borrowed", "skip",  "string", "owned", "null_terminated",
                                         "required",     "flags",    "count", "bytes",  "when",  "points_to",
                                         "container_of", "rename",   "alias"};
    static_assert(sizeof names / sizeof *names == static_cast<size_t>(AnnotationKind::unknown));
    constexpr Text prefix = Text::of("alvis:");
    if (prefix.compare_start(text) != 0) return {AnnotationKind::tag, text};
    Text name{text + prefix.size(), text + prefix.size()};
    while (*name.end != 0 && *name.end != '=') name.end++;
    uint8_t index = 0;
    while (index < static_cast<uint8_t>(AnnotationKind::unknown) && !name.equals(names[index])) index++;
    return {static_cast<AnnotationKind>(index), name.end + (*name.end == '=' ? 1 : 0)};
}

} // namespace alvis::format
