/* For programs that test values. */
#ifndef VALUE_CHECK_H
#define VALUE_CHECK_H
#include <alvis/alvis.h>

#include "check.h"

static char text_[1 << 16];
static alvis_error error;
#define TEXT alvis_to_buffer(text_, sizeof text_, NULL)

static inline const char *print_with(alvis_value value, const alvis_print_options *options) {
    const alvis_status status = alvis_print(TEXT, value, options);
    return status == ALVIS_OK ? text_ : alvis_status_text(status);
}
static inline const char *print_deep(alvis_value value) {
    const alvis_status status = alvis_print_deep(TEXT, value, NULL);
    return status == ALVIS_OK ? text_ : alvis_status_text(status);
}
static inline const char *json_of(alvis_value value) {
    return alvis_to_json(TEXT, value, NULL, &error) == ALVIS_OK ? text_ : error.message;
}
static inline const char *read_json(alvis_value value, const char *json) {
    alvis_from_json(value, json, strlen(json), NULL, &error);
    return error.message;
}
static inline const char *diff_of(alvis_value left, alvis_value right) {
    return alvis_print_diff(TEXT, left, right, NULL, &error) == ALVIS_OK ? text_ : error.message;
}

#define V ALVIS_VALUE
#define PRINTS(object, expected) CHECK_TEXT(print_with(V(object), NULL), expected)
#define CHECK_HAS(actual, part)                                                                                        \
    do {                                                                                                               \
        const char *seen_ = (actual);                                                                                  \
        CHECK_TEXT(strstr(seen_, part) ? part : seen_, part);                                                          \
    } while (0)

#endif
