// Where DWARF says that code and data are. What it says may be stale: prune/placement.hpp decides.
#pragma once

#include "converter/dwarf/unit_index.hpp"
#include "converter/input.hpp"

namespace alvis::dwarf {

// A function's ranges, the one that the compiler lists first in front.
void read_code_ranges(const UnitIndex &unit, const Entry &function, std::vector<Extent> &ranges);

struct StaticLocation {
    uint64_t address = 0;
    Claim::Form form = Claim::Form::plain;
};
// Empty for a variable on the stack, in a register or nowhere.
std::optional<StaticLocation> static_location(const Entry &variable);

struct MemberLocation {
    uint64_t bytes = 0;
    bool is_virtual = false; // `bytes` leads back from the vtable pointer's target to the offset
};
// Empty if only a run-time expression knows it.
std::optional<MemberLocation> member_location(const Entry &member);

} // namespace alvis::dwarf
