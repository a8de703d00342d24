#include "shared.h"
struct wheel {
    int turn;
    struct timer slot[3];
    ticks_t now;
};
KEEP struct wheel g_wheel;
ticks_t advance(struct timer *timer, int by) { return timer->due = g_wheel.now += by; }
void wheel_facts(void) {
    SIZE(struct wheel);
    MEMBER(slot, struct wheel);
    MEMBER(now, struct wheel);
}
