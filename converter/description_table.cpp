#include "converter/description_table.hpp"

#include <algorithm>

namespace alvis {

void DescriptionTable::prefetch(std::span<const NameId> names) {
    for (const NameId name : names) __builtin_prefetch(&latest_of(name));
    for (const NameId name : names) __builtin_prefetch(&(*this)[latest_of(name)]);
    for (const NameId name : names) (*this)[latest_of(name)].details.prefetch();
}

DescriptionId DescriptionTable::add(Description description, std::span<const NameId> parameter_names,
                                    std::span<const Item> annotations) {
    DescriptionId &latest = latest_of(description.linker_name());
    // Not memcmp, whose wide loads would wait for the names to be stored.
    const auto is_equal = [](const auto &a, const auto &b) { return a == b; };
    if (const Description &known = (*this)[latest];
        known.name == description.name && known.linkage_name == description.linkage_name &&
        known.flags == description.flags &&
        std::ranges::equal(known.details.parameter_names(), parameter_names, is_equal) &&
        std::ranges::equal(known.details.annotations(), annotations))
        return latest;
    description.details = Details(*arena_, parameter_names, annotations);
    const DescriptionId id = latest = DescriptionId{static_cast<uint32_t>(all_.size())};
    all_.push_back(description);
    if (all_.size() * 2 > latest_.size()) {
        latest_.assign(latest_.size() * 4, DescriptionId::none);
        all_.reserve((latest_.size() / 2) + 1);
        for (uint32_t index = 1; index < all_.size(); index++)
            latest_of(all_[index].linker_name()) = DescriptionId{index};
    }
    return id;
}

} // namespace alvis
