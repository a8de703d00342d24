#include "../facts.h"
typedef unsigned long ticks_t;
enum phase { COLD = -1, WARM = 300 };
struct timer {
    char id;
    ticks_t due;
    enum phase phase;
    unsigned armed : 1;
};
extern struct timer g_timer;
ticks_t advance(struct timer *timer, int by);
void wheel_facts(void);
