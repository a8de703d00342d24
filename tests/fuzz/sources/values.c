/* What the JSON fuzzer reads into: every kind of leaf, and every annotation that guides a reader. */
#include <alvis/alvis.h>

enum access { READ = 1, WRITE = 2 };
struct node {
    int key;
    struct node *next;
};
ALVIS_OWNED(struct node, next);
struct packet {
    unsigned char size;
    char *parts[];
};
ALVIS_COUNT(struct packet, parts, size);
ALVIS_OWNED(struct packet, parts);
struct link {
    struct link *next;
};
struct job {
    int id;
    struct link link;
};
struct document {
    _Bool on;
    signed char small;
    unsigned long long large;
    __int128 huge;
    int bits : 5;
    enum access access;
    float ratio;
    long double wide;
    _Complex double pair;
    char name[6];
    char *title;
    short grid[2][2];
    struct node *list;
    unsigned char count;
    struct node *items;
    int kind;
    union {
        double real;
        char *text;
        short *shorts;
    };
    void *any;
    const int fixed;
    struct packet *packet;
    signed char used;
    struct node slots[3];
    union {
        unsigned whole;
        unsigned char bytes[4];
    };
    char *secret;
    struct node *cursor;
    struct link jobs, *job;
};
ALVIS_OWNS_POINTERS(struct document);
ALVIS_STRING(struct document, title);
ALVIS_COUNT(struct document, items, count);
ALVIS_WHEN(struct document, real, kind, 1);
ALVIS_WHEN(struct document, text, kind, 2);
ALVIS_STRING(struct document, text);
ALVIS_POINTS_TO(struct document, any, struct node);
ALVIS_RENAME(struct document, on, "is-on");
ALVIS_WHEN(struct document, shorts, kind, 3);
ALVIS_COUNT(struct document, shorts, count);
ALVIS_COUNT(struct document, slots, used);
ALVIS_BORROWED(struct document, cursor);
ALVIS_REDACT(struct document, secret);
ALVIS_CONTAINER_OF(struct document, jobs, struct job, link);
ALVIS_CONTAINER_OF(struct document, job, struct job, link);

struct document document;
