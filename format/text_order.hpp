// Sorts many short strings, several times as fast as comparing them does.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace alvis::format {

enum class Direction : uint8_t { forwards, backwards };

struct TextOrder {
    std::vector<uint32_t> indexes;
    std::vector<std::pair<uint32_t, uint32_t>> ties; // the start and end of each run of equal texts, in no fixed order
};

// By the order of their bytes, read in that direction. Texts hold no NUL.
TextOrder text_order(std::span<const std::string_view> texts, Direction direction);

} // namespace alvis::format
