// A radix sort, a byte a pass: it has no branch for the processor to guess.
#include "format/key_sort.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace alvis::format {

void sort_by_key(std::span<Keyed> items, std::vector<Keyed> &scratch) {
    if (constexpr std::size_t worth_counting = 128; items.size() < worth_counting) {
        std::ranges::sort(items, {}, [](const Keyed &item) { return std::pair(item.key, item.index); });
        return;
    }
    // A byte that is always the same, or the same as the one above it, decides nothing. Half of an address is of that
    // kind.
    uint64_t varying = 0;
    uint64_t unlike_next = uint64_t{0xff} << 56;
    for (const Keyed &item : items) {
        varying |= item.key ^ items[0].key;
        unlike_next |= item.key ^ item.key >> 8;
    }
    scratch.resize(std::max(scratch.size(), items.size()));
    std::span<Keyed> from = items;
    std::span<Keyed> to = std::span(scratch).first(items.size());
    std::array<std::array<uint32_t, 256>, 8> starts{};
    for (const Keyed &item : items)
        for (unsigned byte = 0; byte < 8; byte++) starts[byte][item.key >> (8 * byte) & 0xff]++;
    for (unsigned byte = 0; byte < 8; byte++) {
        const unsigned shift = 8 * byte;
        if ((varying >> shift & 0xff) == 0 || (unlike_next >> shift & 0xff) == 0) continue;
        std::exclusive_scan(starts[byte].begin(), starts[byte].end(), starts[byte].begin(), 0U);
        for (const Keyed &item : from) to[starts[byte][item.key >> shift & 0xff]++] = item;
        std::swap(from, to);
    }
    if (from.data() != items.data()) std::copy(from.begin(), from.end(), items.begin());
}

} // namespace alvis::format
