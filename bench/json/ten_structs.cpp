// bench/run.py times the compilation of this file, which writes and reads ten structs.
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <alvis/alvis.hpp>

enum class Role { reader, writer, administrator };

struct Address {
    std::string street, city, postal_code;
    double latitude, longitude;
};

struct User {
    uint64_t id;
    std::string name;
    std::optional<std::string> email;
    Role role;
    std::vector<Address> addresses;
};

struct Product {
    std::string sku, title;
    double price;
    std::vector<std::string> tags;
    std::map<std::string, std::string> attributes;
};

struct OrderItem {
    Product product;
    int32_t quantity;
    std::optional<double> discount;
};

struct Payment {
    std::string provider, currency;
    int64_t amount;
    bool is_captured;
};

struct Shipment {
    Address destination;
    std::string carrier;
    std::vector<int64_t> scan_times;
};

struct Order {
    uint64_t id;
    User customer;
    std::vector<OrderItem> items;
    std::optional<Payment> payment;
    std::vector<Shipment> shipments;
};

struct Page {
    std::vector<Order> orders;
    uint32_t total_count;
    std::optional<std::string> next_cursor;
};

struct Endpoint {
    std::string host;
    uint16_t port;
    bool uses_tls;
    float timeout_seconds;
};

struct Configuration {
    std::map<std::string, Endpoint> endpoints;
    std::vector<Role> allowed_roles;
    int32_t thread_count;
};

template <class T>
bool check_round_trip() {
    const T source{};
    T target{};
    const auto json = alvis::to_json(source);
    return json && alvis::from_json(target, *json);
}

int main() {
    return !(check_round_trip<Address>() && check_round_trip<User>() && check_round_trip<Product>() &&
             check_round_trip<OrderItem>() && check_round_trip<Payment>() && check_round_trip<Shipment>() &&
             check_round_trip<Order>() && check_round_trip<Page>() && check_round_trip<Endpoint>() &&
             check_round_trip<Configuration>());
}
