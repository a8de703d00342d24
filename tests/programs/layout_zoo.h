/* Layouts that a generated header can get wrong. */
enum __attribute__((packed)) tiny { TINY_A = -1, TINY_B };
enum wide { WIDE_LOW = -9223372036854775807LL - 1, WIDE_HIGH = 1LL << 40 };
enum huge { HUGE_ALL = 0xffffffffffffffffULL };
typedef int vector_t __attribute__((vector_size(16)));
typedef long long loose_t __attribute__((aligned(2)));
typedef struct {
    char c;
} __attribute__((aligned(32))) aligned_t;
typedef struct node node_t;
struct empty {};

struct node {
    node_t *next;
    struct only_declared *handle;
    int (*(*table[2])(node_t, ...))[3];
    const char *const __restrict name;
    _Atomic long long counter;
    _Complex double z;
    long double extended;
    enum { LEFT, RIGHT } side, *other_side;
    struct {
        short a, b;
    } pair, pairs[2][3];
    union {
        float real;
        struct {
            char low;
            _Alignas(8) char high;
        };
    };
    struct empty nothing;
    vector_t lanes;
    loose_t loose;
    aligned_t aligned;
    char rest[];
};

struct holds_flexible {
    struct node node;
    void (*callback)(struct { int unnamed; } *);
};

struct bits {
    unsigned a : 3, : 5, b : 1, : 0, c : 30;
    _Bool flag : 1;
    enum tiny tiny : 2;
    long long across : 50;
    int : 32;
};

struct __attribute__((packed)) packed {
    char c;
    int i;
    unsigned a : 7, b : 30;
    enum wide wide;
    enum huge huge;
};

#pragma pack(push, 2)
struct pragma_packed {
    char c;
    long long l;
    struct bits bits;
};
#pragma pack(pop)

union padded {
    char c[3];
    int : 32;
    unsigned few : 2;
};
