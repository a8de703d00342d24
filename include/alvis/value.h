/* Live objects: print, get and set, compare, copy, free and JSON. Include <alvis/alvis.h>, not this file.
 * docs/values.md is the manual. A program links only the parts that it calls. */
#ifndef ALVIS_VALUE_H
#define ALVIS_VALUE_H

#if __STDC_HOSTED__ && __has_include(<stdio.h>)
#include <stdio.h>
#define ALVIS_HAS_FILES_
#endif

#include <alvis/type_ops.h>

#ifdef __cplusplus
extern "C" {
#endif

enum alvis_value_flag {
    ALVIS_VALUE_CONST = 1 << 0,
    ALVIS_VALUE_REDACTED = 1 << 1,
    ALVIS_VALUE_BORROWED = 1 << 2,
    ALVIS_VALUE_SKIPPED = 1 << 3,
    ALVIS_VALUE_STRING = 1 << 4,
    ALVIS_VALUE_UNCERTAIN = 1 << 5, /* in a union whose active member is unknown */
    ALVIS_VALUE_VIEW = 1 << 6,      /* in a buffer: its pointers are only numbers */
    ALVIS_VALUE_INDIRECT = 1 << 7,  /* reached by a pointer, so its dynamic type may differ */
    ALVIS_VALUE_UNLOCKED = 1 << 8   /* by alvis_value_unlock. Higher bits are private */
};

/* An object and its type. It owns nothing. What a failed call leaves behind makes every call repeat that failure. */
typedef struct alvis_value {
    alvis_type type;
    void *address;
    const char *name;    /* of the member, or "" */
    uint32_t bit_offset; /* of a bit-field: below 8, and counted as in alvis_member */
    uint32_t bit_size;
    unsigned flags; /* alvis_value_flag */
    /* The rest is private. */
    uint32_t holder_type_;
    const alvis_type_ops *type_ops_;
    const void *plan_;
    void *holder_;
    const void *end_;
} alvis_value;

ALVIS_API alvis_value alvis_value_of(alvis_type type, const volatile void *address) ALVIS_FINDER_(alvis_value_of);
/* Bytes from a file, a network or the target of `type`'s database. Nothing outside them is ever read. */
ALVIS_API alvis_value alvis_value_view(alvis_type type, const void *bytes, size_t size) ALVIS_FINDER_(alvis_value_view);
/* A variable in this process. */
ALVIS_API alvis_value alvis_symbol_value(const alvis_db *db, alvis_symbol variable) ALVIS_FINDER_(alvis_symbol_value);
ALVIS_API alvis_status alvis_value_status(alvis_value value);
/* The struct or union that a member is in. It is as const, as redacted and as uncertain as the member. */
ALVIS_API alvis_value alvis_value_holder(alvis_value member);

/* Get and set. A path is `net.ports[1].mode` or `stats["speed"]`, and goes through pointers. "" is the value itself. */

ALVIS_API alvis_value alvis_value_at(alvis_value value, const char *path);
/* The same value, with const members that can be set. */
ALVIS_API alvis_value alvis_value_unlock(alvis_value value);

/* A number that the other side cannot hold is ALVIS_OUT_OF_RANGE. Floats are rounded to the nearest. */
ALVIS_API alvis_status alvis_get_int(alvis_value value, const char *path, int64_t *number);
ALVIS_API alvis_status alvis_get_uint(alvis_value value, const char *path, uint64_t *number);
ALVIS_API alvis_status alvis_get_double(alvis_value value, const char *path, double *number);
ALVIS_API alvis_status alvis_set_int(alvis_value value, const char *path, int64_t number);
ALVIS_API alvis_status alvis_set_uint(alvis_value value, const char *path, uint64_t number);
ALVIS_API alvis_status alvis_set_double(alvis_value value, const char *path, double number);
/* Private. They spare <alvis/alvis.hpp> a copy of the value, which takes a quarter of the call. */
ALVIS_API alvis_status alvis_get_integer_(const alvis_value *value, const char *path, int is_signed, uint64_t *bits);
ALVIS_API alvis_status alvis_get_string_(const alvis_value *value, const char *path, const char **text, size_t *size);
/* Numbers, `true`, `READ | WRITE`, and strings with no quotes. */
ALVIS_API alvis_status alvis_get_text(alvis_value value, const char *path, char *buffer, size_t capacity,
                                      size_t *length);
ALVIS_API alvis_status alvis_set_text(alvis_value value, const char *path, const char *text);
/* Assigns as C does, with range checks. */
ALVIS_API alvis_status alvis_set_value(alvis_value value, const char *path, alvis_value source);

/* Calls `visit` with each member or element, until it returns other than 0. A map gives keys and values in turn. */
typedef int (*alvis_visit)(void *context, const alvis_value *child);
ALVIS_API alvis_status alvis_each(alvis_value value, alvis_visit visit, void *context);

/* Output */

/* Returns 0 if it took all the bytes. */
typedef int (*alvis_write)(void *context, const char *bytes, size_t size);

typedef struct alvis_output {
    alvis_write write_;
    void *context_;
    size_t capacity_;
    size_t *length_;
} alvis_output;

/* As every call that writes text: a NUL at the end, ALVIS_TRUNCATED, and the full length if `length` is not NULL. */
ALVIS_API alvis_output alvis_to_buffer(char *buffer, size_t capacity, size_t *length);
ALVIS_API alvis_output alvis_to_callback(alvis_write write, void *context);
#ifdef ALVIS_HAS_FILES_
ALVIS_API alvis_output alvis_to_file(FILE *file);
#endif

/* Where a call takes a NULL allocator, it uses malloc and free. */
typedef struct alvis_allocator {
    void *(*allocate)(void *context, size_t size, size_t alignment); /* NULL if it cannot */
    void (*release)(void *context, void *memory);
    void *context;
} alvis_allocator;
ALVIS_API const alvis_allocator *alvis_default_allocator(void);

/* Where a call takes one, it may be NULL. */
typedef struct alvis_error {
    alvis_status status;
    size_t line, column; /* in JSON, from 1; otherwise 0 */
    char path[256];      /* its end, if it is longer */
    char message[2048];  /* a line with the position, the path and the cause; then any lines of code to add */
} alvis_error;

/* Print */

/* Zeros, or NULL for the whole, are the defaults: one line, no caps, and floats that read back exactly. */
typedef struct alvis_print_options {
    const char *declare; /* writes "type NAME = ...;" and a newline */
    unsigned indent;     /* spaces for each level */
    unsigned float_digits;
    unsigned max_depth;
    size_t max_elements;              /* of each array or string */
    size_t max_length;                /* in bytes, not counting a final "..." */
    int plain_addresses;              /* does not name what pointers point to, which takes the dynamic linker's lock */
    const alvis_allocator *allocator; /* for deep printing, and for values that are nested deeply */
    int hexadecimal;                  /* for integers */
} alvis_print_options;

/* Without options.allocator it does not use the heap. It checks that memory is readable before following a pointer. */
ALVIS_API alvis_status alvis_print(alvis_output output, alvis_value value, const alvis_print_options *options);
/* Also follows pointers, and marks cycles and sharing. */
ALVIS_API alvis_status alvis_print_deep(alvis_output output, alvis_value value, const alvis_print_options *options);
/* "area(shape = &square, scale = 2) = 16.0". `result` may be NULL. */
ALVIS_API alvis_status alvis_print_call(alvis_output output, alvis_symbol function, const alvis_value *arguments,
                                        size_t count, const alvis_value *result, const alvis_print_options *options);
ALVIS_API alvis_status alvis_print_named_(alvis_output output, alvis_value value, const char *name);

/* Deep operations. Each follows the pointers that own their targets, and changes nothing if it fails. */

typedef struct alvis_difference {
    const char *path;
    alvis_value left, right; /* one is ALVIS_NOT_FOUND if only the other side has the element */
    int differs_in_sharing;  /* two pointers: the targets may be equal, but other pointers share them differently */
} alvis_difference;
typedef int (*alvis_report)(void *context, const alvis_difference *difference);

ALVIS_API alvis_status alvis_equal(alvis_value left, alvis_value right, int *equal, const alvis_allocator *allocator,
                                   alvis_error *error);
/* Calls `report` with each difference, until it returns other than 0. */
ALVIS_API alvis_status alvis_diff(alvis_value left, alvis_value right, alvis_report report, void *context,
                                  const alvis_allocator *allocator, alvis_error *error);
/* A line for each: "net.port: 80 != 443". */
ALVIS_API alvis_status alvis_print_diff(alvis_output output, alvis_value left, alvis_value right,
                                        const alvis_allocator *allocator, alvis_error *error);
/* Equal values have equal hashes. It is not cryptographic, and may change with the version. */
ALVIS_API alvis_status alvis_hash(alvis_value value, uint64_t *hash, const alvis_allocator *allocator,
                                  alvis_error *error);
/* Allocates a copy of the object and of all that it owns. */
ALVIS_API alvis_status alvis_copy(alvis_value value, void **copy, const alvis_allocator *allocator, alvis_error *error);
/* Releases the object and all that it owns, but for static storage. The object must be a whole allocation. */
ALVIS_API alvis_status alvis_free(alvis_value value, const alvis_allocator *allocator, alvis_error *error);
/* Releases all that the object owns, and sets its pointers to that to NULL and their counts to 0. */
ALVIS_API alvis_status alvis_clear(alvis_value value, const alvis_allocator *allocator, alvis_error *error);

/* JSON */

/* Zeros, or NULL for the whole, are the defaults. */
typedef struct alvis_json_options {
    unsigned indent;
    int ignore_unknown;   /* keys that are no member */
    int release_replaced; /* what a pointer owned before it was read, as alvis_clear does */
    const alvis_allocator *allocator;
    int camel_case;                /* `max_size` has the key "maxSize" */
    int strip_trailing_underscore; /* `name_` has the key "name" */
    int omit_empty_optionals;      /* instead of writing null */
    int require_all;               /* as ALVIS_REQUIRED on every member that is not an optional */
    int base64;                    /* for bytes, instead of an array of numbers */
    size_t max_depth;              /* 0 for the limits in docs/json.md */
    size_t max_memory;             /* in bytes, of the elements that one read creates */
} alvis_json_options;

ALVIS_API alvis_status alvis_to_json(alvis_output output, alvis_value value, const alvis_json_options *options,
                                     alvis_error *error);
/* Members that the text leaves out keep their values. After an error, all do. */
ALVIS_API alvis_status alvis_from_json(alvis_value value, const char *text, size_t size,
                                       const alvis_json_options *options, alvis_error *error);

/* A JSON Schema (draft 2020-12) of what alvis_to_json writes for values like this one. It reads only the type. */
ALVIS_API alvis_status alvis_to_json_schema(alvis_output output, alvis_value value, const alvis_json_options *options,
                                            alvis_error *error);

#ifdef __cplusplus
}

/* <alvis/alvis.hpp> redefines these two to add the type's operations. */
#define ALVIS_VALUE(...) alvis_value_of_(ALVIS_TYPE_OF(__VA_ARGS__), (__VA_ARGS__))
#define ALVIS_READ_ONLY_VALUE_ ALVIS_VALUE
template <class Object>
__attribute__((always_inline)) inline alvis_value alvis_value_of_(alvis_type type, Object &&object) {
    return alvis_value_of(type, __builtin_addressof(object));
}
#else
/* The alvis_value of an lvalue, which is evaluated once. For use inside a function. */
#define ALVIS_VALUE(...) alvis_value_of(ALVIS_TYPE_OF(__VA_ARGS__), &(__VA_ARGS__))
#define ALVIS_READ_ONLY_VALUE_ ALVIS_VALUE
#endif

/* Prints "struct point p = {.x = 1, .y = 2};" and a newline to a FILE. */
#define ALVIS_PRINT(file, ...)                                                                                         \
    alvis_print_named_(alvis_to_file(file), ALVIS_READ_ONLY_VALUE_(__VA_ARGS__), #__VA_ARGS__)

#endif
