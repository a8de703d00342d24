#include "converter/support/safe_text.hpp"

#include <fmt/format.h>

#include "format/utf8.hpp"

namespace alvis {

std::string printable(std::string_view text) {
    std::string safe;
    safe.reserve(text.size());
    while (!text.empty()) {
        const format::Text rest{text.data(), text.data() + text.size()};
        const std::size_t length = format::utf8_length(rest);
        const bool is_plain = length != 0 && !format::is_control(rest.begin, length);
        if (is_plain)
            safe += text.substr(0, length);
        else
            safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
        text.remove_prefix(is_plain ? length : 1);
    }
    return safe;
}

} // namespace alvis
