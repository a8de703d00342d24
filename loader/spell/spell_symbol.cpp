#include "loader/spell/speller.hpp"

using namespace alvis::loader;

void Speller::declare(alvis_symbol symbol) {
    const alvis_type type = type_cell(symbol.data, alvis::format::symbols::type, symbol.id);
    before_name(type, 0, 0);
    separate();
    write_qualified_name(symbol, out_);
    after_name(type, 0, symbol);
}

alvis_status alvis_spell_symbol(alvis_symbol symbol, char *buffer, size_t capacity, size_t *length) {
    TextBuffer out(buffer, capacity);
    Speller speller(out, Spelling::as_declared);
    if (symbol.data != nullptr) speller.declare(symbol);
    return finish_text(out, length, speller.is_whole() ? status_of(symbol) : ALVIS_TOO_DEEP);
}
