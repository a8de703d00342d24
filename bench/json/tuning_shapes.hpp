// The shapes that the JSON codec is profiled and tuned on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "random_source.hpp"

namespace bench {

enum class OrderStatus { pending, paid, shipped, delivered, cancelled };

struct Address {
    std::string street;
    std::string city;
    std::string postal_code;
    std::string country;
    bool operator==(const Address &) const = default;
};

struct OrderItem {
    std::string sku;
    std::string title;
    int32_t quantity;
    double unit_price;
    bool operator==(const OrderItem &) const = default;
};

struct Order {
    uint64_t id;
    std::string customer;
    std::string email;
    OrderStatus status;
    bool is_gift;
    Address shipping;
    std::vector<OrderItem> items;
    std::vector<std::string> tags;
    std::optional<std::string> note;
    bool operator==(const Order &) const = default;
};

struct Orders {
    std::vector<Order> orders;
    bool operator==(const Orders &) const = default;
};

inline Order generate_order(RandomSource &random) {
    static constexpr const char *countries[] = {"NO", "PT", "US", "KE", "CA", "JP"};
    const auto generate_item = [&] {
        return OrderItem{"SKU-" + random.generate_token(8), random.join_words(english_words, 2, 5),
                         random.generate_integer(1, 12), random.generate_decimal(1, 500)};
    };
    return {random.generate_integer<uint64_t>(1'000'000'000, 9'999'999'999),
            random.join_words(person_names, 2, 2),
            random.join_words(person_names, 1, 2, ".") + "@example.com",
            random.generate_enum(OrderStatus::cancelled),
            random.generate_bool(10),
            {random.join_words(person_names, 1, 2) + " Street 12", random.select_string(city_names),
             random.generate_token(5, "0123456789"), random.select_string(countries)},
            random.generate_vector(1, 7, generate_item),
            random.generate_vector(0, 4, [&] { return random.select_string(english_words); }),
            random.generate_bool(25) ? std::optional(random.join_words(english_words, 3, 12)) : std::nullopt};
}

inline Orders generate_orders() {
    RandomSource random(1);
    return {random.generate_vector(1440, 1440, [&] { return generate_order(random); })};
}

struct Sample {
    uint64_t timestamp;
    uint32_t sensor_id;
    float x;
    float y;
    float z;
    double temperature;
    bool is_valid;
    bool operator==(const Sample &) const = default;
};

struct Telemetry {
    std::vector<Sample> samples;
    bool operator==(const Telemetry &) const = default;
};

inline Telemetry generate_telemetry() {
    RandomSource random(2);
    uint64_t timestamp = 1'790'000'000'000;
    const auto generate_sample = [&] {
        return Sample{timestamp += random.generate_integer(5U, 50U),
                      random.generate_integer(1U, 4000U),
                      random.generate_float(-20, 20),
                      random.generate_float(-20, 20),
                      random.generate_float(-20, 20),
                      random.generate_decimal(-30, 90),
                      random.generate_bool(97)};
    };
    return {random.generate_vector(10'000, 10'000, generate_sample)};
}

enum class Method { get, put, post, patch };

struct Request {
    uint64_t id;
    Method method;
    std::string path;
    std::string user;
    int32_t timeout_ms;
    bool keep_alive;
    bool operator==(const Request &) const = default;
};

inline Request generate_request() {
    return {4'815'162'342, Method::post, "/api/v2/orders/58213/items", "ada.silva", 2500, true};
}

} // namespace bench
