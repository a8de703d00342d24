#include "../facts.h"
struct packet {
    char kind;
    union {
        struct {
            short port;
            char ttl : 4;
        };
        double stamp;
    };
    struct {
        int x;
    } named[2];
    char end;
};
typedef struct {
    int first, second;
} pair_a_t;
typedef struct {
    int second, first;
} pair_b_t;
typedef enum { A_ONLY = 3 } enum_a_t;
typedef enum { B_ONLY = 3 } enum_b_t;
struct item {
    char c;
};
typedef struct {
    long l[3];
} item;
struct nothing {};
struct packet g_packet;
pair_a_t g_a;
pair_b_t g_b;
enum_a_t g_ea;
enum_b_t g_eb;
struct item g_tag;
item g_alias;
struct nothing g_nothing;
int main(void) {
    SIZE(struct packet);
    MEMBER(kind, struct packet);
    MEMBER(named, struct packet);
    MEMBER(end, struct packet);
    SIZE(pair_a_t);
    MEMBER(first, pair_a_t);
    MEMBER(second, pair_a_t);
    SIZE(pair_b_t);
    MEMBER(first, pair_b_t);
    MEMBER(second, pair_b_t);
    ENUMERATOR(A_ONLY, enum_a_t);
    ENUMERATOR(B_ONLY, enum_b_t);
    SIZE(struct item);
    SIZE(item);
    SIZE(struct nothing);
    return 0;
}
