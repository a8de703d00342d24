#include "../facts.h"
struct state {
    int id;
    char mark;
};
struct swapped {
    int left, right;
};
struct flags {
    unsigned a : 3, b : 5;
};
enum mode { IDLE, BUSY };
typedef short word_t;
struct state g_state1;
struct swapped g_swapped1;
struct flags g_flags1;
enum mode g_mode1;
word_t g_word1;
void other_facts(void);
int main(void) {
    SIZE(struct state);
    MEMBER(id, struct state);
    MEMBER(mark, struct state);
    MEMBER(left, struct swapped);
    BITFIELD(b, struct flags);
    ENUMERATOR(BUSY, enum mode);
    SIZE(word_t);
    other_facts();
    return 0;
}
