/* A stripped program that lists its own structs, functions and variables. */
#include <alvis/alvis.h>
#include <stdio.h>
#include <stdlib.h>

struct point {
    int x, y;
};

struct route {
    char name[12];
    struct point stops[3];
    unsigned is_round : 1;
    const struct route *next;
};

struct route morning = {"morning", {{0, 0}, {3, 4}, {6, 0}}, 1, NULL};

int distance(const struct point *from, const struct point *to) { return abs(to->x - from->x) + abs(to->y - from->y); }

static void describe_struct(alvis_type type) {
    char text[256];
    printf("struct %s, %d bytes\n", alvis_type_name(type), (int)alvis_type_size(type));
    alvis_member member;
    for (uint32_t i = 0; alvis_member_at(type, i, &member) == ALVIS_OK; i++) {
        alvis_spell_type(member.type, member.name, text, sizeof text, NULL);
        printf("    %-32s at bit %d\n", text, (int)member.bit_offset);
    }
}

int main(void) {
    alvis_db db;
    const alvis_status status = alvis_open_self(&db);
    if (status != ALVIS_OK) {
        fprintf(stderr, "%s\n", alvis_status_text(status));
        return 1;
    }
    describe_struct(ALVIS_TYPE_OF(morning));
    describe_struct(ALVIS_TYPE_OF(morning.stops[0]));

    alvis_symbol symbol;
    for (uint32_t i = 0; alvis_symbol_at(&db, i, &symbol) == ALVIS_OK; i++) {
        char text[256];
        void *pointer = NULL;
        alvis_spell_symbol(symbol, text, sizeof text, NULL);
        if (alvis_symbol_pointer(&db, symbol, &pointer) == ALVIS_OK) printf("%p  %s\n", pointer, text);
    }
    return 0;
}
