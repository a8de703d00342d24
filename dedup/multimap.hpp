#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace alvis {

// Lists of values under dense keys, built once, in two arrays.
template <class Value>
class Multimap {
public:
    Multimap() = default;

    // `produce(add)` calls `add(key, value)` for every pair. It runs twice: to count, and to fill.
    template <class Produce>
    Multimap(std::size_t keys, Produce produce) : starts_(keys + 2) {
        produce([&](uint32_t key, const Value &) { starts_[key + 2]++; });
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        values_.resize(starts_.back());
        produce([&](uint32_t key, const Value &value) { values_[starts_[key + 1]++] = value; });
    }
    Multimap(std::size_t keys, const std::vector<std::pair<uint32_t, Value>> &pairs)
        : Multimap(keys, [&](auto add) {
              for (const auto &[key, value] : pairs) add(key, value);
          }) {}

    [[nodiscard]] std::span<const Value> operator[](uint32_t key) const {
        return std::span(values_).subspan(starts_[key], starts_[key + 1] - starts_[key]);
    }
    // How many values the lower keys have.
    [[nodiscard]] uint32_t start_of(uint32_t key) const { return starts_[key]; }

private:
    std::vector<uint32_t> starts_;
    std::vector<Value> values_;
};

} // namespace alvis
