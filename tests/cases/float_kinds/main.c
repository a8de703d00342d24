#include "../facts.h"
typedef _Float16 half_t;
typedef long double extended_t;
typedef __float128 binary128_t;
typedef float _Complex cfloat_t;
typedef long double _Complex cextended_t;
typedef int _Complex cint_t;
struct numbers {
    char lead;
    half_t half;
    extended_t extended;
    binary128_t quad;
    cfloat_t cf;
    cextended_t ce;
    cint_t ci;
    char end;
};
struct numbers g_numbers;
int main(void) {
    SIZE(half_t);
    SIZE(extended_t);
    SIZE(binary128_t);
    SIZE(cfloat_t);
    SIZE(cextended_t);
    SIZE(cint_t);
    SIZE(struct numbers);
    MEMBER(half, struct numbers);
    MEMBER(extended, struct numbers);
    MEMBER(quad, struct numbers);
    MEMBER(cf, struct numbers);
    MEMBER(ce, struct numbers);
    MEMBER(ci, struct numbers);
    MEMBER(end, struct numbers);
    return 0;
}
