#include "../facts.h"
enum gear { PARK, DRIVE, REVERSE };
typedef volatile unsigned short reg_t;
struct late {
    char lead[17];
    _Bool on : 1;
    enum gear gear : 2;
    reg_t reg : 7;
    signed char sign : 1;
};
struct __attribute__((packed)) nine {
    unsigned char skew : 5;
    unsigned long long span : 63;
    unsigned __int128 vast : 101;
    char end;
};
struct __attribute__((packed)) tiny {
    unsigned long long only : 3;
};
struct gaps {
    int : 7;
    int seen : 4;
    long long : 0;
    char after : 2;
    int : 19;
};
struct late g_late;
struct nine g_nine;
struct tiny g_tiny;
struct gaps g_gaps;
int main(void) {
    SIZE(struct late);
    BITFIELD(on, struct late);
    BITFIELD(gear, struct late);
    BITFIELD(reg, struct late);
    BITFIELD(sign, struct late);
    SIZE(struct nine);
    BITFIELD(skew, struct nine);
    BITFIELD(span, struct nine);
    BITFIELD(vast, struct nine);
    MEMBER(end, struct nine);
    SIZE(struct tiny);
    BITFIELD(only, struct tiny);
    SIZE(struct gaps);
    BITFIELD(seen, struct gaps);
    BITFIELD(after, struct gaps);
    return 0;
}
