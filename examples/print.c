/* cc -g print.c -lalvis -o print && alvis embed --strip print && ./print */
#include <alvis/alvis.h>

struct test {
    int y;
    char c;
    double pi;
    double e;
    short _uninitialized_field;
};

int main(void) {
    struct test t = {.y = -10, .c = 'a', .pi = 3.141592653589793, .e = 2.718281828459045};
    return ALVIS_PRINT(stdout, t) != ALVIS_OK;
}
