/* Calls functions by name, and prints each call. Link with -lalvis-call -lalvis -lffi. */
#include <alvis/call.h>

struct size {
    double width, height;
};

__attribute__((used)) struct size scale(struct size size, float factor) {
    return (struct size){size.width * factor, size.height * factor};
}

__attribute__((used)) int repeat(char letter, unsigned char times) { return letter * times; }

static void trace(const alvis_db *db, const char *name, const alvis_value *arguments, size_t count,
                  alvis_value result) {
    alvis_symbol function;
    alvis_error error;
    alvis_find_function(db, name, &function);
    if (alvis_call(db, function, arguments, count, &result, &error) == ALVIS_OK)
        alvis_print_call(alvis_to_file(stdout), function, arguments, count, &result, NULL);
    else
        printf("%s was not called: %s", name, error.message);
    putchar('\n');
}

int main(void) {
    alvis_db db;
    alvis_open_self(&db);
    struct size page = {210, 297}, scaled;
    int two = 2, thousand = 1000, product;
    char letter = 'a';
    trace(&db, "scale", (alvis_value[]){ALVIS_VALUE(page), ALVIS_VALUE(two)}, 2, ALVIS_VALUE(scaled));
    trace(&db, "repeat", (alvis_value[]){ALVIS_VALUE(letter), ALVIS_VALUE(two)}, 2, ALVIS_VALUE(product));
    trace(&db, "repeat", (alvis_value[]){ALVIS_VALUE(letter), ALVIS_VALUE(thousand)}, 2, ALVIS_VALUE(product));
    return 0;
}
