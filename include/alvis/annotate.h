/* Annotations say what C's types do not. Include <alvis/alvis.h>, not this file. docs/annotations.md is the manual.
 *
 * Each is a declaration, for file or block scope, anywhere after the type. `member` may be a path such as `u.text`.
 * `alvis embed` checks them, and stores them with the type. In C++, `type` may be the name of a class template, for all
 * its instances, and from C++17 an annotation may be declared in the body of the class or class template. */
#ifndef ALVIS_ANNOTATE_H
#define ALVIS_ANNOTATE_H

/* A pointer or an array has as many elements as `count` says: a member, or an expression such as `end - begin`. */
#define ALVIS_COUNT(type, member, count) ALVIS_NOTE_(type, member, "alvis:count=" ALVIS_QUOTE_(count), void, 0)
/* A pointer or an array is a buffer of `size` bytes. `size` is like a count, or is `sizeof` for a whole array. */
#define ALVIS_BYTES(type, member, size) ALVIS_NOTE_(type, member, "alvis:bytes=" ALVIS_QUOTE_(size), void, 0)
/* An array of pointers ends at the first null pointer, as argv does. */
#define ALVIS_NULL_TERMINATED(type, member) ALVIS_NOTE_(type, member, "alvis:null_terminated", void, 0)
/* A pointer to characters, or an array of them, ends at the first NUL. */
#define ALVIS_STRING(type, member) ALVIS_NOTE_(type, member, "alvis:string", void, 0)
/* A member of a union is the live one when the member `selector` has this value. */
#define ALVIS_WHEN(type, member, selector, value)                                                                      \
    ALVIS_NOTE_(type, member, "alvis:when=" ALVIS_QUOTE_(selector), void, value)
/* The real type behind a pointer. */
#define ALVIS_POINTS_TO(type, member, target) ALVIS_NOTE_(type, member, "alvis:points_to", target, 0)
/* A pointer, or the head of an intrusive list, leads to the member `link` of a `container`. */
#define ALVIS_CONTAINER_OF(type, member, container, link)                                                              \
    ALVIS_NOTE_(type, member, "alvis:container_of=" ALVIS_QUOTE_(link), container, 0)
/* What the member points to belongs to someone else. */
#define ALVIS_BORROWED(type, member) ALVIS_NOTE_(type, member, "alvis:borrowed", void, 0)
/* Each pointer in the member owns one object. A `char *` owns a C string. */
#define ALVIS_OWNED(type, member) ALVIS_NOTE_(type, member, "alvis:owned", void, 0)
/* ALVIS_OWNED, or ALVIS_BORROWED, for each member that holds object pointers and does not state its ownership. */
#define ALVIS_OWNS_POINTERS(type) ALVIS_NOTE_(type, , "alvis:owns_pointers", void, 0)
#define ALVIS_BORROWS_POINTERS(type) ALVIS_NOTE_(type, , "alvis:borrows_pointers", void, 0)
/* The member is not part of the value: it is not printed, compared or followed. */
#define ALVIS_SKIP(type, member) ALVIS_NOTE_(type, member, "alvis:skip", void, 0)
/* The member is part of the value, and is in no output. */
#define ALVIS_REDACT(type, member)                                                                                     \
    ALVIS_NEEDS_DWARF_();                                                                                              \
    ALVIS_NOTE_(type, member, "alvis:redact", void, 0)
/* The member's key in JSON, as a string literal. */
#define ALVIS_RENAME(type, member, key) ALVIS_NOTE_(type, member, "alvis:rename=" key, void, 0)
/* Decoding also accepts this string literal as the name of the member, or of the enumerator if `type` is an enum. */
#define ALVIS_ALIAS(type, member, old_name) ALVIS_NOTE_(type, member, "alvis:alias=" old_name, void, 0)
/* Decoding fails if the input lacks the member. */
#define ALVIS_REQUIRED(type, member) ALVIS_NOTE_(type, member, "alvis:required", void, 0)
/* The values of the enum are bit masks that combine. */
#define ALVIS_FLAGS(enum_type) ALVIS_NOTE_(enum_type, , "alvis:flags", void, 0)
/* Any string literal, for alvis_type_annotation_at. */
#define ALVIS_TAG(type, member, text) ALVIS_NOTE_(type, member, text, void, 0)
#define ALVIS_TAG_TYPE(type, text) ALVIS_NOTE_(type, , text, void, 0)

/* The rest is private. A note is a static whose type says everything, since DWARF holds types and not initialisers:
 * "member;text" is spelled in the values of enumerators, four bytes each. */
#define ALVIS_QUOTE_(...) #__VA_ARGS__
#if defined(__clang__) || defined(__cplusplus)
#define ALVIS_CHARACTER_(text, at) (text)[at]
#else
/* In C, gcc does not fold a subscript here. It folds this, to the difference between the first bytes. */
#define ALVIS_CHARACTER_(text, at) __builtin_strncmp(&(text)[at], "", 1)
#endif
#define ALVIS_BYTE_(text, at)                                                                                          \
    ((ALVIS_CHARACTER_(text, (at) < sizeof(text) ? (at) : sizeof(text) - 1) & 0xff) * (1LL << (at) % 4 * 8))
#define ALVIS_BYTES_4_(name, text, at)                                                                                 \
    name = ALVIS_BYTE_(text, at) | ALVIS_BYTE_(text, at + 1) | ALVIS_BYTE_(text, at + 2) | ALVIS_BYTE_(text, at + 3)
#define ALVIS_BYTES_16_(name, text, at)                                                                                \
    ALVIS_BYTES_4_(name##a, text, at), ALVIS_BYTES_4_(name##b, text, at + 4), ALVIS_BYTES_4_(name##c, text, at + 8),   \
        ALVIS_BYTES_4_(name##d, text, at + 12)
#define ALVIS_BYTES_64_(name, text, at)                                                                                \
    ALVIS_BYTES_16_(name##a, text, at), ALVIS_BYTES_16_(name##b, text, at + 16),                                       \
        ALVIS_BYTES_16_(name##c, text, at + 32), ALVIS_BYTES_16_(name##d, text, at + 48)
#define ALVIS_NOTE_NAMED_(name, prefix, type, spelled, other, number)                                                  \
    __extension__ static ALVIS_CONSTEXPR_ struct {                                                                     \
        ALVIS_OWNER_TYPE_(type) alvis_owner;                                                                           \
        __typeof__(other) *alvis_other;                                                                                \
        enum {                                                                                                         \
            ALVIS_BYTES_64_(prefix##a, spelled, 0u),                                                                   \
            ALVIS_BYTES_64_(prefix##b, spelled, 64u),                                                                  \
            ALVIS_BYTES_64_(prefix##c, spelled, 128u),                                                                 \
            ALVIS_BYTES_64_(prefix##d, spelled, 192u)                                                                  \
        } alvis_text;                                                                                                  \
        enum { prefix##_value = ALVIS_NUMBER_(long long, number) } alvis_number;                                       \
        char alvis_annotation_is_over_255_bytes[sizeof(spelled) <= 256 && ALVIS_OWNER_SIZE_(type) + 1 ? 1 : -1];       \
    } ALVIS_DECLARATOR_(name)
#define ALVIS_NOTE_EXPANDED_(...) ALVIS_NOTE_NAMED_(__VA_ARGS__)
#define ALVIS_NOTE_NUMBERED_(name, ...) ALVIS_NOTE_EXPANDED_(ALVIS_NOTE_NAMES_(name), __VA_ARGS__)
#define ALVIS_NOTE_(type, member, text, other, number)                                                                 \
    ALVIS_NOTE_NUMBERED_(ALVIS_NUMBERED_(alvis_note_, __COUNTER__), type, ALVIS_QUOTE_(member) ";" text, other, number)

/* ALVIS_NEEDS_DWARF_: without -g a note is lost, and a secret would show. A marker is found even then, and fails
 * `embed`. */
#if !defined(__cplusplus) || __cplusplus < 201103L
#define ALVIS_NOTE_NAMES_(name) name, name
#define ALVIS_CONSTEXPR_
#define ALVIS_DECLARATOR_(name) name __attribute__((used))
#define ALVIS_OWNER_TYPE_(type) __typeof__(type) *
#define ALVIS_OWNER_SIZE_(type) sizeof(type)
#define ALVIS_NEEDS_DWARF_()                                                                                           \
    static void *ALVIS_NUMBERED_(alvis_marker_, __COUNTER__)[ALVIS_MARKER_WORDS_]                                      \
        __attribute__((used)) = {ALVIS_CAST_(void *, ALVIS_MAGIC_0_), ALVIS_CAST_(void *, ALVIS_MAGIC_1_)}
#else
/* The variable's name and the enumerators' prefix. __COUNTER__ differs between translation units, so in a class body
 * the line keeps two notes from sharing a symbol, and the fixed prefix keeps the types the same for -Wodr. */
#define ALVIS_NOTE_NAMES_(name) ALVIS_NUMBERED_(name##_, __LINE__), alvis_text_
/* Only `static constexpr` defines a variable in namespace, block and class scope alike. */
#define ALVIS_CONSTEXPR_ constexpr
/* In a class template, sizeof instantiates the note's struct. */
#ifdef __clang__
#define ALVIS_DECLARATOR_(name)                                                                                        \
    name __attribute__((used)) = {};                                                                                   \
    static_assert(sizeof(name) != 0, "")
#else
/* gcc omits a static member of an extern template from DWARF 5 unless it is a scalar whose value has been read. */
#define ALVIS_DECLARATOR_(name)                                                                                        \
    name __attribute__((used)) = {};                                                                                   \
    static constexpr decltype(&name) name##_pointer = nullptr;                                                         \
    static_assert(sizeof(name) != 0 && name##_pointer == nullptr, "")
#endif
#define ALVIS_OWNER_TYPE_(type) decltype(::alvis_select_owner_<type>(::alvis_priority_<9>()))
#define ALVIS_OWNER_SIZE_(type) 0
/* A class body cannot define a marker, so this instantiates one for the translation unit. */
#define ALVIS_NEEDS_DWARF_() static_assert(::alvis_detail_::alvis_dwarf_guard_<void>::instantiate_marker(), "")

extern "C++" {
/* The outer namespace keeps the guard out of the data, as its prefix does for the names below. */
namespace alvis_detail_ {
namespace {
template <class>
struct alvis_dwarf_guard_ {
    static void *alvis_marker_words_[ALVIS_MARKER_WORDS_];
    static constexpr bool instantiate_marker() { return static_cast<void>(&alvis_marker_words_), true; }
};
template <class Unused>
void *alvis_dwarf_guard_<Unused>::alvis_marker_words_[ALVIS_MARKER_WORDS_]
    __attribute__((used)) = {ALVIS_CAST_(void *, ALVIS_MAGIC_0_), ALVIS_CAST_(void *, ALVIS_MAGIC_1_)};
} // namespace
} // namespace alvis_detail_

/* Overload resolution tells a type from a template. An injected class name is both, and counts as a type. */
template <int priority>
struct alvis_priority_ : alvis_priority_<priority - 1> {};
template <>
struct alvis_priority_<0> {};

template <class Type>
struct alvis_owner_type_ {
    Type *alvis_pointer;
};
/* The first overload instantiates the type, so that the DWARF defines it. In its own body a class is incomplete. */
#ifdef __clang__
template <class Type, size_t = sizeof(Type)>
alvis_owner_type_<Type> alvis_select_owner_(alvis_priority_<9>);
#else
/* gcc warns when sizeof fails on a class that is defined later. Argument-dependent lookup instantiates it too. */
void alvis_instantiate_(const volatile void *);
template <class Type, class = decltype(alvis_instantiate_(static_cast<Type *>(nullptr)))>
alvis_owner_type_<Type> alvis_select_owner_(alvis_priority_<9>);
#endif
template <class Type>
alvis_owner_type_<Type> alvis_select_owner_(alvis_priority_<8>);

/* The converter reads the template's name from the name of the result type. */
#define ALVIS_TEMPLATE_OVERLOAD_(priority, ...)                                                                        \
    template <template <__VA_ARGS__> class Template>                                                                   \
    struct alvis_owner_template_##priority##_ {};                                                                      \
    template <template <__VA_ARGS__> class Template>                                                                   \
    alvis_owner_template_##priority##_<Template> alvis_select_owner_(alvis_priority_<priority>)
ALVIS_TEMPLATE_OVERLOAD_(7, class...);
#if __cplusplus >= 201703L
ALVIS_TEMPLATE_OVERLOAD_(6, auto...);
ALVIS_TEMPLATE_OVERLOAD_(5, class, auto...);
ALVIS_TEMPLATE_OVERLOAD_(4, class, auto, class...);
ALVIS_TEMPLATE_OVERLOAD_(3, auto, class...);
ALVIS_TEMPLATE_OVERLOAD_(2, class, class, auto...);
ALVIS_TEMPLATE_OVERLOAD_(1, class, class, auto, class...);
#endif
ALVIS_TEMPLATE_OVERLOAD_(0, class, size_t);
}
#endif

#endif
