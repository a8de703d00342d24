/* Prints the compiler's own view of a type, one fact a line. C11 and C++17.
 * The type is always the last argument, so it may contain commas. */
#ifndef FACTS_H
#define FACTS_H
#include <stdio.h> /* only: more headers would add their own types to every case */

/* Put before a global so that LTO cannot drop it. */
#define KEEP __attribute__((used))

#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#define FACT_FILL(field, ones) ((field) = static_cast<decltype(field)>(ones))
#define FACT_VALUE(name, ...) static_cast<__underlying_type(__VA_ARGS__)>(__VA_ARGS__::name)
#define FACT_ALIGNOF alignof
#else
#define FACT_ALIGNOF _Alignof
#define FACT_FILL(field, ones) ((field) = (ones))
#define FACT_VALUE(name, ...) (name)
#endif

/* Bits count from the start of the object: from the least significant bit of
 * each byte on little-endian targets, from the most significant on big-endian. */
static inline void fact_scan(const char *type, const char *name, const void *object, size_t size) {
    const unsigned char *bytes = (const unsigned char *)object;
    unsigned long long first = 0, count = 0;
    for (size_t i = 0; i < size; i++)
        for (unsigned b = 0; bytes[i] && b < 8; b++) {
            unsigned shift = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 7 - b : b;
            if ((bytes[i] >> shift & 1) && count++ == 0) first = i * 8ULL + b;
        }
    printf("member\t%s\t%s\t%llu\t%llu\n", type, name, first, count);
}

static inline void fact_enumerator(const char *type, const char *name, int positive, unsigned long long bits) {
    printf("enumerator\t%s\t%s\t%s%llu\n", type, name, positive || !bits ? "" : "-", positive ? bits : 0 - bits);
}

#define SIZE(...) printf("size\t%s\t%llu\n", #__VA_ARGS__, (unsigned long long)sizeof(__VA_ARGS__))

#define ALIGNMENT(...) printf("alignment\t%s\t%llu\n", #__VA_ARGS__, (unsigned long long)FACT_ALIGNOF(__VA_ARGS__))

#define BASE(name, base, ...)                                                                                          \
    printf("base\t%s\t%s\t%llu\n", #__VA_ARGS__, name,                                                                 \
           8 * ((unsigned long long)static_cast<base *>((__VA_ARGS__ *)4096) - 4096))

#define MEMBER(name, ...)                                                                                              \
    printf("member\t%s\t%s\t%llu\t0\n", #__VA_ARGS__, #name, 8ULL * __builtin_offsetof(__VA_ARGS__, name))

#define BITFIELD(name, ...)                                                                                            \
    do {                                                                                                               \
        volatile long long fact_ones = -1;                                                                             \
        __VA_ARGS__ *fact_object = (__VA_ARGS__ *)__builtin_calloc(1, sizeof(__VA_ARGS__));                            \
        if (!fact_object) __builtin_abort();                                                                           \
        FACT_FILL(fact_object->name, fact_ones);                                                                       \
        fact_scan(#__VA_ARGS__, #name, fact_object, sizeof(__VA_ARGS__));                                              \
        __builtin_free(fact_object);                                                                                   \
    } while (0)

#define ENUMERATOR(name, ...)                                                                                          \
    fact_enumerator(#__VA_ARGS__, #name, FACT_VALUE(name, __VA_ARGS__) > 0,                                            \
                    (unsigned long long)FACT_VALUE(name, __VA_ARGS__))

#ifdef __SIZEOF_INT128__
__extension__ static inline void fact_enumerator128(const char *type, const char *name, int positive,
                                                    unsigned __int128 bits) {
    char text[42], *at = text + sizeof text;
    int minus = !positive && bits;
    if (minus) bits = 0 - bits;
    *--at = 0;
    do *--at = (char)('0' + (int)(bits % 10));
    while (bits /= 10);
    if (minus) *--at = '-';
    printf("enumerator\t%s\t%s\t%s\n", type, name, at);
}
#define ENUMERATOR128(name, ...)                                                                                       \
    fact_enumerator128(#__VA_ARGS__, #name, FACT_VALUE(name, __VA_ARGS__) > 0, FACT_VALUE(name, __VA_ARGS__))
#endif
#endif
