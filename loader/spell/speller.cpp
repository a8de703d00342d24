#include "loader/spell/speller.hpp"

namespace alvis::loader {

bool Speller::is_pointer_like(alvis_kind kind) const {
    if (kind == ALVIS_KIND_MEMBER_POINTER) return spelling_ != Spelling::as_c;
    return kind >= ALVIS_KIND_POINTER && kind <= ALVIS_KIND_RVALUE_REFERENCE;
}

bool Speller::may_enter(unsigned depth) {
    if (depth > max_depth) steps_ = max_steps;
    return is_whole() && ++steps_ <= max_steps;
}

void Speller::separate() {
    const char last = out_.last();
    if (format::is_word(last) || last == '>' || last == '}' || last == ')') out_.put(' ');
}

bool Speller::is_transparent(alvis_type type, alvis_kind kind) const {
    if (kind != ALVIS_KIND_TYPEDEF) return is_alias(kind);
    if (spelling_ != Spelling::as_template_argument) return false;
    // A typedef is the only name that an unnamed struct or enum has.
    const alvis_type target = alvis_type_target(type);
    const alvis_kind target_kind = alvis_type_kind(target);
    return !(is_record(target_kind) || target_kind == ALVIS_KIND_ENUM) || *alvis_type_name(target) != 0;
}

bool Speller::binds_tighter_than_pointer(alvis_type type) const {
    for (unsigned depth = 0; depth < max_depth; depth++, type = alvis_type_target(type))
        if (const alvis_kind kind = alvis_type_kind(type); !is_transparent(type, kind))
            return kind == ALVIS_KIND_ARRAY || kind == ALVIS_KIND_FUNCTION;
    return false;
}

void Speller::qualify(unsigned qualifiers) {
    static constexpr const char *keywords[] = {"const", "volatile", "restrict", "_Atomic"};
    for (const char *keyword : keywords) {
        if ((qualifiers & 1) != 0) {
            separate();
            out_.put(keyword);
        }
        qualifiers >>= 1;
    }
}

void Speller::named_type(alvis_type type, alvis_kind kind) {
    separate();
    if (kind == ALVIS_KIND_VOID) return out_.put("void");
    if (namer_ != nullptr) return namer_(context_, type, out_);
    const char *leaf = alvis_type_name(type);
    if (kind == ALVIS_KIND_FORWARD || kind == ALVIS_KIND_OPAQUE) kind = declared_kind(alvis_type_flags(type));
    const Scope scope = scope_of(type);
    const bool looks_like_c = (scope.is_global() || scope.is_local()) && __builtin_strchr(leaf, '<') == nullptr;
    if (*leaf == 0 || (spelling_ == Spelling::as_declared && looks_like_c)) {
        if (kind == ALVIS_KIND_STRUCT || (kind == ALVIS_KIND_CLASS && *leaf == 0)) out_.put("struct ");
        if (kind == ALVIS_KIND_UNION) out_.put("union ");
        if (kind == ALVIS_KIND_ENUM) out_.put("enum ");
    }
    if (*leaf == 0) return out_.put("{...}");
    write_qualified_name(type, out_);
}

void Speller::before_name(alvis_type type, unsigned qualifiers, unsigned depth) {
    if (!may_enter(depth)) return;
    const alvis_kind kind = alvis_type_kind(type);
    const alvis_type target = alvis_type_target(type);
    // An array's qualifiers are its elements'.
    if (is_transparent(type, kind) || kind == ALVIS_KIND_ARRAY)
        return before_name(target, qualifiers | qualifier_of(kind), depth + 1);
    if (kind == ALVIS_KIND_FUNCTION) return before_name(target, 0, depth + 1);
    if (kind == ALVIS_KIND_VECTOR) {
        before_name(target, qualifiers, depth + 1);
        out_.put(" __attribute__((vector_size(");
        out_.put_number(alvis_type_size(type));
        return out_.put(")))");
    }
    if (!is_pointer_like(kind)) {
        qualify(qualifiers);
        return named_type(type, kind);
    }
    before_name(target, 0, depth + 1);
    separate();
    if (binds_tighter_than_pointer(target)) out_.put('(');
    if (kind == ALVIS_KIND_MEMBER_POINTER) {
        write_qualified_name(alvis_type_class(type), out_);
        out_.put("::");
    }
    const bool is_reference =
        spelling_ != Spelling::as_c && kind != ALVIS_KIND_POINTER && kind != ALVIS_KIND_MEMBER_POINTER;
    if (is_reference && kind == ALVIS_KIND_RVALUE_REFERENCE) out_.put('&');
    out_.put(is_reference ? '&' : '*');
    qualify(qualifiers);
}

void Speller::parameters(alvis_type type, unsigned depth, alvis_symbol function) {
    const uint32_t count = alvis_parameter_count(type);
    const unsigned flags = alvis_type_flags(type);
    out_.put('(');
    for (uint32_t index = 0; index < count && is_whole(); index++) {
        alvis_type parameter;
        alvis_parameter_at(type, index, &parameter);
        if (index != 0) out_.put(", ");
        declare(parameter, parameter_name(function, index), depth + 1);
    }
    if ((flags & ALVIS_TYPE_VARIADIC) != 0 && (count != 0 || spelling_ != Spelling::as_c))
        out_.put(count != 0 ? ", ..." : "...");
    else if (count == 0 && (flags & (ALVIS_TYPE_UNPROTOTYPED | ALVIS_TYPE_VARIADIC)) == 0 &&
             spelling_ != Spelling::as_template_argument)
        out_.put("void");
    out_.put(')');
}

void Speller::after_name(alvis_type type, unsigned depth, alvis_symbol function) {
    if (!may_enter(depth)) return;
    const alvis_kind kind = alvis_type_kind(type);
    const alvis_type target = alvis_type_target(type);
    if (kind == ALVIS_KIND_ARRAY) {
        out_.put('[');
        if ((alvis_type_flags(type) & ALVIS_TYPE_UNBOUNDED) == 0) out_.put_number(alvis_type_length(type));
        out_.put(']');
    } else if (kind == ALVIS_KIND_FUNCTION) {
        parameters(type, depth, function);
    } else if (is_pointer_like(kind)) {
        if (binds_tighter_than_pointer(target)) out_.put(')');
    } else if (!is_transparent(type, kind)) {
        return;
    }
    after_name(target, depth + 1);
}

void Speller::declare(alvis_type type, const char *name, unsigned depth) {
    before_name(type, 0, depth);
    if (name != nullptr && *name != 0) {
        separate();
        out_.put(name);
    } else if (alvis_type_kind(type) == ALVIS_KIND_FUNCTION) {
        separate();
    }
    after_name(type, depth);
}

void Speller::declare(alvis_type type, const char *name) { declare(type, name, 0); }

} // namespace alvis::loader

using namespace alvis::loader;

alvis_status alvis_type_qualified_name(alvis_type type, char *buffer, size_t capacity, size_t *length) {
    TextBuffer out(buffer, capacity);
    write_qualified_name(type, out);
    return finish_text(out, length, alvis_type_status(type));
}

alvis_status alvis_spell_type(alvis_type type, const char *name, char *buffer, size_t capacity, size_t *length) {
    TextBuffer out(buffer, capacity);
    Speller speller(out, Spelling::as_declared);
    if (type.data != nullptr) speller.declare(type, name);
    return finish_text(out, length, speller.is_whole() ? alvis_type_status(type) : ALVIS_TOO_DEEP);
}
