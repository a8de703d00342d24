// A Catch2 assertion that names the differing field. It fails on purpose.
#include <catch2/catch.hpp>

#include <alvis/alvis.hpp>

struct Item {
    std::string name;
    int quantity;
};

struct Order {
    int id;
    std::vector<Item> items;
};

TEST_CASE("an order is restored") {
    const Order saved{7, {{"bolt", 12}, {"nut", 12}}};
    const Order restored{7, {{"bolt", 12}, {"nut", 21}}};
    CHECK(alvis::diff(saved, restored) == ""); // items[1].quantity: 12 != 21
}
