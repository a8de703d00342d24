// The tables that hold or index text.
#pragma once

#include <string_view>

#include "format/image_writer.hpp"

namespace alvis::format {

// Writes the string pool, and returns each text's offset. Earlier texts get lower offsets, and so narrower columns.
// Equal texts are stored once, and a text that ends another is stored within it.
std::vector<uint32_t> write_strings(ImageWriter &image, std::span<const std::string_view> texts);

// `leaves` are those of types 1, 2 and so on, and are sorted.
void write_name_index(ImageWriter &image, std::span<const std::string_view> leaves);

// `names` are those of the symbols, and are sorted.
void write_symbol_names(ImageWriter &image, std::span<const std::string_view> names);

} // namespace alvis::format
