#include "../facts.h"
struct state {
    double weight;
    char mark;
    long id;
};
struct swapped {
    int right, left;
};
struct flags {
    unsigned a : 3, b : 6;
};
enum mode { IDLE = 4, BUSY = 9 };
typedef long word_t;
struct state g_state2;
struct swapped g_swapped2;
struct flags g_flags2;
enum mode g_mode2;
word_t g_word2;
void other_facts(void) {
    SIZE(struct state);
    MEMBER(id, struct state);
    MEMBER(mark, struct state);
    MEMBER(left, struct swapped);
    BITFIELD(b, struct flags);
    ENUMERATOR(BUSY, enum mode);
    SIZE(word_t);
}
