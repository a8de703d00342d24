#include "../facts.h"
namespace shop {
enum class Unit : unsigned char { gram = 1, crate = 250 };
struct Order {
    struct Line {
        short count;
        Unit unit;
        double price;
    };
    char code;
    Line lines[2];
    Order *next;
};
} // namespace shop
