#include "format/normal_name.hpp"
#include "loader/core/names.hpp"

namespace alvis::loader {

#ifdef __ELF__
// Not hidden as well: gold would resolve that to the start of the program, not to null.
[[gnu::weak]] decltype(look_up_cxx_name) look_up_cxx_name;
#endif

namespace {

// Apart, so that the common case does not pay for this stack frame.
[[gnu::noinline]] void look_up_normalized(const void *data, Text name, Lookup lookup, unsigned filter,
                                          Matches &matches) {
    char bytes[max_typed_name];
    TextBuffer normal(bytes, sizeof bytes);
    format::normalize_name<format::Names::types>(name, normal);
    lookup(data, normal.from(0), filter, matches);
}

} // namespace

void look_up_as_in_source(const void *data, Text name, Lookup lookup, unsigned filter, Matches &matches) {
    lookup(data, name, filter, matches);
    auto *const volatile layer = look_up_cxx_name;
    if (matches.count() == 0) (layer != nullptr ? layer : look_up_normalized)(data, name, lookup, filter, matches);
}

} // namespace alvis::loader
