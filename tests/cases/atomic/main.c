#include "../facts.h"
struct rgb {
    char r, g, b;
};
typedef _Atomic int counter_t;
typedef _Atomic struct rgb shared_rgb_t;
struct board {
    char lead;
    counter_t hits;
    int *_Atomic cursor;
    const volatile _Atomic short seen;
    shared_rgb_t ink[2];
    char end;
};
struct board g_board;
counter_t g_counter;
shared_rgb_t g_ink;
int main(void) {
    SIZE(struct rgb);
    SIZE(counter_t);
    SIZE(shared_rgb_t);
    SIZE(struct board);
    MEMBER(hits, struct board);
    MEMBER(cursor, struct board);
    MEMBER(seen, struct board);
    MEMBER(ink, struct board);
    MEMBER(end, struct board);
    return 0;
}
