// Names come from the input, and may hold anything. They must stay text wherever they are written.
#pragma once

#include <string>
#include <string_view>

namespace alvis {

// Control characters and bytes that are not UTF-8 become \xNN.
std::string printable(std::string_view text);

} // namespace alvis
