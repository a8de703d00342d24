#include "../facts.h"
namespace {
struct Hidden {
    double d[2];
    int i;
};
} // namespace
KEEP Hidden g_hidden_too;
void other_facts() {
    SIZE(Hidden);
    MEMBER(i, Hidden);
}
