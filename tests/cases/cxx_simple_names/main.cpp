#include "../facts.h"
namespace ns {
struct Metres {};
struct Feet {};
template <class T>
struct Box {
    char tag;
    T value;
    struct Inner {
        T twice[2];
    };
};
template <class Unit>
struct Length {
    int amount;
};
template <class T, int N, bool B>
struct Row {
    T cell[N];
};
template <class... T>
struct Pack {
    char bytes[sizeof...(T) + 1];
};
} // namespace ns
ns::Box<int> g_int;
ns::Box<double> g_double;
ns::Box<double>::Inner g_inner;
ns::Length<ns::Metres> g_metres;
ns::Length<ns::Feet> g_feet;
ns::Row<char, 3, true> g_row;
ns::Pack<int, char> g_pack;
ns::Pack<> g_no_pack;
int main() {
    SIZE(ns::Box<int>);
    MEMBER(value, ns::Box<int>);
    SIZE(ns::Box<double>);
    MEMBER(value, ns::Box<double>);
    SIZE(ns::Box<double>::Inner);
    SIZE(ns::Length<ns::Metres>);
    SIZE(ns::Length<ns::Feet>);
    SIZE(ns::Row<char, 3, true>);
    SIZE(ns::Pack<int, char>);
    SIZE(ns::Pack<>);
}
