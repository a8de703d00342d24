/* Annotations, deep operations and JSON. A sanitizer finds what leaks or is freed twice. */
#include <math.h>
#include <stddef.h>
#include <stdlib.h>

#include "value_check.h"

struct node {
    int value;
    struct node *next, *other;
};
ALVIS_OWNS_POINTERS(struct node);
struct point {
    int x, y;
};
struct link {
    struct link *next, *previous;
};
struct job {
    int id;
    struct link link;
};
struct queue {
    struct link head;
    struct link *current;
};
ALVIS_CONTAINER_OF(struct queue, head, struct job, link);
ALVIS_CONTAINER_OF(struct queue, current, struct job, link);

enum kind { NONE, NUMBER, TEXT_KIND, POINTS };
struct packet {
    uint8_t size;
    char bytes[];
};
ALVIS_COUNT(struct packet, bytes, size);
typedef struct {
    enum kind kind;
    int count;
    union {
        double number;
        char *text;
        struct point *points;
    } u;
    void *origin;
    struct packet *packet;
    struct point *cursor;
    char secret[8];
    int cache;
} message;
ALVIS_OWNS_POINTERS(message);
ALVIS_WHEN(message, u.number, kind, NUMBER);
ALVIS_WHEN(message, u.text, kind, TEXT_KIND);
ALVIS_WHEN(message, u.points, kind, POINTS);
ALVIS_COUNT(message, u.points, count);
ALVIS_POINTS_TO(message, origin, struct point);
ALVIS_BORROWED(message, cursor);
ALVIS_REDACT(message, secret);
ALVIS_SKIP(message, cache);
ALVIS_RENAME(message, origin, "the origin");

/* Dedup merges these two structs. */
typedef struct {
    int *items;
    int count;
} counted;
typedef struct {
    int *items;
    int count;
} single;
ALVIS_COUNT(counted, items, count);
ALVIS_OWNED(single, items);

struct allocations {
    int left, live;
};
static void *allocate(void *context, size_t size, size_t alignment) {
    struct allocations *counts = context;
    (void)alignment;
    return counts->left-- > 0 ? counts->live++, malloc(size) : NULL;
}
static void release(void *context, void *memory) { ((struct allocations *)context)->live--, free(memory); }

/* Copies with an allocator that fails at each call in turn. */
static void *checked_copy(alvis_value value) {
    void *copy = NULL;
    for (int budget = 0; copy == NULL && budget < 1000; budget++) {
        struct allocations counts = {budget, 0};
        const alvis_status status = alvis_copy(value, &copy, &(alvis_allocator){allocate, release, &counts}, &error);
        CHECK(status == ALVIS_OK || (status == ALVIS_NO_MEMORY && counts.live == 0));
    }
    const alvis_value copied = alvis_value_of(value.type, copy);
    uint64_t one, other;
    CHECK_TEXT(diff_of(value, copied), "");
    CHECK(alvis_hash(value, &one, NULL, NULL) == ALVIS_OK && alvis_hash(copied, &other, NULL, NULL) == ALVIS_OK &&
          one == other);
    return copy;
}

static void random_graphs(void) {
    enum { size = 12 };
    srand(1);
    for (int round = 0; round < 100; round++) {
        struct node *nodes[size], *copies[size];
        int others[size];
        for (int at = 0; at < size; at++) nodes[at] = memset(malloc(sizeof **nodes), round, sizeof **nodes);
        for (int at = 0; at < size; at++) {
            nodes[at]->value = at;
            nodes[at]->next = at + 1 < size ? nodes[at + 1] : NULL;
            nodes[at]->other = nodes[others[at] = rand() % size];
        }
        copies[0] = checked_copy(V(*nodes[0]));
        for (int at = 1; at < size; at++) copies[at] = copies[at - 1]->next;
        for (int at = 0; at < size; at++) CHECK(copies[at] != nodes[at] && copies[at]->other == copies[others[at]]);
        copies[rand() % size]->value = -1;
        int equal;
        CHECK(alvis_equal(V(*nodes[0]), V(*copies[0]), &equal, NULL, NULL) == ALVIS_OK && !equal);
        CHECK(alvis_free(V(*nodes[0]), NULL, NULL) == ALVIS_OK && alvis_free(V(*copies[0]), NULL, NULL) == ALVIS_OK);
    }
}

static void long_list(void) {
    enum { size = 100000 };
    struct node *head = NULL, read = {0};
    for (int at = 0; at < size; at++) head = memcpy(malloc(sizeof *head), &(struct node){at, head, NULL}, sizeof *head);
    void *copy;
    size_t length;
    CHECK(alvis_copy(V(*head), &copy, NULL, NULL) == ALVIS_OK);
    CHECK(alvis_print_deep(alvis_to_buffer(NULL, 0, &length), V(*head), NULL) == ALVIS_TRUNCATED && length > 40 * size);
    char *json = malloc(length);
    CHECK(alvis_to_json(alvis_to_buffer(json, length, &length), V(*head), NULL, NULL) == ALVIS_OK);
    CHECK_TEXT(read_json(V(read), json), "success");
    CHECK_TEXT(diff_of(V(read), V(*(struct node *)copy)), "");
    free(json);
    alvis_clear(V(read), NULL, NULL), alvis_free(V(*head), NULL, NULL), alvis_free(V(*(struct node *)copy), NULL, NULL);
    CHECK(read.next == NULL);
}

static void cycles_and_lists(void) {
    static struct node a, b, c;
    a = (struct node){1, &b, &c}, b = (struct node){2, &a, &c};
    CHECK_TEXT(
        print_deep(V(a)),
        "/* #1 */ {.value = 1, .next = &(struct node){.value = 2, .next = &a /* cycle to #1 */, .other = /* #2 */ "
        "&(struct node){.value = 0, .next = NULL, .other = NULL}}, .other = &c /* same as #2 */}");
    CHECK_HAS(json_of(V(a)), "cycle");

    struct queue queue;
    struct job one = {1, {NULL, &queue.head}}, two = {2, {&queue.head, &one.link}};
    one.link.next = &two.link;
    queue = (struct queue){{&one.link, &two.link}, &two.link};
    CHECK_TEXT(json_of(V(queue)), "{\"head\":[{\"id\":1},{\"id\":2}],\"current\":{\"id\":2}}");
    struct queue *copy = checked_copy(V(queue));
    CHECK(copy->head.next != &one.link && copy->head.next->previous == &copy->head &&
          copy->current == copy->head.previous);
    two.id = 3;
    CHECK_TEXT(diff_of(V(queue), V(*copy)), "head[1].id: 3 != 2\ncurrent.id: 3 != 2\n");
    CHECK(alvis_free(V(*copy), NULL, NULL) == ALVIS_OK);
}

static void refusals(void) {
    int numbers[] = {1, 2};
    void *copy;
    struct {
        int n;
        struct {
            void *data;
        } inner;
    } opaque = {1, {numbers}};
    CHECK(alvis_copy(V(opaque), &copy, NULL, &error) == ALVIS_NEEDS_ANNOTATION);
    CHECK_TEXT(
        error.message,
        "inner.data: the type of the pointer's target is unknown; add ALVIS_POINTS_TO, ALVIS_BYTES or ALVIS_BORROWED\n"
        "ALVIS_BORROWED(TYPE, inner.data); /* or ALVIS_POINTS_TO, ALVIS_BYTES */");
    struct {
        union {
            intptr_t number;
            char *text;
        } u;
    } either = {{5}};
    CHECK(alvis_clear(V(either), NULL, &error) == ALVIS_NEEDS_ANNOTATION);
    CHECK_HAS(error.message, "u.text: the active member of the union is unknown");
    static struct {
        int n;
        int tail[];
    } flexible;
    CHECK_HAS(diff_of(V(flexible), V(flexible)), "tail: the number of elements is unknown");
    CHECK_TEXT(json_of(V((counted){numbers, 2})), "{\"items\":[1,2],\"count\":2}");
    CHECK_TEXT(json_of(V((single){numbers, 2})), "{\"items\":1,\"count\":2}");
    union {
        message message;
        char bytes[sizeof(message)];
    } overlay = {{.secret = "hunter2"}};
    CHECK(!strstr(print_with(V(overlay), NULL), "hunter2"));
}

static void messages(void) {
    const char *json = "{\"kind\":\"POINTS\",\"count\":2,\"u\":{\"points\":[{\"x\":1,\"y\":2},{\"x\":3,\"y\":4}]},"
                       "\"the origin\":{\"x\":5,\"y\":6},\"packet\":{\"size\":3,\"bytes\":[255,0,1]}}";
    message m = {.secret = "hunter2", .cache = 9};
    for (int budget = 0; m.kind == NONE && budget < 1000; budget++) {
        struct allocations counts = {budget, 0};
        const alvis_json_options options = {.allocator = &(alvis_allocator){allocate, release, &counts}};
        const alvis_status status = alvis_from_json(V(m), json, strlen(json), &options, &error);
        CHECK(status == ALVIS_OK || (status == ALVIS_NO_MEMORY && counts.live == 0 && m.origin == NULL));
    }
    CHECK_TEXT(json_of(V(m)), json);
    CHECK_TEXT(print_deep(V(m)),
               "{.kind = POINTS, .count = 2, .u = {.points = (struct point []){{.x = 1, .y = 2}, {.x = 3, .y = 4}}}, "
               ".origin = &(struct point){.x = 5, .y = 6}, .packet = &(struct packet){.size = 3, .bytes = "
               "\"\\377\\0\\001\"}, .cursor = NULL}");
    CHECK(*(char *)alvis_value_at(V(m), "packet.bytes[2]").address == 1);
    m.cursor = &m.u.points[1];
    message *copy = checked_copy(V(m));
    CHECK(copy->cursor == &copy->u.points[1] && copy->packet->bytes[2] == 1);
    copy->secret[0] = 'H', copy->cache = 0, copy->u.points[1].y = 7;
    CHECK_TEXT(diff_of(V(m), V(*copy)), "u.points[1].y: 4 != 7\nsecret: {/* redacted */} != {/* redacted */}\n");
    CHECK(alvis_free(V(*copy), NULL, NULL) == ALVIS_OK);

    message before;
    memcpy(&before, &m, sizeof m);
    CHECK_TEXT(read_json(V(m), "{\"secret\": \"x\",\n \"the origin\": {\"x\": 1, \"y\": 3e9}}"),
               "line 2, column 30: the origin.y: 3e9 is out of range for 'int', which holds -2147483648 to 2147483647");
    CHECK_HAS(read_json(V(m), "{\"count\": 3}"), "points: the array has 2 elements, but its count is 3");
    CHECK_HAS(read_json(V(m), "{\"kind\": \"NUMBER\"}"), "owns memory");
    CHECK_HAS(read_json(V(m), "{\"kind\": \"BIG\"}"), "kind: \"BIG\" is no enumerator of 'enum kind'");
    CHECK_TEXT(read_json(V(m), "{\"cache\": 1}"), "line 1, column 2: unknown key \"cache\" in 'message'");
    CHECK_HAS(read_json(V(m), "{\"count\": 2, \"count\": 2}"), "given twice");
    CHECK_HAS(read_json(V(m), "{\"packet\": {\"bytes\": \"long\"}}"), "packet.bytes: the text is too long");
    CHECK_HAS(read_json(V(m), "{\"packet\": {\"size\": ]"), "column 21: packet.size: invalid JSON");
    CHECK_HAS(read_json(V(m), "{\"count\": 2, }"), "remove the comma");
    CHECK_HAS(read_json(V(m), "// note\n{}"), "JSON has no comments");
    CHECK(memcmp(&before, &m, sizeof m) == 0 && ((struct point *)m.origin)->x == 5);
    m.cursor = NULL;
    json = "{\"u\": {\"text\": \"caf\\u00e9\"}, \"kind\": \"TEXT_KIND\", \"packet\": null}";
    CHECK(alvis_from_json(V(m), json, strlen(json), &(alvis_json_options){.release_replaced = 1}, NULL) == ALVIS_OK);
    CHECK_TEXT(m.u.text, "caf\xc3\xa9");
    CHECK(alvis_clear(V(m), NULL, NULL) == ALVIS_OK && m.u.text == NULL && m.origin == NULL);

    struct {
        uint64_t most;
        int64_t least;
        double reals[3];
    } exact = {UINT64_MAX, INT64_MIN, {0.1, -0.0, INFINITY}}, again = {0};
    CHECK_TEXT(json_of(V(exact)),
               "{\"most\":18446744073709551615,\"least\":-9223372036854775808,\"reals\":[0.1,-0.0,\"Infinity\"]}");
    CHECK_TEXT(read_json(V(again), text_), "success");
    CHECK(memcmp(&exact, &again, sizeof exact) == 0);
}

static void full_arrays(void) {
    struct {
        char magic[2];
    } full = {{'M', 'Z'}}, again = {{0}};
    CHECK_HAS(read_json(V(again), "{\"magic\":\"MZ\"}"), "too long");
    CHECK_TEXT(read_json(V(again), json_of(V(full))), "success");
    CHECK(memcmp(&full, &again, sizeof full) == 0);
}

/* A length that is not a member's value. */
struct span {
    int *begin, *end;
};
ALVIS_COUNT(struct span, begin, end - begin);
ALVIS_BORROWED(struct span, end);

static void check_count_expression(void) {
    int numbers[] = {1, 2, 3};
    alvis_value value = V((struct span){numbers, numbers + 3});
    CHECK_TEXT(json_of(value), "{\"begin\":[1,2,3]}");
    CHECK(alvis_copy(value, &value.address, NULL, NULL) == ALVIS_OK);
    const struct span *copy = value.address;
    CHECK(copy->begin != numbers && copy->end == copy->begin + 3 && copy->begin[2] == 3);
    CHECK(alvis_free(value, NULL, NULL) == ALVIS_OK);
}

int main(void) {
    random_graphs();
    long_list();
    cycles_and_lists();
    refusals();
    messages();
    full_arrays();
    check_count_expression();
    return CHECK_RESULT();
}
