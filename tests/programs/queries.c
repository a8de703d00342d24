/* Holds the core API to the compiler's own view of this program. It runs embedded and stripped, on every platform. */
#include <alvis/alvis.h>

#include "check.h"

#define USED __attribute__((used))

enum mode { IDLE = -1, BUSY = 200 };
struct port {
    short number;
    enum mode mode;
};
typedef struct config {
    char tag;
    union {
        struct {
            unsigned low : 3, high : 9;
        };
        double ratio;
    };
    struct {
        struct port ports[3];
    } net;
    const volatile int grid[2][5];
    int (*callback)(const char *, ...);
    struct config *next;
    long rest[];
} config_t;
struct only_kept {
    char bytes[7];
};
ALVIS_KEEP(struct only_kept);

USED config_t settings;
USED static int counter = 5;
USED _Thread_local long per_thread = 7;

USED __attribute__((noinline)) int area(const struct port *shape, int scale) { return shape->number * scale; }

static const char *spelled(alvis_type type, const char *name) {
    static char text[128];
    CHECK(alvis_spell_type(type, name, text, sizeof text, NULL) == ALVIS_OK);
    return text;
}

static alvis_member member_of(alvis_type type, const char *path) {
    alvis_member member;
    CHECK(alvis_find_member(type, path, &member) == ALVIS_OK);
    return member;
}

static void members(alvis_type config) {
    alvis_member member;
    CHECK(alvis_member_count(config) == 7);
    CHECK(alvis_member_at(config, 6, &member) == ALVIS_OK && member.bit_offset == 8 * offsetof(config_t, rest));
    CHECK(alvis_type_flags(member.type) & ALVIS_TYPE_UNBOUNDED);
    CHECK(alvis_member_at(config, 7, &member) == ALVIS_OUT_OF_RANGE);
    CHECK(member_of(config, "ratio").bit_offset == 8 * offsetof(config_t, ratio));
    CHECK(member_of(config, "high").bit_offset == 8 * offsetof(config_t, ratio) + 3);
    CHECK(member_of(config, "high").bit_size == 9);
    CHECK(member_of(config, "net.ports[2].mode").bit_offset == 8 * offsetof(config_t, net.ports[2].mode));
    CHECK(member_of(config, "grid[1][4]").bit_offset == 8 * offsetof(config_t, grid[1][4]));
    CHECK(alvis_type_qualifiers(member_of(config, "grid[1][4]").type) == (ALVIS_CONST | ALVIS_VOLATILE));
    CHECK(alvis_find_member(config, "net.ports[3]", &member) == ALVIS_OUT_OF_RANGE);
    CHECK(alvis_find_member(config, "next.tag", &member) == ALVIS_WRONG_KIND);
    CHECK(alvis_find_member(config, "absent", &member) == ALVIS_NOT_FOUND);

    const alvis_type grid = member_of(config, "grid").type;
    CHECK(alvis_type_length(grid) == 2 && alvis_type_length(alvis_type_target(alvis_type_resolve(grid))) == 5);
    CHECK_TEXT(spelled(grid, "g"), "const volatile int g[2][5]");
    CHECK_TEXT(spelled(member_of(config, "callback").type, NULL), "int (*)(const char *, ...)");
    CHECK_TEXT(spelled(member_of(config, "next").type, "p"), "struct config *p");
}

static void types(const alvis_db *db) {
    alvis_type type;
    CHECK(alvis_find_type(db, "config_t", &type) == ALVIS_OK && alvis_type_kind(type) == ALVIS_KIND_TYPEDEF);
    CHECK(alvis_type_size(type) == sizeof(config_t) && alvis_type_alignment(type) == _Alignof(config_t));
    members(type);
    CHECK(alvis_find_type(db, "struct only_kept", &type) == ALVIS_OK && alvis_type_size(type) == 7);
    CHECK(alvis_find_type(db, "union config", &type) == ALVIS_NOT_FOUND && alvis_type_status(type) == ALVIS_NOT_FOUND);
    CHECK(alvis_find_type(db, "signed long int", &type) == ALVIS_OK && alvis_type_size(type) == sizeof(long));
    CHECK(alvis_type_encoding(type) == ALVIS_ENCODING_SIGNED);

    alvis_enumerator found;
    CHECK(alvis_find_type(db, "enum mode", &type) == ALVIS_OK && alvis_enumerator_count(type) == 2);
    CHECK(alvis_find_enumerator(type, "BUSY", &found) == ALVIS_OK && found.value == BUSY);
    CHECK(alvis_find_enumerator_by_value(type, -1, &found) == ALVIS_OK && strcmp(found.name, "IDLE") == 0);
    CHECK(alvis_find_enumerator_by_value(type, 3, &found) == ALVIS_NOT_FOUND);

    char small[5];
    size_t length;
    CHECK(alvis_spell_type(type, NULL, small, sizeof small, &length) == ALVIS_TRUNCATED && length == 9);
    CHECK_TEXT(small, "enum");
    for (uint32_t id = 0; id < alvis_type_count(db); id++)
        CHECK(alvis_type_at(db, id, &type) == ALVIS_OK && strstr(alvis_type_name(type), "alvis_marker") == NULL);
}

static void symbols(const alvis_db *db) {
    alvis_symbol symbol;
    void *pointer;
    uint64_t offset;
    char text[128];
    CHECK(alvis_find_variable(db, "counter", &symbol) == ALVIS_OK && alvis_symbol_flags(symbol) == ALVIS_SYMBOL_STATIC);
    CHECK(alvis_symbol_pointer(db, symbol, &pointer) == ALVIS_OK && pointer == &counter);
    CHECK(alvis_find_function(db, "counter", &symbol) == ALVIS_NOT_FOUND);
    CHECK(alvis_find_pointer(db, &settings.next, &symbol, &offset) == ALVIS_OK && offset == offsetof(config_t, next));
    CHECK(alvis_symbol_name(symbol, text, sizeof text, NULL) == ALVIS_OK);
    CHECK_TEXT(text, "settings");
    CHECK(alvis_find_pointer(db, text, &symbol, NULL) == ALVIS_NOT_FOUND);

    CHECK(alvis_find_function(db, "area", &symbol) == ALVIS_OK);
    CHECK(alvis_spell_symbol(symbol, text, sizeof text, NULL) == ALVIS_OK);
    CHECK_TEXT(text, "int area(const struct port *shape, int scale)");
    CHECK_TEXT(alvis_parameter_name(symbol, 1), "scale");
    CHECK(alvis_symbol_pointer(db, symbol, &pointer) == ALVIS_OK && (uintptr_t)pointer == (uintptr_t)area);

#if defined(__ELF__) && !(defined(__aarch64__) && defined(__clang__)) /* which gives thread-locals no location */
    CHECK(alvis_find_variable(db, "per_thread", &symbol) == ALVIS_OK);
    CHECK(alvis_symbol_pointer(db, symbol, &pointer) == ALVIS_OK && pointer == &per_thread);
#endif
}

static inline alvis_type type_in_inlined_function(void) { return ALVIS_TYPE_OF(struct port); }

static void markers(int count) {
    struct {
        char a;
        short b;
    } unnamed = {0, 0};
    int calls = 0;
    int varying[count];
    for (int pass = 0; pass < 2; pass++) { /* the second is answered from the marker */
        CHECK(alvis_type_size(ALVIS_TYPE_OF(unnamed)) == sizeof unnamed);
        CHECK_TEXT(spelled(ALVIS_TYPE_OF(calls++), NULL), "int");
        CHECK_TEXT(spelled(ALVIS_TYPE_OF(&settings), NULL), "config_t *");
        CHECK_TEXT(spelled(ALVIS_TYPE_OF(settings.net.ports), NULL), "struct port[3]");
        CHECK_TEXT(spelled(ALVIS_TYPE_OF(area), NULL), "int (const struct port *, int)");
        CHECK_TEXT(spelled(ALVIS_TYPE_OF(varying), NULL), "int[]");
        CHECK_TEXT(spelled(type_in_inlined_function(), NULL), "struct port");
    }
    CHECK(calls == 0);
}

int main(int count, char **arguments) {
    alvis_db db;
    const alvis_status status = alvis_open_self(&db);
    if (status != ALVIS_OK) {
        alvis_type type;
        alvis_member member;
        CHECK(alvis_find_type(&db, "int", &type) == status);
        CHECK(alvis_find_member(ALVIS_TYPE_OF(settings), "tag", &member) == status);
        return puts(alvis_status_text(status)), 2 + check_failures;
    }
    types(&db);
    symbols(&db);
    markers(count);
    CHECK(alvis_verify(&db) == ALVIS_OK);

    alvis_db other;
    CHECK(alvis_open_address(&other, &counter) == ALVIS_OK && other.data == db.data);
    CHECK(alvis_open_file(&other, arguments[0]) == ALVIS_OK && other.size == db.size);
    types(&other);
    alvis_close(&other);
    CHECK(alvis_type_count(&other) == 0 && alvis_verify(&other) == ALVIS_CLOSED);
    CHECK(alvis_open_file(&other, "no such file") == ALVIS_UNREADABLE);
    return CHECK_RESULT();
}
