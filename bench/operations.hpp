// The data and the timing loop that the benchmarks of value operations share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "json/tuning_shapes.hpp"

namespace bench {

struct Account {
    int64_t id;
    std::string login;
    std::string email;
    std::string biography;
    int32_t age;
    uint32_t login_count;
    double balance;
    float rating;
    bool is_verified;
    std::vector<int32_t> group_ids;
    bool operator==(const Account &) const = default;
};

// `login` fits std::string's inline buffer, and `biography` does not.
inline Account generate_account() {
    const std::string biography = "Maintains the storage service, and reviews changes to its network protocol.";
    return {90'210, "ada", "ada.silva@example.com", biography, 36, 1024, 1250.75, 4.5F, true, {3, 17, 42}};
}

// `operation` returns whether it succeeded, with the expected result. A failed one is reported and not timed.
template <class Operation>
void time_operation(benchmark::State &state, Operation operation) {
    if (!operation()) return state.SkipWithError("the operation failed, or its result is incorrect");
    for ([[maybe_unused]] auto iteration : state) {
        bool is_correct = operation();
        benchmark::DoNotOptimize(is_correct);
        benchmark::ClobberMemory();
    }
}

// The object's address escapes, so that an inlined operation on it cannot be hoisted out of the loop.
template <class T>
void prevent_hoisting(T &object) {
    T *address = &object;
    benchmark::DoNotOptimize(address);
}

// `is_equal` receives two equal objects that share no memory.
template <class T, class Compare>
void time_comparison(benchmark::State &state, const T &source, Compare is_equal) {
    T left = source;
    T right = source;
    prevent_hoisting(left);
    prevent_hoisting(right);
    time_operation(state, [&] { return is_equal(left, right); });
}

template <class T>
void compare_with_operator(benchmark::State &state, const T &source) {
    time_comparison(state, source, [](const T &left, const T &right) { return left == right; });
}

} // namespace bench

#define BENCHMARK_BOTH_SHAPES(function)                                                                                \
    BENCHMARK_CAPTURE(function, orders, bench::generate_orders());                                                     \
    BENCHMARK_CAPTURE(function, account, bench::generate_account())
