// Writes types as C declarations. A declaration wraps its name: `int (*` before it and `)[3]` after.
#pragma once

#include "loader/core/names.hpp"

namespace alvis::loader {

enum class Spelling : uint8_t {
    as_declared,
    as_c,                 // references are pointers, and pointers to members are left to the namer
    as_template_argument, // no typedefs and no keywords
};

class Speller {
public:
    // Writes a type that is not built from others, in place of its usual name.
    using Namer = void (*)(void *context, alvis_type type, TextBuffer &out);

    Speller(TextBuffer &out, Spelling spelling, Namer namer = nullptr, void *context = nullptr)
        : out_(out), spelling_(spelling), namer_(namer), context_(context) {}

    void declare(alvis_type type, const char *name);
    void declare(alvis_symbol symbol);
    // False if the type is too deep or too large to have been written whole.
    [[nodiscard]] bool is_whole() const { return steps_ <= max_steps; }

private:
    void before_name(alvis_type type, unsigned qualifiers, unsigned depth);
    void after_name(alvis_type type, unsigned depth, alvis_symbol function = {});
    void parameters(alvis_type type, unsigned depth, alvis_symbol function);
    void declare(alvis_type type, const char *name, unsigned depth);
    void named_type(alvis_type type, alvis_kind kind);
    void qualify(unsigned qualifiers);
    void separate();
    bool may_enter(unsigned depth);
    [[nodiscard]] bool is_pointer_like(alvis_kind kind) const;
    [[nodiscard]] bool is_transparent(alvis_type type, alvis_kind kind) const;
    [[nodiscard]] bool binds_tighter_than_pointer(alvis_type type) const;

    TextBuffer &out_;
    Spelling spelling_;
    Namer namer_;
    void *context_;
    uint32_t steps_ = 0;
};

} // namespace alvis::loader
