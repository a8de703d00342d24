#include "../facts.h"
typedef short cube_t[2][3][5];
typedef char b200_t[200];
typedef char b256_t[256];
typedef int none_t[0];
typedef int hollow_t[4][0];
typedef float lanes4_t __attribute__((vector_size(16)));
#ifdef __clang__
typedef float lanes3_t __attribute__((ext_vector_type(3)));
#else
typedef float lanes3_t __attribute__((vector_size(16)));
#endif
struct shapes {
    cube_t cube;
    b200_t a;
    b256_t b;
    none_t none;
    hollow_t hollow;
    lanes4_t v4;
    lanes3_t v3;
    char end;
    long rows[][3];
};
struct shapes g_shapes;
volatile int g_count = 3;
static __attribute__((noinline)) int corner(int n) {
    volatile int grid[n][n + 1];
    grid[n - 1][n] = 0;
    return grid[n - 1][n];
}
int main(void) {
    SIZE(cube_t);
    SIZE(b200_t);
    SIZE(b256_t);
    SIZE(none_t);
    SIZE(hollow_t);
    SIZE(lanes4_t);
    SIZE(lanes3_t);
    SIZE(struct shapes);
    MEMBER(a, struct shapes);
    MEMBER(b, struct shapes);
    MEMBER(none, struct shapes);
    MEMBER(hollow, struct shapes);
    MEMBER(v4, struct shapes);
    MEMBER(v3, struct shapes);
    MEMBER(end, struct shapes);
    MEMBER(rows, struct shapes);
    return corner(g_count);
}
