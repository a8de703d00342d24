// Runs one layer of the loader over all that a file holds, for shapes.py to time: layers LAYER FILE.
// The layers for values get a zeroed object of the type of each variable.
#include <alvis/alvis.h>
#include <alvis/call.h>
#include <alvis/fingerprint.h>
#include <alvis/zstd.h>
#include <stdlib.h>
#include <string.h>

static alvis_db db;
static char text[1 << 16];
static char last_name[sizeof text];
static unsigned long refusals;

static void note(alvis_status status) {
    refusals += status != ALVIS_OK && status != ALVIS_AMBIGUOUS && status != ALVIS_TRUNCATED;
}

// Each name is looked up once, however many share it.
static int is_new_name(void) { return text[0] != 0 && strcmp(text, last_name) != 0 && strcpy(last_name, text) != NULL; }

static void find_type(alvis_type type) {
    note(alvis_type_qualified_name(type, text, sizeof text, NULL));
    if (is_new_name()) note(alvis_find_type(&db, text, &type));
}

static void find_symbol(alvis_symbol symbol) {
    size_t count;
    uint64_t address;
    note(alvis_symbol_name(symbol, text, sizeof text, NULL));
    if (is_new_name()) note(alvis_find_symbols(&db, text, NULL, 0, &count));
    if (alvis_symbol_address(symbol, &address) == ALVIS_OK) alvis_find_address(&db, address, &symbol, NULL);
}

// Lists each part, and finds the last by its name.
static void walk(alvis_type type) {
    const alvis_kind kind = alvis_type_kind(type);
    if (kind == ALVIS_KIND_ENUM) {
        alvis_enumerator each = {"", 0, 0};
        for (uint32_t i = 0, count = alvis_enumerator_count(type); i < count; i++)
            note(alvis_enumerator_at(type, i, &each));
        alvis_find_enumerator(type, each.name, &each);
    } else if (kind >= ALVIS_KIND_STRUCT && kind <= ALVIS_KIND_UNION) {
        alvis_member each = {.name = ""};
        for (uint32_t i = 0, count = alvis_member_count(type); i < count; i++) note(alvis_member_at(type, i, &each));
        alvis_find_member(type, each.name, &each);
    }
}

static void spell(alvis_type type) { note(alvis_spell_type(type, "x", text, sizeof text, NULL)); }

// One call reads all that the type reaches, so only the first few are asked for.
static void fingerprint(alvis_symbol symbol) {
    uint64_t result;
    if (symbol.id < 8) note(alvis_type_fingerprint(alvis_symbol_type(symbol), ALVIS_THROUGH_POINTERS, &result));
}

static int discard(void *context, const char *bytes, size_t size) { return (void)context, (void)bytes, (void)size, 0; }

static void print(alvis_value value) {
    note(alvis_print(alvis_to_callback(discard, NULL), value, NULL));
    note(alvis_print_deep(alvis_to_callback(discard, NULL), value, NULL));
}

static void deep(alvis_value value) {
    uint64_t hash;
    int equal;
    void *memory = NULL;
    note(alvis_hash(value, &hash, NULL, NULL));
    note(alvis_copy(value, &memory, NULL, NULL));
    if (memory == NULL) return;
    note(alvis_equal(value, alvis_value_of(value.type, memory), &equal, NULL, NULL));
    note(alvis_free(alvis_value_of(value.type, memory), NULL, NULL));
}

static void json(alvis_value value) {
    static char document[1 << 28];
    size_t size;
    const alvis_status status = alvis_to_json(alvis_to_buffer(document, sizeof document, &size), value, NULL, NULL);
    note(status == ALVIS_OK ? alvis_from_json(value, document, size, NULL, NULL) : status);
}

static void ignore_arguments(void) {}

// Passes the value to the variable `call`, which points to a function that takes one.
static void pass(alvis_value value) {
    alvis_symbol call;
    void (*code)(void) = ignore_arguments;
    note(alvis_find_variable(&db, "call", &call));
    note(alvis_call_pointer(alvis_value_of(alvis_symbol_type(call), &code), &value, 1, NULL, NULL));
}

static void with_value(alvis_symbol symbol, void (*use)(alvis_value)) {
    const alvis_type type = alvis_symbol_type(symbol);
    if ((alvis_symbol_flags(symbol) & ALVIS_SYMBOL_FUNCTION) != 0 || alvis_type_size(type) == 0) return;
    void *object = calloc(1, alvis_type_size(type));
    use(alvis_value_of(type, object));
    free(object);
}

static void call(alvis_symbol symbol) {
    note(alvis_symbol_name(symbol, text, sizeof text, NULL));
    if (strcmp(text, "root") == 0) with_value(symbol, pass);
}

static const struct layer {
    const char *name;
    void (*on_type)(alvis_type);
    void (*on_symbol)(alvis_symbol);
    void (*on_value)(alvis_value);
} layers[] = {{"open", NULL, NULL, NULL},
              {"find", find_type, find_symbol, NULL},
              {"walk", walk, NULL, NULL},
              {"spell", spell, NULL, NULL},
              {"fingerprint", NULL, fingerprint, NULL},
              {"print", NULL, NULL, print},
              {"deep", NULL, NULL, deep},
              {"json", NULL, NULL, json},
              {"call", NULL, call, NULL}};

// The status is 1 if the loader refused anything.
int main(int count, char **words) {
    const struct layer *layer = NULL;
    for (size_t i = 0; count == 3 && i < sizeof layers / sizeof *layers; i++)
        if (strcmp(layers[i].name, words[1]) == 0) layer = &layers[i];
    if (layer == NULL || alvis_open_file(&db, words[2]) != ALVIS_OK) return 2;
    alvis_type type;
    for (uint32_t id = 0; layer->on_type != NULL && alvis_type_at(&db, id, &type) == ALVIS_OK; id++)
        layer->on_type(type);
    if (layer->on_symbol == NULL && layer->on_value == NULL) return refusals != 0;
    alvis_symbol symbol;
    for (uint32_t id = 0; alvis_symbol_at(&db, id, &symbol) == ALVIS_OK; id++)
        layer->on_symbol != NULL ? layer->on_symbol(symbol) : with_value(symbol, layer->on_value);
    return refusals != 0;
}
