/* For programs that test the API from the inside: each failed check is printed, and makes the exit status 1. */
#ifndef CHECK_H
#define CHECK_H
#include <stdio.h>
#include <string.h>

static int check_failures;

static inline void check_that(int holds, const char *what, int line) {
    if (holds) return;
    printf("line %d: %s\n", line, what);
    check_failures++;
}

static inline void check_text(const char *actual, const char *expected, int line) {
    if (strcmp(actual, expected) == 0) return;
    printf("line %d: \"%s\", not \"%s\"\n", line, actual, expected);
    check_failures++;
}

#define CHECK(...) check_that(!!(__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define CHECK_TEXT(actual, expected) check_text(actual, expected, __LINE__)
#define CHECK_RESULT() (puts(check_failures ? "failed" : "passed"), check_failures != 0)

#endif
