// Writes the names of functions and variables.
#include "loader/core/name_cursor.hpp"
#include "loader/core/names.hpp"

namespace alvis::loader {

void write_qualified_name(alvis_symbol symbol, TextBuffer &out) {
    scope_of(symbol).write(out);
    NameCursor(symbol.data, symbol.id).write(out);
}

} // namespace alvis::loader

using namespace alvis::loader;

alvis_status alvis_symbol_name(alvis_symbol symbol, char *buffer, size_t capacity, size_t *length) {
    TextBuffer out(buffer, capacity);
    write_qualified_name(symbol, out);
    return finish_text(out, length, status_of(symbol));
}
