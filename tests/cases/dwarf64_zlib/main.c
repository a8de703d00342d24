#include "../facts.h"
enum level { QUIET = -20, LOUD = 140 };
typedef struct sample {
    char channel;
    double seconds;
    enum level level;
    unsigned clipped : 1;
    struct sample *next;
} sample_t;
sample_t g_sample;
int main(void) {
    SIZE(sample_t);
    SIZE(struct sample);
    MEMBER(seconds, struct sample);
    MEMBER(level, struct sample);
    BITFIELD(clipped, struct sample);
    MEMBER(next, struct sample);
    ENUMERATOR(QUIET, enum level);
    ENUMERATOR(LOUD, enum level);
    return 0;
}
