#include "../facts.h"
struct Root {
    int root;
};
struct Left : virtual Root {
    char left;
};
struct Right : virtual Root {
    short right;
};
struct Diamond : Left, Right {
    char own;
};
struct Empty {};
struct OnEmpty : Empty {
    int first;
};
struct Overlap {
    long value;
    [[no_unique_address]] Empty policy;
    char end;
};
struct Padded {
    Padded() : wide(0), narrow(0) {}
    long wide;
    char narrow;
};
struct InTail : Padded {
    char tucked;
};
struct Reordered : Root {
    virtual ~Reordered() {}
    int last;
};
Diamond g_diamond;
Left g_left;
Right g_right;
OnEmpty g_on_empty;
Overlap g_overlap;
InTail g_in_tail;
Reordered g_reordered;
int main() {
    SIZE(Root);
    SIZE(Left);
    MEMBER(left, Left);
    SIZE(Right);
    MEMBER(right, Right);
    SIZE(Diamond);
    MEMBER(own, Diamond);
    SIZE(Empty);
    SIZE(OnEmpty);
    MEMBER(first, OnEmpty);
    SIZE(Overlap);
    MEMBER(value, Overlap);
    MEMBER(policy, Overlap);
    MEMBER(end, Overlap);
    SIZE(Padded);
    SIZE(InTail);
    MEMBER(tucked, InTail);
    SIZE(Reordered);
    MEMBER(last, Reordered);
}
