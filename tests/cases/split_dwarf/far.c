#include "../facts.h"
enum tide { EBB = -3, FLOOD = 3 };
struct far_side {
    short depth[3];
    enum tide tide;
};
struct far_side g_far;
void far_facts(void) {
    SIZE(struct far_side);
    MEMBER(tide, struct far_side);
    ENUMERATOR(EBB, enum tide);
}
