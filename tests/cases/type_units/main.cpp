#include "shared.h"
shop::Order g_order;
int main() {
    SIZE(shop::Unit);
    ENUMERATOR(crate, shop::Unit);
    SIZE(shop::Order);
    MEMBER(lines, shop::Order);
    MEMBER(next, shop::Order);
    SIZE(shop::Order::Line);
    MEMBER(unit, shop::Order::Line);
    MEMBER(price, shop::Order::Line);
}
