#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace alvis::format {

struct Keyed {
    uint64_t key;
    uint32_t index;
};

// By key, and then by index if that rises to begin with. `scratch` spares a caller with many sorts some allocations.
void sort_by_key(std::span<Keyed> items, std::vector<Keyed> &scratch);

// A stable sort by a number.
template <class Value, class KeyOf>
void sort_by_number(std::span<Value> values, KeyOf key_of) {
    std::vector<Keyed> order(values.size());
    for (uint32_t index = 0; index < order.size(); index++) order[index] = {key_of(values[index]), index};
    std::vector<Keyed> scratch;
    sort_by_key(order, scratch);
    const std::vector<Value> unsorted(values.begin(), values.end());
    for (std::size_t at = 0; at < order.size(); at++) values[at] = unsorted[order[at].index];
}

} // namespace alvis::format
