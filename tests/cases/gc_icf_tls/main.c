#include "../facts.h"
struct dropped {
    long unused[9];
};
struct per_thread {
    int depth;
    char name[6];
};
struct apple {
    int seeds;
    char skin;
};
struct pear {
    int pips;
    double weight;
};
struct dropped g_dropped;
_Thread_local struct per_thread g_thread;
struct apple g_apple;
struct pear g_pear;
long never_called(struct dropped *d) { return d->unused[4]; }
__attribute__((noinline)) int count_apple(volatile struct apple *a) { return a->seeds * 3; }
__attribute__((noinline)) int count_pear(volatile struct pear *p) { return p->pips * 3; }
int main(void) {
    SIZE(struct per_thread);
    MEMBER(name, struct per_thread);
    SIZE(struct apple);
    MEMBER(skin, struct apple);
    SIZE(struct pear);
    MEMBER(weight, struct pear);
    return count_apple(&g_apple) + count_pear(&g_pear) + g_thread.depth;
}
