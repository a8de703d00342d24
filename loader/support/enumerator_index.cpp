#include "loader/support/enumerator_index.hpp"

namespace alvis::runtime {

uint32_t EnumeratorIndex::find_key(format::Column order, Compare compare, const void *key) const {
    // The rows of earlier enums are all lower.
    uint64_t low = list_.first != 0 ? loader::first_above(list_.data, order, list_.first - 1) : 0;
    uint32_t match = size();
    for (uint64_t high = low + size(); low < high;) {
        const uint64_t middle = (low + high) / 2;
        const uint64_t index = loader::cell(list_.data, order, middle) - list_.first;
        const int ordering = index < size() ? compare((*this)[static_cast<uint32_t>(index)], key) : 1;
        if (ordering == 0) match = static_cast<uint32_t>(index);
        ordering < 0 ? low = middle + 1 : high = middle;
    }
    return match;
}

uint32_t EnumeratorIndex::find_value(UInt128 bits) const {
    const auto compare = [](const alvis_enumerator &enumerator, const void *key) {
        const UInt128 left = get_bits(enumerator);
        const UInt128 &right = *static_cast<const UInt128 *>(key);
        if (left == right) return 0;
        return (left.high != right.high ? left.high < right.high : left.low < right.low) ? -1 : 1;
    };
    return find_key(format::enumerator_order::by_value, compare, &bits);
}

uint32_t EnumeratorIndex::find_name(Text name) const {
    const auto compare = [](const alvis_enumerator &enumerator, const void *key) {
        const Text &text = *static_cast<const Text *>(key);
        if (const int ordering = __builtin_strncmp(enumerator.name, text.begin, text.size())) return ordering;
        return __builtin_strlen(enumerator.name) != text.size() ? 1 : 0;
    };
    return find_key(format::enumerator_order::by_name, compare, &name);
}

} // namespace alvis::runtime
