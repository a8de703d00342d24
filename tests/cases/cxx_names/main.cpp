#include "../facts.h"
namespace a {
struct Node {
    char c;
};
} // namespace a
namespace b {
struct Node {
    long l;
    struct Node2 {
        short s[3];
    } inner;
};
} // namespace b
namespace lib {
inline namespace v2 {
struct Conf {
    int x, y;
};
} // namespace v2
} // namespace lib
namespace {
struct Hidden {
    char c;
    int i;
};
} // namespace
namespace ns {
template <class T>
struct Box {
    char tag;
    T value;
};
template <class... T>
struct Pack {
    char bytes[sizeof...(T) + 1];
};
template <template <class> class C>
struct Wrap {
    C<char> held;
};
template <class T, int N>
struct Row {
    T cell[N];
};
} // namespace ns
a::Node g_a;
b::Node g_b;
lib::Conf g_conf;
KEEP Hidden g_hidden;
ns::Box<int> g_int;
ns::Box<a::Node> g_box_a;
ns::Box<b::Node> g_box_b;
ns::Pack<int, char> g_pack;
ns::Wrap<ns::Box> g_wrap;
ns::Row<char, 3> g_row;
ns::Box<unsigned long> g_ulong;
ns::Box<ns::Box<int>> g_nested;
ns::Box<const char *> g_text;
void other_facts();
int main() {
    SIZE(a::Node);
    SIZE(b::Node);
    MEMBER(inner, b::Node);
    SIZE(b::Node::Node2);
    SIZE(lib::Conf);
    SIZE(Hidden);
    MEMBER(i, Hidden);
    other_facts();
    SIZE(ns::Box<int>);
    MEMBER(value, ns::Box<int>);
    SIZE(ns::Box<a::Node>);
    SIZE(ns::Box<b::Node>);
    SIZE(ns::Pack<int, char>);
    SIZE(ns::Wrap<ns::Box>);
    SIZE(ns::Row<char, 3>);
    SIZE(ns::Box<unsigned long>);
    SIZE(ns::Box<ns::Box<int>>);
    SIZE(ns::Box<const char *>);
}
