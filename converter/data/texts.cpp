#include "converter/data/texts.hpp"

#include "converter/data/queries.hpp"

namespace alvis {

using format::TextBuffer;
using loader::Speller;

template <class Write>
std::string_view Texts::written_by(Write write) {
    for (;;) {
        TextBuffer out(room_.data(), room_.size());
        write(out);
        if (!out.overflowed()) return {room_.data(), out.size()};
        room_.resize(2 * out.size());
    }
}

const loader::NameCursor &Texts::seek(alvis_symbol symbol) {
    constexpr uint32_t block = format::name_blocks::names_per_block;
    if (!cursor_ || cursor_data_ != symbol.data || cursor_->id() > symbol.id ||
        cursor_->id() / block != symbol.id / block)
        cursor_.emplace(cursor_data_ = symbol.data, symbol.id);
    while (cursor_->id() != symbol.id) cursor_->advance();
    return *cursor_;
}

std::string_view Texts::name_of(alvis_type type) {
    if (loader::scope_of(checked(type)).is_global()) return alvis_type_name(type);
    return written_by([&](TextBuffer &out) { loader::write_qualified_name(type, out); });
}

std::string_view Texts::name_of(alvis_symbol symbol) {
    const loader::Scope scope = loader::scope_of(symbol);
    if (scope.is_global()) return leaf_of(symbol);
    return written_by([&](TextBuffer &out) {
        scope.write(out);
        seek(symbol).write(out);
    });
}

std::string_view Texts::leaf_of(alvis_symbol symbol) {
    return written_by([&](TextBuffer &out) { seek(symbol).write(out); });
}

std::string_view Texts::spell(alvis_type type, const char *name, loader::Spelling spelling, Speller::Namer namer,
                              void *context) {
    return written_by([&](TextBuffer &out) {
        Speller speller(out, spelling, namer, context);
        speller.declare(checked(type), name);
        if (!speller.is_whole()) require(ALVIS_TOO_DEEP);
    });
}

std::string_view Texts::spell(alvis_symbol symbol) {
    return written_by([&](TextBuffer &out) {
        Speller speller(out, loader::Spelling::as_declared);
        speller.declare(symbol);
        if (!speller.is_whole()) require(ALVIS_TOO_DEEP);
    });
}

} // namespace alvis
