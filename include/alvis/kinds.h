/* The vocabulary that the API and the format share. Every value here is written to files, so none may change. */
#ifndef ALVIS_KINDS_H
#define ALVIS_KINDS_H

typedef enum alvis_kind {
    ALVIS_KIND_VOID = 0,
    ALVIS_KIND_BASE = 1, /* an integer, a float, a bool, a character or nullptr_t: see alvis_encoding */
    ALVIS_KIND_POINTER = 2,
    ALVIS_KIND_REFERENCE = 3,
    ALVIS_KIND_RVALUE_REFERENCE = 4,
    ALVIS_KIND_MEMBER_POINTER = 5,
    ALVIS_KIND_ARRAY = 6, /* one dimension: int[2][3] is an array of two arrays */
    ALVIS_KIND_VECTOR = 7,
    ALVIS_KIND_FUNCTION = 8,
    ALVIS_KIND_STRUCT = 9,
    ALVIS_KIND_CLASS = 10,
    ALVIS_KIND_UNION = 11,
    ALVIS_KIND_ENUM = 12,
    ALVIS_KIND_FORWARD = 13, /* declared, with no single definition */
    ALVIS_KIND_OPAQUE = 14,  /* bytes of a known size */
    ALVIS_KIND_TYPEDEF = 15,
    ALVIS_KIND_CONST = 16,
    ALVIS_KIND_VOLATILE = 17,
    ALVIS_KIND_RESTRICT = 18,
    ALVIS_KIND_ATOMIC = 19,
    ALVIS_KIND_TAG = 20 /* btf_type_tag: its name is the tag */
} alvis_kind;

/* How the bits of a base type or an enum are read. */
typedef enum alvis_encoding {
    ALVIS_ENCODING_NONE = 0,
    ALVIS_ENCODING_SIGNED = 1,
    ALVIS_ENCODING_UNSIGNED = 2,
    ALVIS_ENCODING_BOOL = 3,
    ALVIS_ENCODING_SIGNED_CHAR = 4,
    ALVIS_ENCODING_UNSIGNED_CHAR = 5,
    ALVIS_ENCODING_UTF = 6,
    ALVIS_ENCODING_NULLPTR = 7,
    ALVIS_ENCODING_FLOAT = 8, /* IEEE 754 binary, of the type's size */
    ALVIS_ENCODING_FLOAT_X87 = 9,
    ALVIS_ENCODING_FLOAT_BRAIN = 10,
    ALVIS_ENCODING_FLOAT_DOUBLE_DOUBLE = 11,
    ALVIS_ENCODING_FLOAT_DECIMAL = 12,
    ALVIS_ENCODING_FLOAT_UNKNOWN = 13 /* a long double from BTF, which names no machine */
} alvis_encoding;

enum alvis_type_flag {
    ALVIS_TYPE_UNSIZED = 1 << 0,      /* void, a function, a declaration, or something made of one */
    ALVIS_TYPE_UNBOUNDED = 1 << 1,    /* a flexible or variable-length array */
    ALVIS_TYPE_VARIADIC = 1 << 2,     /* a function with `...` */
    ALVIS_TYPE_UNPROTOTYPED = 1 << 3, /* a C function declared with `()` */
    ALVIS_TYPE_PACKED = 1 << 4,       /* its layout rules out its members' natural alignment */
    ALVIS_TYPE_ALIGNED = 1 << 5,      /* the source states its alignment */
    ALVIS_TYPE_COMPLEX = 1 << 6,      /* two values of the encoding, each of half the size */
    ALVIS_TYPE_DECLARED_UNION = 1 << 7,
    ALVIS_TYPE_DECLARED_ENUM = 1 << 8, /* on a forward declaration, or on an enum whose enumerators are unknown */
    ALVIS_TYPE_SCOPED = 1 << 9,        /* enum class */
    ALVIS_TYPE_OWN_COPY = 1 << 10,     /* a class that declares a destructor, or how it is copied or moved */
    /* A derived class that is known to have no two members of one name, its own or inherited. */
    ALVIS_TYPE_DISTINCT_NAMES = 1 << 11
};

enum alvis_member_flag {
    ALVIS_MEMBER_PROTECTED = 1 << 0,
    ALVIS_MEMBER_PRIVATE = 1 << 1,
    ALVIS_MEMBER_ARTIFICIAL = 1 << 2, /* added by the compiler, as a vtable pointer is */
    ALVIS_MEMBER_VIRTUAL = 1 << 3     /* a virtual base */
};

enum alvis_argument_flag {
    ALVIS_ARGUMENT_VALUE = 1 << 0, /* not a type, but a value of the type */
    ALVIS_ARGUMENT_OTHER = 1 << 1, /* a template, an address or a class value: only the name of the class shows it */
    ALVIS_ARGUMENT_DEFAULT = 1 << 2
};

enum alvis_symbol_flag {
    ALVIS_SYMBOL_FUNCTION = 1 << 0,
    ALVIS_SYMBOL_STATIC = 1 << 1,  /* internal linkage */
    ALVIS_SYMBOL_EXTERN = 1 << 2,  /* defined outside this module */
    ALVIS_SYMBOL_REMOVED = 1 << 3, /* in the source, and not in the final program */
    ALVIS_SYMBOL_THREAD_LOCAL = 1 << 4,
    ALVIS_SYMBOL_NO_CALL = 1 << 5, /* its code does not follow the standard calling convention */
    ALVIS_SYMBOL_PROTECTED = 1 << 6,
    ALVIS_SYMBOL_PRIVATE = 1 << 7,
    ALVIS_SYMBOL_OVERLOADABLE = 1 << 8 /* a function with C++ linkage */
};

#endif
