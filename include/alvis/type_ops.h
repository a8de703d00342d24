/* Type operations: what only code compiled with a type can do to it. Include <alvis/alvis.h>, not this file.
 * docs/type-operations.md is the manual. <alvis/alvis.hpp> generates these tables for C++ types. */
#ifndef ALVIS_TYPE_OPS_H
#define ALVIS_TYPE_OPS_H

#ifdef __cplusplus
extern "C" {
#endif

/* How the type's value is read. */
typedef enum alvis_ops_kind {
    ALVIS_OPS_OBJECT = 0, /* by its members, or by its layout if it is a standard type */
    ALVIS_OPS_SEQUENCE,   /* size, and data or iterate */
    ALVIS_OPS_TEXT,       /* size and data; the elements are UTF-8, UTF-16 or UTF-32 code units */
    ALVIS_OPS_SET,        /* size and iterate */
    ALVIS_OPS_MAP,        /* size and iterate */
    ALVIS_OPS_OPTIONAL,   /* get_alternative */
    ALVIS_OPS_VARIANT     /* get_alternative */
} alvis_ops_kind;

enum alvis_ops_flag {
    ALVIS_OPS_UNORDERED = 1 << 0,
    ALVIS_OPS_DUPLICATE_KEYS = 1 << 1,
    ALVIS_OPS_TRIVIALLY_COPYABLE = 1 << 2,
    ALVIS_OPS_DEDUCED_ = 1 << 3,    /* private: the kind comes from a concept, and not from the user */
    ALVIS_OPS_REPLACEABLE_ = 1 << 4 /* private: a container whose only state is its elements */
};

typedef struct alvis_iterator {
    void *key;          /* of a map's entry */
    void *element;      /* or the mapped value */
    uintptr_t state[4]; /* for `iterate` to use; it may be moved between calls */
} alvis_iterator;

struct alvis_runtime_;

/* Any function may be NULL; an operation that needs it then fails and says so. A function that returns `int` returns 0
 * on success. One that returns a pointer returns NULL on failure. A failure must leave the object valid. */
typedef struct alvis_type_ops {
    alvis_ops_kind kind;
    unsigned flags; /* alvis_ops_flag */
    /* The type of the elements, of a map's values, or of the alternative `index`. */
    alvis_type (*get_element_type)(size_t index);
    alvis_type (*get_key_type)(void);
    size_t alternative_count; /* of a variant */

    /* `target` is uninitialised memory, except for `assign`. `move` and `swap` must not fail. */
    int (*construct)(void *target);
    void (*destroy)(void *object);
    int (*copy)(void *target, const void *source);
    void (*move)(void *target, void *source);
    int (*assign)(void *target, const void *source);
    void (*swap)(void *left, void *right);

    size_t (*size)(const void *object);
    void *(*data)(const void *object);
    /* Called with each index in order, from 0 to size - 1. It sets `element`, and for a map `key`. */
    void (*iterate)(const void *object, size_t index, alvis_iterator *iterator);
    /* The value that is held, or NULL if there is none. A variant also sets `index`. */
    void *(*get_alternative)(const void *object, size_t *index);

    /* Empties a container, an optional or a smart pointer. */
    void (*clear)(void *object);
    int (*reserve)(void *object, size_t capacity);
    /* Called once, on an empty container that has `data` and no `append`. */
    int (*resize)(void *object, size_t size);
    /* Constructs an element at the end, and returns it. */
    void *(*append)(void *object);
    /* Copies numbers to the end. */
    int (*append_range)(void *object, const void *elements, size_t count);
    /* Replaces the text. `units` may point into the old text. */
    int (*assign_text)(void *object, const void *units, size_t count);
    /* Called after the last append. */
    void (*finish)(void *object);
    /* Moves from `key`. It returns a map's new value, or for a set any pointer. If the key is already there and must be
     * unique, it returns NULL and sets `is_duplicate`. */
    void *(*insert)(void *object, void *key, int *is_duplicate);
    /* Constructs the alternative `index` of a variant, or what an optional or a smart pointer holds, and returns it. */
    void *(*emplace)(void *object, size_t index);

    /* The rest is private, and zero in C. */
    size_t object_size_;
    size_t child_count_; /* members, alternatives, or the element and the key */
    const struct alvis_type_ops *(*get_child_)(size_t index);
    void *(*create_)(void);                     /* a polymorphic class, by `new` */
    int (*adopt_)(void *object, void *pointee); /* a smart pointer; it deletes `pointee` if it fails */
    const struct alvis_runtime_ *runtime_;
} alvis_type_ops;

/* Private: what the loader, which has no C++ runtime, needs in order to fill standard types from their layout. */
struct alvis_runtime_ {
    void *(*allocate)(size_t size, size_t alignment);
    void (*deallocate)(void *memory, size_t alignment);
    const alvis_type_ops *(*get_string_ops)(void);
};

/* Applies to every later call on objects of that type in the same module. `ops` must outlive the type's data. */
ALVIS_API alvis_status alvis_register_type_ops(alvis_type type, const alvis_type_ops *ops);

#ifdef __cplusplus
}
#endif

#endif
