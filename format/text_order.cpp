// Eight bytes of each text become one number, and the numbers are sorted; only texts that tie are read further.
#include "format/text_order.hpp"

#include <algorithm>

#include "format/key_sort.hpp"
#include "format/view.hpp"

namespace alvis::format {
namespace {

uint64_t key_of(std::string_view text, std::size_t depth, Direction direction) {
    const auto *bytes = reinterpret_cast<const unsigned char *>(text.data());
    const bool is_forwards = direction == Direction::forwards;
    if (depth + 8 <= text.size())
        return is_forwards ? __builtin_bswap64(load<uint64_t>(bytes + depth))
                           : load<uint64_t>(bytes + text.size() - depth - 8);
    if (depth >= text.size()) return 0;
    const std::size_t left = text.size() - depth;
    if (text.size() >= 8)
        return (is_forwards ? __builtin_bswap64(load<uint64_t>(bytes + text.size() - 8)) : load<uint64_t>(bytes))
               << (64 - (8 * left));
    uint64_t key = 0;
    for (std::size_t i = 0; i < left; i++) key |= uint64_t{bytes[is_forwards ? i : left - 1 - i]} << (56 - (8 * i));
    return key;
}

} // namespace

TextOrder text_order(std::span<const std::string_view> texts, Direction direction) {
    TextOrder order{std::vector<uint32_t>(texts.size()), {}};
    std::vector<Keyed> items(texts.size());
    for (uint32_t index = 0; index < items.size(); index++) items[index].index = index;
    std::vector<Keyed> scratch;
    std::vector<std::pair<std::span<Keyed>, std::size_t>> ties{{items, 0}};
    while (!ties.empty()) {
        const auto [tie, depth] = ties.back();
        ties.pop_back();
        for (std::size_t at = 0; at < tie.size(); at++) {
            if (constexpr std::size_t ahead = 16; at + ahead < tie.size())
                __builtin_prefetch(texts[tie[at + ahead].index].data());
            tie[at].key = key_of(texts[tie[at].index], depth, direction);
        }
        sort_by_key(tie, scratch);
        for (std::size_t first = 0, end = 0; first < tie.size(); first = end) {
            while (end < tie.size() && tie[end].key == tie[first].key) end++;
            if (end - first == 1) continue;
            const auto start = static_cast<uint32_t>(&tie[first] - items.data());
            if (const bool have_ended = (tie[first].key & 0xff) == 0; have_ended)
                order.ties.emplace_back(start, start + (end - first));
            else
                ties.emplace_back(tie.subspan(first, end - first), depth + 8);
        }
    }
    std::ranges::transform(items, order.indexes.begin(), &Keyed::index);
    return order;
}

} // namespace alvis::format
