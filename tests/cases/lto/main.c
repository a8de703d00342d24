#include "shared.h"
KEEP struct timer g_timer;
int main(int argc, char **argv) {
    (void)argv;
    SIZE(ticks_t);
    SIZE(struct timer);
    MEMBER(due, struct timer);
    BITFIELD(armed, struct timer);
    ENUMERATOR(COLD, enum phase);
    ENUMERATOR(WARM, enum phase);
    wheel_facts();
    return advance(&g_timer, argc) == 0;
}
