/* ALVIS_TYPE_OF and ALVIS_KEEP. Include <alvis/alvis.h>, not this file. Names that end in `_` are private.
 *
 * Each macro declares a marker: a static array of pointers to the type. The converter knows it by its name in the
 * DWARF, and records its type under its address. */
#ifndef ALVIS_MARKERS_H
#define ALVIS_MARKERS_H

#ifdef __cplusplus
extern "C" {
#endif

/* The linker's name for the headers of the module being linked. Reading them takes no lock. */
#if defined(_WIN32) && defined(__i386__)
extern const char alvis_this_module_[] __asm__("___ImageBase");
#elif defined(_WIN32)
extern const char alvis_this_module_[] __asm__("__ImageBase");
#elif defined(__APPLE__)
extern const char alvis_this_module_[] __asm__("___dso_handle") __attribute__((visibility("hidden")));
/* A segment for `embed` to grow: linkers leave no room in the header for adding one. */
__asm__(".pushsection __ALVIS,__types,regular,no_dead_strip\n.byte 0\n.popsection");
#else
extern const char alvis_this_module_[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
#endif
#define ALVIS_THIS_MODULE_ alvis_this_module_

ALVIS_API alvis_status alvis_open_module_(alvis_db *db, const void *module);
ALVIS_API alvis_type alvis_find_marker_(void *marker, const void *module);

/* A marker is two magic words, by which `embed` notices one that has no DWARF, then a cached handle. It must be
 * writable anyway: linkers merge equal constants. */
#define ALVIS_MAGIC_0_ 0x414c56a7u
#define ALVIS_MAGIC_1_ 0x6d6b72d3u
enum alvis_marker_word_ { ALVIS_MARKER_DATA_ = 2, ALVIS_MARKER_ID_ = 3, ALVIS_MARKER_WORDS_ = 4 };

#ifdef __cplusplus
}
#define ALVIS_CAST_(type, value) reinterpret_cast<type>(value)
#define ALVIS_NUMBER_(type, value) static_cast<type>(value)
#else
#define ALVIS_CAST_(type, value) ((type)(value))
#define ALVIS_NUMBER_(type, value) ((type)(value))
#endif

typedef const void *__attribute__((may_alias)) alvis_word_;

static inline __attribute__((always_inline, unused)) alvis_type alvis_type_of_marker_(void *marker) {
    alvis_word_ *words = ALVIS_NUMBER_(alvis_word_ *, marker);
    alvis_type type;
    type.data = __atomic_load_n(&words[ALVIS_MARKER_DATA_], __ATOMIC_ACQUIRE);
    if (__builtin_expect(!type.data, 0)) return alvis_find_marker_(marker, ALVIS_THIS_MODULE_);
    type.id =
        ALVIS_NUMBER_(uint32_t, ALVIS_CAST_(uintptr_t, __atomic_load_n(&words[ALVIS_MARKER_ID_], __ATOMIC_RELAXED)));
    return type;
}

#if defined(__clang__) && !defined(__cplusplus)
#define ALVIS_IN_ANY_FUNCTION_(...)                                                                                    \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wstatic-local-in-inline\"")                  \
        __VA_ARGS__ _Pragma("clang diagnostic pop")
#else
#define ALVIS_IN_ANY_FUNCTION_(...) __VA_ARGS__
#endif

/* dsymutil drops the statics of a function that is inlined everywhere, unless something that it keeps refers into their
 * scope. A local of a local type does. */
#if defined(__APPLE__) && defined(__clang__)
#define ALVIS_ANCHOR_(name) enum name##_scope_{name##_none_} name##_anchor_ __attribute__((unused)) = name##_none_;
#else
#define ALVIS_ANCHOR_(name)
#endif

#define ALVIS_JOIN_(a, b) a##b
#define ALVIS_NUMBERED_(prefix, number) ALVIS_JOIN_(prefix, number)
#define ALVIS_TYPE_OF_(name, ...)                                                                                      \
    __extension__({                                                                                                    \
        ALVIS_IN_ANY_FUNCTION_(                                                                                        \
            static __typeof__(__VA_ARGS__) *name[ALVIS_MARKER_WORDS_] = {                                              \
                ALVIS_CAST_(__typeof__(name[0]), ALVIS_MAGIC_0_), ALVIS_CAST_(__typeof__(name[0]), ALVIS_MAGIC_1_)};)  \
        ALVIS_ANCHOR_(name)                                                                                            \
        alvis_type_of_marker_(name);                                                                                   \
    })

/* The alvis_type of an expression, which is not evaluated, or of a type. For use inside a function. */
#define ALVIS_TYPE_OF(...) ALVIS_TYPE_OF_(ALVIS_NUMBERED_(alvis_marker_, __COUNTER__), __VA_ARGS__)

/* Keeps a type, and all that it reaches, at any prune level. For file or block scope. */
#define ALVIS_KEEP(...)                                                                                                \
    static __typeof__(__VA_ARGS__) *ALVIS_NUMBERED_(alvis_keep_, __COUNTER__)[ALVIS_MARKER_WORDS_] __attribute__((used))

#endif
