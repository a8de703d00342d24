#include <stdarg.h>
#include <stdbool.h>

#include <alvis/call.h>

#include "value_check.h"

#define KEPT __attribute__((used, noinline))
struct mixed {
    char tag;
    float parts[3];
    long long big;
};
struct pair {
    float x;
    int y;
};
struct bits {
    int a : 3;
};
union either {
    int i;
    float f;
};

KEPT struct mixed mix(struct mixed m, struct pair p, long double scale, bool flip) {
    m.parts[2] = (float)(p.x * scale), m.big = flip ? -p.y : p.y;
    return m;
}
KEPT signed char negate(signed char x) { return (signed char)-x; }
KEPT int format(char *out, const char *pattern, ...) {
    va_list rest;
    va_start(rest, pattern);
    const int size = vsnprintf(out, 64, pattern, rest);
    va_end(rest);
    return size;
}
KEPT int take_bits(struct bits b) { return b.a; }
KEPT int take_union(union either e) { return e.i; }
struct empty {};
KEPT int take_empty(struct empty e) { return (void)e, 0; }
KEPT double _Complex twice(double _Complex z) { return z + z; }
KEPT int apply(signed char (*function)(signed char), signed char x) { return function(x); }
/* At -O2, gcc keeps only a clone of this and clang drops a parameter. */
static __attribute__((noinline)) int specialised(int unused, volatile int *p) { return (void)unused, *p + 1; }

static alvis_db db;
static const char *call(const char *name, const alvis_value *arguments, size_t count, const alvis_value *result) {
    alvis_symbol function;
    alvis_find_function(&db, name, &function);
    alvis_call(&db, function, arguments, count, result, &error);
    return error.message;
}
#define CALL(name, result, ...)                                                                                        \
    call(name, (alvis_value[]){__VA_ARGS__}, sizeof((alvis_value[]){__VA_ARGS__}) / sizeof(alvis_value),               \
         (alvis_value[]){V(result)})

int main(void) {
    alvis_open_self(&db);
    struct mixed m = {'m', {1, 2, 3}, 0}, made;
    struct pair p = {1.5f, 7};
    int one = 1, large = 200, size;
    CHECK_TEXT(CALL("mix", made, V(m), V(p), V(large), V(one)), "success");
    const struct mixed direct = mix(m, p, large, one);
    CHECK_TEXT(diff_of(V(made), V(direct)), "");
    CHECK_HAS(CALL("mix", made, V(p), V(p), V(large), V(one)), "argument 1 (m): its type does not convert");
    CHECK_TEXT(CALL("mix", made, V(m)), "too few arguments");

    signed char small[2] = {0, 9}, (*pointer)(signed char) = negate;
    CHECK(alvis_call_address((void (*)(void))negate, (alvis_value[]){V(one)}, 1, (alvis_value[]){V(small[0])}, NULL) ==
          ALVIS_OK);
    CHECK(small[0] == -1 && small[1] == 9);
    CHECK(alvis_call_pointer(V(pointer), (alvis_value[]){V(small[1])}, 1, (alvis_value[]){V(small[0])}, NULL) ==
              ALVIS_OK &&
          small[0] == -9);
    CHECK(alvis_call_address((void (*)(void))((uintptr_t)negate + 1), NULL, 0, NULL, NULL) == ALVIS_UNSAFE);
    CHECK_TEXT(CALL("negate", small[0], V(large)), "argument 1 (x): out of range");
    CHECK_HAS(CALL("negate", size, V(one)), "result: ");

    char out[64];
    const char pattern[] = "%c %.1f %lld %s";
    CHECK_TEXT(CALL("format", size, V(out), V(pattern), V(m.tag), V(p.x), V(made.big), V("end")), "success");
    CHECK_TEXT(out, "m 1.5 -7 end");
    CHECK_HAS(CALL("format", size, V(pattern), V(pattern)), "argument 1 (out)");
    CHECK_TEXT(CALL("take_bits", size, V((struct bits){-3})), "success");
    CHECK(size == -3);
    CHECK_TEXT(CALL("take_union", size, V((union either){5})), "success");
    CHECK(size == 5);
    CHECK_HAS(CALL("take_empty", size, V((struct empty){})), "argument 1 (e): it is empty");
    double _Complex z = __builtin_complex(1.0, 2.0), doubled;
    CHECK_TEXT(CALL("twice", doubled, V(z)), "success");
    CHECK(doubled == z + z);
    CHECK_TEXT(CALL("apply", size, V(negate), V(one)), "success");
    CHECK(size == -1);
    volatile int four = 4, *to_four = &four;
    CHECK(specialised(1, to_four) == 5);
    CALL("specialised", size, V(one), V(to_four));
    CHECK(error.status == ALVIS_UNSAFE || error.status == ALVIS_NO_ADDRESS);
    return CHECK_RESULT();
}
