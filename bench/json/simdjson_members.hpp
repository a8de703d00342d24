// The member and enumerator names that the simdjson bindings need.
#pragma once

#include <array>
#include <string_view>
#include <tuple>

#include "held_out_shapes.hpp"
#include "tuning_shapes.hpp"

namespace bench {

template <class Pointer>
struct MemberBinding {
    std::string_view key;
    std::string_view prefix; // `,"key":`, so that the punctuation is one append
    Pointer pointer;
};

#define BIND(name)                                                                                                     \
    MemberBinding<decltype(&T::name)> { #name, ",\"" #name "\":", &T::name }
#define BIND_STRUCT(Struct, ...)                                                                                       \
    constexpr auto get_members(const Struct *) {                                                                       \
        using T = Struct;                                                                                              \
        return std::tuple{__VA_ARGS__};                                                                                \
    }
#define BIND_ENUM(Enum, ...)                                                                                           \
    constexpr auto get_enumerator_names(Enum) { return std::to_array<std::string_view>({__VA_ARGS__}); }

BIND_ENUM(OrderStatus, "pending", "paid", "shipped", "delivered", "cancelled")
BIND_ENUM(Method, "get", "put", "post", "patch")
BIND_ENUM(NodeKind, "row", "column", "label", "button", "image")
BIND_ENUM(Language, "chinese", "japanese", "korean", "russian")
BIND_ENUM(Side, "buy", "sell")

BIND_STRUCT(Address, BIND(street), BIND(city), BIND(postal_code), BIND(country))
BIND_STRUCT(OrderItem, BIND(sku), BIND(title), BIND(quantity), BIND(unit_price))
BIND_STRUCT(Order, BIND(id), BIND(customer), BIND(email), BIND(status), BIND(is_gift), BIND(shipping), BIND(items),
            BIND(tags), BIND(note))
BIND_STRUCT(Orders, BIND(orders))
BIND_STRUCT(Sample, BIND(timestamp), BIND(sensor_id), BIND(x), BIND(y), BIND(z), BIND(temperature), BIND(is_valid))
BIND_STRUCT(Telemetry, BIND(samples))
BIND_STRUCT(Request, BIND(id), BIND(method), BIND(path), BIND(user), BIND(timeout_ms), BIND(keep_alive))
BIND_STRUCT(Article, BIND(url), BIND(title), BIND(author), BIND(body), BIND(comments))
BIND_STRUCT(Articles, BIND(articles))
BIND_STRUCT(Series, BIND(id), BIND(timestamps), BIND(deltas), BIND(prices), BIND(measurements))
BIND_STRUCT(Dataset, BIND(series))
BIND_STRUCT(Quota, BIND(used), BIND(limit))
BIND_STRUCT(Service, BIND(labels), BIND(quotas), BIND(counters))
BIND_STRUCT(Registry, BIND(services))
BIND_STRUCT(Point, BIND(x), BIND(y))
BIND_STRUCT(Rectangle, BIND(origin), BIND(extent))
BIND_STRUCT(Layout, BIND(bounds), BIND(clip))
BIND_STRUCT(TreeNode, BIND(kind), BIND(name), BIND(layout), BIND(children))
BIND_STRUCT(Post, BIND(id), BIND(language), BIND(author), BIND(text), BIND(reactions))
BIND_STRUCT(Timeline, BIND(posts))
BIND_STRUCT(Trade, BIND(symbol), BIND(side), BIND(price), BIND(quantity), BIND(executed_at), BIND(client_order_id),
            BIND(venue_ids))

#undef BIND
#undef BIND_STRUCT
#undef BIND_ENUM

} // namespace bench
