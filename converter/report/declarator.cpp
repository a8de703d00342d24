#include "converter/report/declarator.hpp"

namespace alvis {

Declarator declarator_of(Texts &texts, alvis_type type, const char *name, loader::Spelling spelling,
                         const Namer &namer) {
    struct Context {
        const Namer &namer;
        std::optional<alvis_type> body;
        std::size_t position = 0;
    } context{namer, {}};
    const auto write_name = [](void *opaque, alvis_type named, format::TextBuffer &out) {
        auto &state = *static_cast<Context *>(opaque);
        const std::optional<std::string_view> text = state.namer(named);
        if (text) return out.put(format::Text{text->data(), text->data() + text->size()});
        if (state.body && state.position != out.size()) return out.put("struct {...}"); // a parameter's
        state.body = named;
        state.position = out.size();
        out.put('}');
    };
    const std::string_view text = texts.spell(type, name, spelling, write_name, &context);
    if (!context.body) return {text, {}, {}};
    return {text.substr(0, context.position), context.body, std::string(text.substr(context.position + 1))};
}

} // namespace alvis
