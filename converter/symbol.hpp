// Functions and variables. They refer to the type graph, and nothing in it refers to them.
#pragma once

#include <optional>

#include "dedup/graph.hpp"

namespace alvis {

// A symbol's parameter names and annotations. They lie in an arena, and a copy shares them.
class Details {
public:
    Details() = default;
    Details(Arena &arena, std::span<const NameId> parameter_names, std::span<const Item> annotations);

    [[nodiscard]] std::span<const Item> annotations() const {
        return {reinterpret_cast<const Item *>(counts_ + 1), counts_->annotations};
    }
    [[nodiscard]] std::span<const NameId> parameter_names() const {
        return {reinterpret_cast<const NameId *>(std::to_address(annotations().end())), counts_->parameters};
    }
    void prefetch() const { __builtin_prefetch(counts_); }

    // An order that may differ from run to run.
    std::strong_ordering operator<=>(Details other) const;
    bool operator==(Details other) const { return counts_ == other.counts_ || std::is_eq(*this <=> other); }

private:
    // The lists follow it in memory.
    struct alignas(Item) Counts {
        uint32_t annotations;
        uint32_t parameters;
    };
    static constexpr Counts none{};

    const Counts *counts_ = &none;
};

// What the source says of a symbol.
struct Description {
    NameId linkage_name = NameId::none;
    NameId name = NameId::none;
    NodeId type{0xffff'ffff}; // known once the types are deduplicated
    uint16_t flags = 0;       // alvis_symbol_flag
    Details details;

    [[nodiscard]] bool has(unsigned flag) const { return (flags & flag) != 0; }
    [[nodiscard]] NameId linker_name() const { return linkage_name != NameId::none ? linkage_name : name; }
    auto operator<=>(const Description &) const = default;
};

// The same in every run, to break ties with. `keys` are those of the types (dedup/minimize.hpp).
uint64_t key_of(const Description &description, const Graph &graph, const NodeMap<uint64_t> &keys);

struct Extent {
    uint64_t start = 0;
    uint64_t size = 0;

    auto operator<=>(const Extent &) const = default;
};

// Where a symbol lies in a named section: what BTF's DATASEC holds.
struct Placement {
    NameId section = NameId::none;
    uint64_t offset = 0;
    uint64_t size = 0;

    bool operator==(const Placement &) const = default;
};

struct Symbol : Description {
    std::optional<Extent> entry;    // for a thread-local, its offset
    std::vector<Extent> other_code; // cold parts and clones
    Placement placement;
    bool is_from_chosen_source = false;
};

} // namespace alvis
