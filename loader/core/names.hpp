// Qualified names: a chain of scopes and a leaf.
#pragma once

#include "loader/core/data.hpp"

namespace alvis::loader {

class Scope {
public:
    Scope(const void *data, uint64_t id) : data_(data), id_(id) {}

    [[nodiscard]] bool is_global() const { return id_ == 0; }
    [[nodiscard]] const char *name() const { return string_cell(data_, format::scopes::name, id_ - 1); }
    [[nodiscard]] uint64_t flags() const { return cell(data_, format::scopes::flags, id_ - 1); }
    [[nodiscard]] Scope parent() const;

    [[nodiscard]] bool is_local() const;
    // Whether a query may write this scope as `text`: "", "a::" or "a::b::".
    [[nodiscard]] bool matches(Text text) const;
    // Writes "a::b::", or nothing.
    void write(TextBuffer &out, unsigned depth = 0) const;

private:
    const void *data_;
    uint64_t id_;
};

inline Scope scope_of(alvis_type type) {
    return {type.data, cell(type.data, format::type_names::scope, uint64_t{type.id} - 1)};
}
inline Scope scope_of(alvis_symbol symbol) {
    return {symbol.data, cell(symbol.data, format::symbols::scope, symbol.id)};
}

// `index` must be one of the function's parameters.
inline const char *parameter_name(alvis_symbol function, uint32_t index) {
    const uint64_t list = cell(function.data, format::symbols::parameters, function.id);
    return list == 0 ? "" : string_cell(function.data, format::parameter_names::name, list - 1 + index);
}

struct SplitName {
    Text scope; // with its closing "::"
    Text leaf;
};
SplitName split_name(Text name);

// Gathers what a name matches: all of it for a list, and the best of it for a single answer.
class Matches {
public:
    using Sink = void (*)(void *list, size_t index, const void *data, uint32_t id);

    Matches() = default;
    Matches(Sink sink, void *list, size_t capacity) : sink_(sink), list_(list), capacity_(capacity) {}

    void add(const void *data, uint32_t id, unsigned rank);

    [[nodiscard]] size_t count() const { return count_; }
    [[nodiscard]] uint32_t best() const { return best_; }
    [[nodiscard]] alvis_status status() const {
        if (count_ == 0) return ALVIS_NOT_FOUND;
        return is_tied_ ? ALVIS_AMBIGUOUS : ALVIS_OK;
    }

private:
    Sink sink_ = nullptr;
    void *list_ = nullptr;
    size_t capacity_ = 0;
    size_t count_ = 0;
    uint32_t best_ = 0;
    unsigned best_rank_ = 0;
    bool is_tied_ = false;
};

// `filter` means something only to the lookup itself.
using Lookup = void (*)(const void *data, Text name, unsigned filter, Matches &matches);

// The lookup of types by a name in the stored spelling. `filter` is the kind that a keyword asked for, or 0.
void look_up_type(const void *data, Text name, unsigned filter, Matches &matches);
// Adds a type whose leaf matches, if its scope and kind do too.
void offer_type(alvis_type type, Text scope, unsigned keyword, Matches &matches);

// Longer names are found only in their stored spelling.
constexpr size_t max_typed_name = 1024;

// Tries `name` as it stands, and then in normal form: through look_up_cxx_name, if the program has that.
void look_up_as_in_source(const void *data, Text name, Lookup lookup, unsigned filter, Matches &matches);
// Allows for default arguments, and for typedefs and enumerators inside the name. This is a layer: on ELF, a static C
// program goes without it.
void look_up_cxx_name(const void *data, Text name, Lookup lookup, unsigned filter, Matches &matches);

void write_qualified_name(alvis_type type, TextBuffer &out);
void write_qualified_name(alvis_symbol symbol, TextBuffer &out);

} // namespace alvis::loader
