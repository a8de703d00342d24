#include "../facts.h"
struct near_side {
    char tag;
    long value;
    unsigned bits : 6;
};
struct near_side g_near;
void far_facts(void);
int main(void) {
    SIZE(struct near_side);
    MEMBER(value, struct near_side);
    BITFIELD(bits, struct near_side);
    far_facts();
    return 0;
}
