#include "converter/symbol.hpp"

#include "dedup/hash.hpp"

namespace alvis {

Details::Details(Arena &arena, std::span<const NameId> parameter_names, std::span<const Item> annotations) {
    if (parameter_names.empty() && annotations.empty()) return;
    auto *counts = new (arena.allocate(sizeof(Counts) + annotations.size_bytes() + parameter_names.size_bytes()))
        Counts{static_cast<uint32_t>(annotations.size()), static_cast<uint32_t>(parameter_names.size())};
    Item *end = std::uninitialized_copy(annotations.begin(), annotations.end(), reinterpret_cast<Item *>(counts + 1));
    std::uninitialized_copy(parameter_names.begin(), parameter_names.end(), reinterpret_cast<NameId *>(end));
    counts_ = counts;
}

std::strong_ordering Details::operator<=>(Details other) const {
    if (const int order = std::memcmp(counts_, other.counts_, sizeof(Counts)); order != 0) return order <=> 0;
    return std::memcmp(counts_ + 1, other.counts_ + 1, annotations().size_bytes() + parameter_names().size_bytes()) <=>
           0;
}

uint64_t key_of(const Description &description, const Graph &graph, const NodeMap<uint64_t> &keys) {
    uint64_t key = mix(mix(keys[description.type], graph.hash(description.name)), graph.hash(description.linkage_name));
    for (const NameId name : description.details.parameter_names()) key = mix(key, graph.hash(name));
    for (const Item &item : description.details.annotations()) key = mix(key, graph.hash(item.name) + item.value);
    return key;
}

} // namespace alvis
