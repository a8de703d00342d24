/* What is redacted is in no output. Built with clang, it also tries the tags of functions and variables. */
#include "value_check.h"

struct key {
    uint8_t bytes[4];
    char *phrase;
};
ALVIS_STRING(struct key, phrase);
struct account {
    int id;
    struct key key;
    char *token;
};
ALVIS_REDACT(struct account, key);
ALVIS_REDACT(struct account, token);
ALVIS_STRING(struct account, token);

#ifdef __clang__
#define SECRET __attribute__((btf_decl_tag("alvis:redact")))
#else
#define SECRET
#endif
SECRET int master_pin = 4321;
SECRET __attribute__((used)) int sign_in(struct account account, int pin SECRET) { return account.id + pin; }

int main(void) {
    struct account one = {1, {{1, 2, 3, 4}, "open sesame"}, "hunter2"}, other = {1, {{1, 0, 3, 0}, "open"}, NULL};
    PRINTS(one, "{.id = 1}");
    CHECK_TEXT(print_deep(V(one)), "{.id = 1}");
    CHECK_TEXT(json_of(V(one)), "{\"id\":1}");
    CHECK_TEXT(diff_of(V(one), V(other)),
               "key: {/* redacted */} != {/* redacted */}\ntoken: {/* redacted */} != {/* redacted */}\n");

    const char *paths[] = {"key", "key.bytes", "key.bytes[1]", "key.phrase", "key.phrase[0]", "token"};
    for (size_t index = 0; index < sizeof paths / sizeof *paths; index++) {
        const alvis_value part = alvis_value_at(V(one), paths[index]);
        CHECK_TEXT(print_deep(part), "{/* redacted */}");
        /* An element is not a member, so it has no holder. */
        const int is_element = strchr(paths[index], '[') != NULL;
        CHECK_TEXT(print_deep(alvis_value_holder(part)), is_element ? "not found" : "{/* redacted */}");
        CHECK_TEXT(json_of(part), "null");
        CHECK(alvis_get_text(V(one), paths[index], text_, sizeof text_, NULL) == ALVIS_UNSAFE && *text_ == 0);
    }
    CHECK_TEXT(read_json(V(one), "{\"key\": {\"bytes\": [7777]}}"),
               "line 1, column 20: key: the value is out of range for 'uint8_t', which holds 0 to 255");

    alvis_db db;
    alvis_symbol symbol;
    int pin = 1234;
    alvis_value arguments[] = {V(one), V(pin)};
    alvis_open_self(&db);
    alvis_find_function(&db, "sign_in", &symbol);
    CHECK(alvis_print_call(TEXT, symbol, arguments, 2, &arguments[1], NULL) == ALVIS_OK);
    CHECK_HAS(text_, "sign_in(account = {.id = 1}, pin = ");
#ifdef __clang__
    CHECK_HAS(text_, "pin = {/* redacted */}) = {/* redacted */}");
    alvis_find_variable(&db, "master_pin", &symbol);
    CHECK_TEXT(print_deep(alvis_symbol_value(&db, symbol)), "{/* redacted */}");
#endif
    return CHECK_RESULT();
}
