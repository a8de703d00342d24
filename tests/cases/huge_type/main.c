#include "../facts.h"
typedef char ocean_t[5ULL << 30];
struct lake {
    char water[600u << 20];
    int shore;
};
struct sea {
    int near;
    ocean_t water;
    long far;
};
struct lake *g_lake;
struct sea *g_sea;
ocean_t *g_ocean;
int main(void) {
    SIZE(ocean_t);
    SIZE(struct lake);
    MEMBER(shore, struct lake);
    SIZE(struct sea);
    MEMBER(water, struct sea);
    MEMBER(far, struct sea);
    return 0;
}
