/* A little of everything that C has. */
#ifdef __clang__
#define TAG __attribute__((btf_decl_tag("tag")))
#else
#define TAG
#endif

enum mode { IDLE = -1, BUSY = 200 };
typedef struct node {
    struct node *next TAG;
    struct hidden *hidden;
    union {
        unsigned bits : 3;
        float lanes __attribute__((vector_size(16)));
    };
    const volatile enum mode modes[2][3];
    int (*call)(long, ...);
    _Atomic short count;
    char rest[];
} node_t;

node_t root TAG;
static int calls;
#ifndef __bpf__
_Thread_local int depth;
#endif

static __attribute__((noinline)) int step(node_t *node, int by) { return calls += node->bits * by; }

int main(void) {
    static node_t *alvis_marker_0[4] __attribute__((used));
    return step(root.next, 3);
}
