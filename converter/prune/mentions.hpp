// All that the units say of functions and variables, with the mentions of each name in a list.
#pragma once

#include "converter/input.hpp"

namespace alvis {

// A unit, once its roots have their final meaning.
struct ReadUnit {
    const Input *input;
    const UnitFacts *facts;
    std::span<const NodeId> roots;
};

struct Mention {
    // What says where it is.
    enum class Source : uint8_t { claim, data, name };
    static constexpr uint32_t last = 0xffff'ffff;

    Description description;
    uint32_t unit;
    uint32_t fact;        // among its unit's claims or symbols
    uint32_t next = last; // of the same name
    Source source;
    bool is_from_chosen_source = false;
    bool is_first = false; // of its list; one that says where it is, if any does
};

// In the order of the units. Most repeats are left out.
std::vector<Mention> find_mentions(const Graph &graph, std::span<const ReadUnit> units);

} // namespace alvis
