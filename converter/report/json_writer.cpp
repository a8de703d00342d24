#include "converter/report/json_writer.hpp"

#include <array>

#include "format/utf8.hpp"

namespace alvis {

void JsonWriter::quote(std::string_view text) {
    static constexpr auto needs_care = [] {
        std::array<uint8_t, 256> table{};
        for (unsigned c = 0; c < table.size(); c++) table[c] = c < ' ' || c > '~' || c == '"' || c == '\\' ? 1 : 0;
        return table;
    }();
    unsigned care = 0;
    for (const char c : text) care |= needs_care[static_cast<uint8_t>(c)];
    if (care == 0) return out_.write("\"", text, "\"");
    format::write_json_string({text.data(), text.data() + text.size()},
                              [&](format::Text part) { out_.write(std::string_view(part.begin, part.end)); });
}

void JsonWriter::integer(std::string_view decimal) {
    constexpr std::string_view limit = "9007199254740992";
    const std::string_view digits = decimal.substr(decimal.starts_with('-') ? 1 : 0);
    const bool is_exact = digits.size() < limit.size() || (digits.size() == limit.size() && digits <= limit);
    is_exact ? out_.write(decimal) : out_.write("\"", decimal, "\"");
}

} // namespace alvis
