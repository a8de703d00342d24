/* What a release and a JSON reader leave behind must be safe to use. A sanitizer finds what leaks or was not ours. */
#include <stdlib.h>
#include <wchar.h>

#include "value_check.h"

struct series {
    int count;
    int *xs, *ys;
};
ALVIS_COUNT(struct series, xs, count);
ALVIS_COUNT(struct series, ys, count);

struct window {
    int seen, cached;
    int *borrowed, *skipped;
};
ALVIS_COUNT(struct window, borrowed, seen);
ALVIS_BORROWED(struct window, borrowed);
ALVIS_COUNT(struct window, skipped, cached);
ALVIS_SKIP(struct window, skipped);

struct roster {
    int count;
    char *names[3];
};
ALVIS_COUNT(struct roster, names, count);
ALVIS_OWNED(struct roster, names);

struct link {
    struct link *next, *previous;
};
struct job {
    int id;
    struct link link;
};
struct queue {
    struct link head;
};
ALVIS_CONTAINER_OF(struct queue, head, struct job, link);

static alvis_status replace(alvis_value value, const char *json) {
    return alvis_from_json(value, json, strlen(json), &(alvis_json_options){.release_replaced = 1}, &error);
}

static void counts(void) {
    struct series series = {0};
    CHECK(replace(V(series), "{\"xs\": [1, 2], \"ys\": [3, 4]}") == ALVIS_OK && series.count == 2);
    CHECK(replace(V(series), "{\"xs\": null}") == ALVIS_OK && series.count == 2 && series.ys[1] == 4);
    CHECK(replace(V(series), "{\"ys\": null}") == ALVIS_OK && series.count == 0);
    CHECK(replace(V(series), "{\"xs\": [1]}") == ALVIS_OK && series.count == 1);
    CHECK(alvis_free(alvis_value_at(V(series), "xs"), NULL, NULL) == ALVIS_UNSAFE);
    CHECK(alvis_clear(V(*(const struct series *)&series), NULL, NULL) == ALVIS_READ_ONLY);
    CHECK(alvis_clear(V(series), NULL, NULL) == ALVIS_OK && series.xs == NULL && series.count == 0);

    int one = 1;
    struct window window = {1, 1, &one, &one};
    CHECK_TEXT(read_json(V(window), json_of(V(window))), "success");
    CHECK_HAS(read_json(V(window), "{\"seen\": 9}"), "borrowed: the array has 1 element");
    CHECK_HAS(error.message, "its count is 9");
    CHECK_HAS(read_json(V(window), "{\"cached\": 9}"), "skipped: the array has 1 element");
    CHECK_HAS(error.message, "its count is 9");

    struct roster roster = {0, {(char *)8, (char *)8, (char *)8}};
    CHECK_TEXT(read_json(V(roster), "{\"names\": [\"a\", \"b\"]}"), "success");
    CHECK_HAS(read_json(V(roster), "{\"count\": 1}"), "names: its last elements own memory");
    CHECK(replace(V(roster), "{\"names\": [\"c\"]}") == ALVIS_OK && roster.count == 1);
    CHECK(alvis_clear(V(roster), NULL, NULL) == ALVIS_OK);
}

static void lists(void) {
    struct queue queue;
    struct job *job = malloc(sizeof *job);
    *job = (struct job){1, {&queue.head, &queue.head}};
    queue.head = (struct link){&job->link, &job->link};
    CHECK(alvis_clear(V(queue), NULL, NULL) == ALVIS_OK);
    CHECK(queue.head.next == &queue.head && queue.head.previous == &queue.head);

    struct job jobs[3] = {{1, {&jobs[1].link}}, {2, {&jobs[2].link}}, {3, {&jobs[0].link}}};
    queue.head.next = &jobs[0].link;
    CHECK_TEXT(json_of(V(queue)), "{\"head\":[{\"id\":1},{\"id\":2},{\"id\":3}]}");
    jobs[2].link.next = &jobs[2].link;
    CHECK_TEXT(json_of(V(queue)), "{\"head\":[{\"id\":1},{\"id\":2},{\"id\":3}]}");
}

static void no_guesses(void) {
    struct {
        const char *cause;
    } of_the_c_library = {strerror(2)};
    CHECK(alvis_clear(V(of_the_c_library), NULL, NULL) == ALVIS_NEEDS_ANNOTATION && of_the_c_library.cause != NULL);
    struct failure {
        const char *cause;
    } annotated = {strerror(2)};
    ALVIS_STRING(struct failure, cause);
    CHECK(alvis_clear(V(annotated), NULL, NULL) == ALVIS_OK && annotated.cause != NULL);

    struct {
        const wchar_t *title;
    } wide = {L"long"};
    void *copy;
    CHECK(alvis_copy(V(wide), &copy, NULL, &error) == ALVIS_NEEDS_ANNOTATION);
    CHECK_HAS(error.message, "title: the number of elements is unknown");

    union {
        uint32_t whole;
        char bytes[4];
        struct {
            unsigned low : 4, high : 28;
        };
    } one = {0xfedcba98}, other = {0};
    CHECK_TEXT(read_json(V(other), json_of(V(one))), "success");
    CHECK_HAS(read_json(V(other), "{\"whole\": 0, \"low\": 2}"), "whole: another member of its union");
    CHECK(other.whole == one.whole);
}

int main(void) {
    counts();
    lists();
    no_guesses();
    return CHECK_RESULT();
}
