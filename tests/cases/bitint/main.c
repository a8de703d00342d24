#include "../facts.h"
typedef _BitInt(7) s7_t;
typedef unsigned _BitInt(33) u33_t;
typedef _BitInt(129) s129_t;
typedef unsigned _BitInt(512) u512_t;
struct exact {
    s7_t a;
    u33_t b;
    s129_t c;
    u512_t d;
    u33_t part : 20;
    u512_t most : 300;
    char end;
};
struct exact g_exact;
int main(void) {
    SIZE(s7_t);
    SIZE(u33_t);
    SIZE(s129_t);
    SIZE(u512_t);
    SIZE(struct exact);
    MEMBER(a, struct exact);
    MEMBER(b, struct exact);
    MEMBER(c, struct exact);
    MEMBER(d, struct exact);
    BITFIELD(part, struct exact);
    BITFIELD(most, struct exact);
    MEMBER(end, struct exact);
    return 0;
}
