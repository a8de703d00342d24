// Finds an enum's enumerators in the data, by value and by name. A large enum has an index (spec/format.md, rule F13).
#pragma once

#include "loader/core/lists.hpp"
#include "loader/support/bytes.hpp"
#include "loader/support/uint128.hpp"

namespace alvis::runtime {

inline UInt128 get_bits(const alvis_enumerator &enumerator) {
    return {static_cast<uint64_t>(enumerator.value), static_cast<uint64_t>(enumerator.high)};
}

class EnumeratorIndex {
public:
    explicit EnumeratorIndex(alvis_type type) : list_(loader::list_of(type, loader::ListKind::enumerators)) {}

    static bool exists_for(size_t enumerator_count) {
        return enumerator_count > format::enumerator_order::most_without;
    }
    [[nodiscard]] uint32_t size() const { return list_.count; }
    alvis_enumerator operator[](uint32_t index) const { return loader::enumerator_in(list_, index); }

    // Each returns the first match, or size(). The index must exist.
    [[nodiscard]] uint32_t find_value(UInt128 bits) const;
    [[nodiscard]] uint32_t find_name(Text name) const;

private:
    // Negative if `enumerator` sorts before `key`, and 0 if it matches.
    using Compare = int (*)(const alvis_enumerator &enumerator, const void *key);
    uint32_t find_key(format::Column order, Compare compare, const void *key) const;

    loader::List list_;
};

} // namespace alvis::runtime
