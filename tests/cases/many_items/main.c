#include "../facts.h"
#define N1(F, p) F(p##0) F(p##1) F(p##2) F(p##3) F(p##4) F(p##5) F(p##6) F(p##7) F(p##8) F(p##9)
#define N2(F, p)                                                                                                       \
    N1(F, p##0)                                                                                                        \
    N1(F, p##1) N1(F, p##2) N1(F, p##3) N1(F, p##4) N1(F, p##5) N1(F, p##6) N1(F, p##7) N1(F, p##8) N1(F, p##9)
#define N3(F, p)                                                                                                       \
    N2(F, p##0)                                                                                                        \
    N2(F, p##1) N2(F, p##2) N2(F, p##3) N2(F, p##4) N2(F, p##5) N2(F, p##6) N2(F, p##7) N2(F, p##8) N2(F, p##9)
#define N4(F, p)                                                                                                       \
    N3(F, p##0)                                                                                                        \
    N3(F, p##1) N3(F, p##2) N3(F, p##3) N3(F, p##4) N3(F, p##5) N3(F, p##6) N3(F, p##7) N3(F, p##8) N3(F, p##9)
#define ALL(F, p) N4(F, p##0) N4(F, p##1) N4(F, p##2) N4(F, p##3) N4(F, p##4) N4(F, p##5) N4(F, p##6)
#define AS_FIELD(name) char name;
#define AS_CONSTANT(name) name,
struct crowd {
    ALL(AS_FIELD, m)
};
enum roll { ALL(AS_CONSTANT, E) };
struct after {
    int still;
    long fine;
};
struct crowd g_crowd;
enum roll g_roll;
struct after g_after;
int main(void) {
    SIZE(struct crowd);
    MEMBER(m00000, struct crowd);
    MEMBER(m65535, struct crowd);
    MEMBER(m65536, struct crowd);
    MEMBER(m69999, struct crowd);
    SIZE(enum roll);
    ENUMERATOR(E00000, enum roll);
    ENUMERATOR(E65535, enum roll);
    ENUMERATOR(E65536, enum roll);
    ENUMERATOR(E69999, enum roll);
    SIZE(struct after);
    MEMBER(fine, struct after);
    return 0;
}
