// Times several operations in alternation, so that a change in the machine's load affects all of them equally.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

namespace bench {

// Runs an operation `iteration_count` times. Returns false on failure.
using BatchFunction = std::function<bool(size_t iteration_count)>;

inline double get_monotonic_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline std::optional<double> time_batch(const BatchFunction &run_batch, size_t iteration_count) {
    const double start = get_monotonic_seconds();
    if (!run_batch(iteration_count)) return std::nullopt;
    return get_monotonic_seconds() - start;
}

// Batches are short, so that some run without preemption on a shared core.
inline size_t calibrate_iteration_count(const BatchFunction &run_batch) {
    constexpr double minimum_batch_seconds = 0.004;
    size_t iteration_count = 1;
    while (time_batch(run_batch, iteration_count).value_or(minimum_batch_seconds) < minimum_batch_seconds)
        iteration_count *= 2;
    return iteration_count;
}

// Returns each operation's seconds per iteration in its fastest round, or nullopt if it failed.
inline std::vector<std::optional<double>> time_operations(const std::vector<BatchFunction> &operations,
                                                          double duration_seconds) {
    constexpr int minimum_round_count = 3;
    const double deadline = get_monotonic_seconds() + duration_seconds;
    std::vector<size_t> iteration_counts;
    for (const BatchFunction &operation : operations) iteration_counts.push_back(calibrate_iteration_count(operation));
    std::vector<std::optional<double>> minimums(operations.size(), std::numeric_limits<double>::infinity());
    for (int round = 0; round < minimum_round_count || get_monotonic_seconds() < deadline; round++) {
        for (size_t index = 0; index < operations.size(); index++) {
            if (!minimums[index]) continue;
            const std::optional<double> seconds = time_batch(operations[index], iteration_counts[index]);
            if (!seconds)
                minimums[index].reset();
            else
                minimums[index] = std::min(*minimums[index], *seconds / static_cast<double>(iteration_counts[index]));
        }
        if (std::ranges::none_of(minimums, [](const auto &minimum) { return minimum.has_value(); })) break;
    }
    return minimums;
}

} // namespace bench
