/* Alvis: reflection for C and C++, read in place from the section that `alvis embed` adds. Link with -lalvis.
 *
 * Nothing in this file allocates or keeps state, so any thread may call anything. Handles and strings point into the
 * data, and stay valid until its database is closed or its module is unloaded. docs/c-api.md is the manual. */
#ifndef ALVIS_ALVIS_H
#define ALVIS_ALVIS_H

#include <stddef.h>
#include <stdint.h>

#include <alvis/kinds.h>

#ifdef _WIN32
#define ALVIS_API
#else
#define ALVIS_API __attribute__((visibility("default")))
#endif

/* C++ names and standard types take layers that C programs need not carry. Calling under another name links them. */
#if defined(__ELF__) && (defined(__cplusplus) || defined(ALVIS_CXX_NAMES)) && !defined(ALVIS_C_NAMES_)
#define ALVIS_FINDER_(name) __asm__(#name "_in_cxx")
#else
#define ALVIS_FINDER_(name)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum alvis_status {
    ALVIS_OK = 0,
    ALVIS_NOT_EMBEDDED,
    ALVIS_NOT_FOUND,
    ALVIS_AMBIGUOUS,
    ALVIS_DAMAGED,
    ALVIS_NEWER_FORMAT,
    ALVIS_COMPRESSED,
    ALVIS_UNREADABLE, /* errno says why */
    ALVIS_WRONG_KIND,
    ALVIS_OUT_OF_RANGE,
    ALVIS_NO_ADDRESS,
    ALVIS_TRUNCATED,
    ALVIS_TOO_DEEP,
    ALVIS_CLOSED,
    ALVIS_READ_ONLY,
    ALVIS_BAD_TEXT,
    ALVIS_NULL_POINTER,
    ALVIS_NEEDS_ANNOTATION,
    ALVIS_NO_MEMORY,
    ALVIS_UNSAFE,
    ALVIS_WRITE_FAILED,
    ALVIS_CYCLE,
    ALVIS_TOO_LARGE
} alvis_status;

ALVIS_API const char *alvis_status_text(alvis_status status);

/* Databases */

/* Owned by the caller, and free to move. After a failed open, every query on it repeats that failure. */
typedef struct alvis_db {
    const void *data; /* the encoded data, or NULL */
    size_t size;
    /* The rest is private. */
    alvis_status status_;
    int owns_data_;
    size_t stored_size_;
    const void *module_;
    uintptr_t module_end_;
    uintptr_t load_bias_;
    const void *mapping_;
    size_t mapping_size_;
} alvis_db;

typedef struct alvis_target {
    unsigned machine; /* as ELF numbers it, whatever the file's format; 0 if unknown */
    unsigned pointer_size;
    int big_endian;
    const unsigned char *build_id;
    size_t build_id_size;
} alvis_target;

/* The module that holds the calling code. */
#define alvis_open_self(db) alvis_open_module_((db), ALVIS_THIS_MODULE_)
/* The loaded module that holds an address. Takes the dynamic linker's lock, so it is not for signal handlers. */
ALVIS_API alvis_status alvis_open_address(alvis_db *db, const void *address);
/* An .alvis file or a binary with embedded data, mapped until alvis_close. */
ALVIS_API alvis_status alvis_open_file(alvis_db *db, const char *path);
/* The contents of such a file. They are borrowed, and may have any alignment. */
ALVIS_API alvis_status alvis_open_memory(alvis_db *db, const void *bytes, size_t size);
ALVIS_API void alvis_close(alvis_db *db);

/* Opening checks only the header. This reads every byte, and holds it to the checksum. */
ALVIS_API alvis_status alvis_verify(const alvis_db *db);
ALVIS_API alvis_status alvis_db_target(const alvis_db *db, alvis_target *target);

/* Types */

/* A handle that a failed call leaves behind reads as void, and alvis_type_status says why. */
typedef struct alvis_type {
    const void *data;
    uint32_t id;
} alvis_type;

/* `name` is spelled as in source: "struct point", "size_t", "unsigned long", "std::vector<int>". Without a keyword, a
 * typedef comes before a tag; a definition always comes before a declaration. */
ALVIS_API alvis_status alvis_find_type(const alvis_db *db, const char *name, alvis_type *type)
    ALVIS_FINDER_(alvis_find_type);
/* Every type of that name. `count` gets their number, and `types` the first `capacity` of them. */
ALVIS_API alvis_status alvis_find_types(const alvis_db *db, const char *name, alvis_type *types, size_t capacity,
                                        size_t *count) ALVIS_FINDER_(alvis_find_types);
/* Types are numbered from 0, which is void. */
ALVIS_API uint32_t alvis_type_count(const alvis_db *db);
ALVIS_API alvis_status alvis_type_at(const alvis_db *db, uint32_t id, alvis_type *type);

ALVIS_API alvis_status alvis_type_status(alvis_type type);
ALVIS_API alvis_kind alvis_type_kind(alvis_type type);
ALVIS_API unsigned alvis_type_flags(alvis_type type); /* alvis_type_flag */
/* The last part of the name: "Box<int>" for ns::Box<int>, and "" for an unnamed type. */
ALVIS_API const char *alvis_type_name(alvis_type type);
ALVIS_API int alvis_type_is_local(alvis_type type);  /* declared inside a function */
ALVIS_API uint64_t alvis_type_size(alvis_type type); /* 0 if ALVIS_TYPE_UNSIZED */
ALVIS_API uint64_t alvis_type_alignment(alvis_type type);
/* One step in: a pointee, an element, a result, what a typedef or qualifier stands on, an enum's underlying type. */
ALVIS_API alvis_type alvis_type_target(alvis_type type);
/* The type behind all typedefs, qualifiers and tags. */
ALVIS_API alvis_type alvis_type_resolve(alvis_type type);

/* From here on, each query sees through typedefs and qualifiers. */

enum alvis_qualifier { ALVIS_CONST = 1, ALVIS_VOLATILE = 2, ALVIS_RESTRICT = 4, ALVIS_ATOMIC = 8 };
ALVIS_API unsigned alvis_type_qualifiers(alvis_type type);
ALVIS_API alvis_encoding alvis_type_encoding(alvis_type type);
/* The value bits of a base type: fewer than its size holds for a _BitInt whose width the compiler recorded. */
ALVIS_API uint64_t alvis_type_bits(alvis_type type);
/* The elements of an array's first dimension, or of a vector. */
ALVIS_API uint64_t alvis_type_length(alvis_type type);
/* The class of a pointer to member. */
ALVIS_API alvis_type alvis_type_class(alvis_type type);

typedef struct alvis_member {
    const char *name; /* "" for an unnamed member or a base */
    alvis_type type;
    /* From the start of the object. Within a byte, bits count from the least significant on little-endian targets and
     * from the most significant on big-endian ones. A virtual base has no fixed offset: here it has the distance, in
     * bits, from the vtable pointer's target back to the slot that holds the offset. */
    uint64_t bit_offset;
    uint64_t bit_size;  /* 0 outside bit-fields */
    uint64_t alignment; /* 0 unless the source states one */
    unsigned flags;     /* alvis_member_flag */
} alvis_member;

ALVIS_API uint32_t alvis_member_count(alvis_type record);
ALVIS_API alvis_status alvis_member_at(alvis_type record, uint32_t index, alvis_member *member);
/* `path` is a name, or "net.ports[1].mode". It goes through unnamed members and bases, and never through a pointer.
 * The offset counts from the start of `record`. A member of a virtual base is ALVIS_NO_ADDRESS. */
ALVIS_API alvis_status alvis_find_member(alvis_type record, const char *path, alvis_member *member);
ALVIS_API uint32_t alvis_base_count(alvis_type record);
ALVIS_API alvis_status alvis_base_at(alvis_type record, uint32_t index, alvis_member *base);

typedef struct alvis_argument {
    alvis_type type;
    int64_t value;
    unsigned flags; /* alvis_argument_flag */
} alvis_argument;

/* A class's template arguments, with packs spread out. */
ALVIS_API uint32_t alvis_argument_count(alvis_type record);
ALVIS_API alvis_status alvis_argument_at(alvis_type record, uint32_t index, alvis_argument *argument);

typedef struct alvis_enumerator {
    const char *name;
    int64_t value; /* the low 64 bits: cast them to uint64_t if the enum is unsigned */
    int64_t high;  /* the rest of a 128-bit value; otherwise -1 if the value is negative, and 0 if not */
} alvis_enumerator;

ALVIS_API uint32_t alvis_enumerator_count(alvis_type enumeration);
ALVIS_API alvis_status alvis_enumerator_at(alvis_type enumeration, uint32_t index, alvis_enumerator *enumerator);
ALVIS_API alvis_status alvis_find_enumerator(alvis_type enumeration, const char *name, alvis_enumerator *enumerator);
/* The first enumerator with this value. */
ALVIS_API alvis_status alvis_find_enumerator_by_value(alvis_type enumeration, int64_t value,
                                                      alvis_enumerator *enumerator);

ALVIS_API uint32_t alvis_parameter_count(alvis_type function);
ALVIS_API alvis_status alvis_parameter_at(alvis_type function, uint32_t index, alvis_type *parameter);

/* Functions and variables */

typedef struct alvis_symbol {
    const void *data;
    uint32_t id;
} alvis_symbol;

/* What is in the final program comes before what was removed, and file scope before a function's static. */
ALVIS_API alvis_status alvis_find_function(const alvis_db *db, const char *name, alvis_symbol *function)
    ALVIS_FINDER_(alvis_find_function);
ALVIS_API alvis_status alvis_find_variable(const alvis_db *db, const char *name, alvis_symbol *variable)
    ALVIS_FINDER_(alvis_find_variable);
/* Every function and variable of that name, as alvis_find_types lists types. */
ALVIS_API alvis_status alvis_find_symbols(const alvis_db *db, const char *name, alvis_symbol *symbols, size_t capacity,
                                          size_t *count) ALVIS_FINDER_(alvis_find_symbols);
/* The function or variable that covers an address in the module, or a pointer in this process. `offset` may be NULL. */
ALVIS_API alvis_status alvis_find_address(const alvis_db *db, uint64_t address, alvis_symbol *symbol, uint64_t *offset);
ALVIS_API alvis_status alvis_find_pointer(const alvis_db *db, const volatile void *pointer, alvis_symbol *symbol,
                                          uint64_t *offset);
ALVIS_API uint32_t alvis_symbol_count(const alvis_db *db);
ALVIS_API alvis_status alvis_symbol_at(const alvis_db *db, uint32_t id, alvis_symbol *symbol);

ALVIS_API unsigned alvis_symbol_flags(alvis_symbol symbol); /* alvis_symbol_flag */
ALVIS_API int alvis_symbol_is_local(alvis_symbol symbol);   /* a function's static */
ALVIS_API alvis_type alvis_symbol_type(alvis_symbol symbol);
ALVIS_API const char *alvis_parameter_name(alvis_symbol function, uint32_t index); /* "" if it has none */
/* The address in the module; for a thread-local, the offset in the module's block. */
ALVIS_API alvis_status alvis_symbol_address(alvis_symbol symbol, uint64_t *address);
/* Where it is in this process. A thread-local is found for the calling thread, under the dynamic linker's lock. */
ALVIS_API alvis_status alvis_symbol_pointer(const alvis_db *db, alvis_symbol symbol, void **pointer);

/* Annotations */

typedef struct alvis_annotation {
    const char *text;
    int32_t component; /* the member or parameter that it is on, or -1 for the whole */
    alvis_type type;   /* the type that it names, or void */
} alvis_annotation;

/* Each gives ALVIS_OUT_OF_RANGE after the last one. A typedef has annotations of its own. */
ALVIS_API alvis_status alvis_type_annotation_at(alvis_type type, uint32_t index, alvis_annotation *annotation);
ALVIS_API alvis_status alvis_symbol_annotation_at(alvis_symbol symbol, uint32_t index, alvis_annotation *annotation);

/* Text. Each call ends what it writes with a NUL, and gives ALVIS_TRUNCATED if not all of it fits. `length`, which may
 * be NULL, gets the full length without the NUL. */

/* "ns::Box<int>" */
ALVIS_API alvis_status alvis_type_qualified_name(alvis_type type, char *buffer, size_t capacity, size_t *length);
ALVIS_API alvis_status alvis_symbol_name(alvis_symbol symbol, char *buffer, size_t capacity, size_t *length);
/* "int (*name)[3]", or "int (*)[3]" if `name` is NULL. */
ALVIS_API alvis_status alvis_spell_type(alvis_type type, const char *name, char *buffer, size_t capacity,
                                        size_t *length);
/* "int area(const struct shape *shape)" */
ALVIS_API alvis_status alvis_spell_symbol(alvis_symbol symbol, char *buffer, size_t capacity, size_t *length);

#ifdef __cplusplus
}
#endif

#include <alvis/markers.h>

#include <alvis/annotate.h>
#include <alvis/value.h>

#endif
