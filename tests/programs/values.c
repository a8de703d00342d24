/* Print, get and set, held to what the compiler does with the same objects. */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "value_check.h"

enum mode { READ = 1, WRITE = 2, RUN = 4 };
enum step { FIRST, SECOND, THIRD, FOURTH, FIFTH };
struct port {
    uint16_t number;
    enum mode mode : 4;
    int level : 5;
    bool on : 1;
};
struct server {
    const int id;
    char name[8];
    struct {
        struct port ports[2];
    } net;
    union {
        int32_t whole;
        float real;
    };
    double ratio;
    struct server *peer;
};
struct __attribute__((packed)) wire {
    uint8_t tag;
    unsigned low : 3;
    long long wide : 61;
    uint8_t count;
    uint16_t items[];
};
ALVIS_COUNT(struct wire, items, count);

int table[4];
int answer(void) { return 42; }

static uint64_t seed = 1;
static uint64_t next_random(void) { return seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17; }

static void printing(void) {
    struct server s = {7, "a\"\n\0011", {{{80, READ | WRITE, -16, true}}}, {.real = 1}, 1e-9, NULL};
    PRINTS(s,
           "{.id = 7, .name = \"a\\\"\\n\\0011\", .net = {.ports = {{.number = 80, .mode = READ | WRITE, .level = -16, "
           ".on = true}, {.number = 0, .mode = 0, .level = 0, .on = false}}}, .whole = 1065353216, .real = 1.0, "
           ".ratio = 1e-9, .peer = NULL}");
    CHECK_TEXT(print_with(V(s.net), &(alvis_print_options){.indent = 2, .max_depth = 2, .max_elements = 1}),
               "{\n  .ports = {\n    {...},\n    ...\n  }\n}");
    CHECK_TEXT(print_with(V(s), &(alvis_print_options){.max_length = 9}), "{.id = 7,...");
    CHECK_TEXT(print_with(V((double){2.0 / 3}), &(alvis_print_options){.float_digits = 3}), "0.667");
    char small[4];
    size_t length;
    CHECK(alvis_print(alvis_to_buffer(small, sizeof small, &length), V(s.ratio), NULL) == ALVIS_TRUNCATED &&
          length == 4);
    CHECK_TEXT(small, "1e-");

    struct {
        int (*call)(void);
        int *start, *inside;
        void *wild;
    } pointers = {answer, table, &table[2], (void *)0x10};
    PRINTS(pointers, "{.call = answer, .start = &table, .inside = (void *)((char *)&table + 8), .wild = (void *)0x10}");
    double reals[] = {-0.0, 100, 0.001, 1e16, DBL_MAX, 5e-324, -INFINITY, NAN};
    PRINTS(reals, "{-0.0, 100.0, 0.001, 1e16, 1.7976931348623157e308, 5e-324, -INFINITY, NAN}");
    struct {
        enum step step;
        enum mode mode;
        uint8_t bytes[2];
        long double tenth;
        double _Complex z;
    } misc = {5, 9, {1, 255}, 0.1L, 1 + 2 * I};
    PRINTS(misc, "{.step = 5, .mode = READ | 0x8, .bytes = {1, 255}, .tenth = 0.1L, .z = CMPLX(1.0, 2.0)}");
#ifdef __SIZEOF_INT128__
    __int128 least = (__int128)((unsigned __int128)1 << 127), parsed = 0;
    PRINTS(least, "-170141183460469231731687303715884105728");
    CHECK(alvis_set_text(V(parsed), "", text_) == ALVIS_OK && parsed == least);
#endif
}

static void floats_read_back(void) {
    char expected[64];
    for (int round = 0; round < 2000; round++) {
        const uint64_t bits = next_random();
        double real, again = 0;
        float single = 0;
        memcpy(&real, &bits, sizeof real);
        if (!isfinite(real)) continue;
        CHECK(strtod(print_with(V(real), NULL), NULL) == real);
        CHECK(alvis_set_text(V(again), "", text_) == ALVIS_OK && again == real);
        const unsigned digits = 1 + bits % 16;
        snprintf(expected, sizeof expected, "%.*e", digits - 1, real);
        CHECK(strtod(print_with(V(real), &(alvis_print_options){.float_digits = digits}), NULL) ==
              strtod(expected, NULL));
        const double near = ldexp((double)(int64_t)bits, (int)(bits % 300) - 230);
        const volatile float narrowed = (float)near;
        CHECK(isinf(narrowed) ? alvis_set_double(V(single), "", near) == ALVIS_OUT_OF_RANGE
                              : alvis_set_double(V(single), "", near) == ALVIS_OK && single == narrowed);
        long double wide = (long double)real / 3, wide_again = 0;
        if (round % 8 == 0)
            CHECK(alvis_set_text(V(wide_again), "", print_with(V(wide), NULL)) == ALVIS_OK && wide_again == wide);
    }
}

static int count_child(void *count, const alvis_value *child) { return *(int *)count += child->name[0] != 0, 0; }

static void access_by_path(void) {
    struct server other = {2}, s = {1, .peer = &other};
    const alvis_value v = V(s);
    int64_t whole;
    uint64_t natural;
    char text[32];
    CHECK(alvis_set_text(v, "net.ports[1].mode", "READ | RUN") == ALVIS_OK && s.net.ports[1].mode == (READ | RUN));
    CHECK(alvis_get_text(v, "net.ports[1].mode", text, sizeof text, NULL) == ALVIS_OK);
    CHECK_TEXT(text, "READ | RUN");
    CHECK(alvis_set_text(v, "net.ports[1].mode", "FLY") == ALVIS_NOT_FOUND);
    CHECK(alvis_set_int(v, "net.ports[1].level", -16) == ALVIS_OK && s.net.ports[1].level == -16);
    CHECK(alvis_set_int(v, "net.ports[1].level", 16) == ALVIS_OUT_OF_RANGE && s.net.ports[1].mode == (READ | RUN));
    CHECK(alvis_get_uint(v, "net.ports[1].level", &natural) == ALVIS_OUT_OF_RANGE);
    CHECK(alvis_set_int(v, "net.ports[2].level", 0) == ALVIS_OUT_OF_RANGE);
    CHECK(alvis_set_text(v, "net.ports[0].number", "0xffff") == ALVIS_OK && s.net.ports[0].number == 65535);
    CHECK(alvis_set_text(v, "whole", "0755") == ALVIS_BAD_TEXT &&
          alvis_set_double(v, "whole", 1.5) == ALVIS_OUT_OF_RANGE);
    CHECK(alvis_set_text(v, "name", "1234567") == ALVIS_OK &&
          alvis_set_text(v, "name", "12345678") == ALVIS_OUT_OF_RANGE);
    CHECK(alvis_get_int(v, "peer->id", &whole) == ALVIS_OK && whole == 2);
    CHECK(alvis_get_int(v, "peer.peer.id", &whole) == ALVIS_NULL_POINTER);
    CHECK(alvis_set_int(v, "id", 3) == ALVIS_READ_ONLY && alvis_set_value(v, "", V(other)) == ALVIS_READ_ONLY);
    CHECK(alvis_set_int(alvis_value_unlock(v), "id", 3) == ALVIS_OK && alvis_get_int(v, "id", &whole) == ALVIS_OK &&
          whole == 3);
    char full[2] = {'M', 'Z'}, same[2];
    CHECK(alvis_set_value(V(same), "", V(full)) == ALVIS_OK && same[1] == 'Z');
    int members = 0;
    CHECK(alvis_each(v, count_child, &members) == ALVIS_OK && members == 7);
}

static void bit_fields_and_views(void) {
    struct wire *wire = calloc(1, sizeof *wire + 4);
    for (int round = 0; round < 1000; round++) {
        const int64_t wide = (int64_t)next_random() >> 3;
        int64_t seen;
        wire->low = round % 8;
        CHECK(alvis_set_int(V(*wire), "wide", wide) == ALVIS_OK && wire->wide == wide && wire->low == round % 8);
        CHECK(alvis_get_int(V(*wire), "wide", &seen) == ALVIS_OK && seen == wide && wire->count == 0);
    }
    wire->wide = -1, wire->count = 2, wire->items[1] = 513;
    const alvis_type type = ALVIS_TYPE_OF(struct wire);
    CHECK_TEXT(print_with(alvis_value_view(type, wire, sizeof *wire + 4), NULL),
               "{.tag = 0, .low = 7, .wide = -1, .count = 2, .items = {0, 513}}");
    CHECK_HAS(print_with(alvis_value_view(type, wire, sizeof *wire + 3), NULL), ".items = {/* out of bounds */}");
    CHECK(alvis_value_status(alvis_value_view(type, wire, sizeof *wire - 1)) == ALVIS_OUT_OF_RANGE);
    free(wire);
}

int main(void) {
    printing();
    floats_read_back();
    access_by_path();
    bit_fields_and_views();
    return CHECK_RESULT();
}
