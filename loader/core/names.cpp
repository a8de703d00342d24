#include "loader/core/names.hpp"

namespace alvis::loader {

Scope Scope::parent() const {
    // Parents come first in the table, so every chain ends.
    const uint64_t parent = cell(data_, format::scopes::parent, id_ - 1);
    return {data_, parent < id_ ? parent : 0};
}

bool Scope::is_local() const {
    for (Scope scope = *this; !scope.is_global(); scope = scope.parent())
        if ((scope.flags() & format::scopes::local) != 0) return true;
    return false;
}

bool Scope::matches(Text text) const {
    for (Scope scope = *this; !scope.is_global(); scope = scope.parent()) {
        const Text name = Text::of(scope.name());
        const size_t written = name.size() + 2;
        const char *start = text.size() >= written ? text.end - written : nullptr;
        if (start != nullptr && name.compare_start(start) == 0 && (start == text.begin || start[-1] == ':'))
            text.end = start;
        else if (scope.flags() == 0)
            return false;
    }
    return text.empty();
}

void Scope::write(TextBuffer &out, unsigned depth) const {
    if (is_global() || depth > max_depth || (flags() & format::scopes::local) != 0) return;
    parent().write(out, depth + 1);
    out.put(name());
    out.put("::");
}

SplitName split_name(Text name) {
    const char *leaf = name.begin;
    if (name.empty() || __builtin_memchr(leaf, ':', name.size()) == nullptr) return {{leaf, leaf}, name};
    int depth = 0;
    for (const char *at = name.begin; at != name.end; at++) {
        if (*at == '<' || *at == '(') depth++;
        if (*at == '>' || *at == ')') depth--;
        if (*at != ':' || depth != 0) continue;
        leaf = at + 1;
        // An operator's name may hold brackets and scopes of its own.
        if (name.end - leaf > 8 && Text::of("operator").compare_start(leaf) == 0 && !format::is_word(leaf[8])) break;
    }
    return {{name.begin, leaf}, {leaf, name.end}};
}

void Matches::add(const void *data, uint32_t id, unsigned rank) {
    if (count_ < capacity_) sink_(list_, count_, data, id);
    if (count_++ == 0 || rank > best_rank_) {
        best_ = id;
        best_rank_ = rank;
        is_tied_ = false;
    } else if (rank == best_rank_) {
        is_tied_ = true;
    }
}

void write_qualified_name(alvis_type type, TextBuffer &out) {
    scope_of(type).write(out);
    out.put(alvis_type_name(type));
}

} // namespace alvis::loader
