// JSON's punctuation. What is inlined is so that a key is copied as a constant.
#pragma once

#include <utility>

#include "converter/report/output.hpp"

namespace alvis {

class JsonWriter {
public:
    enum class Style : uint8_t { one_line, line_each };

    explicit JsonWriter(Output &out) : out_(out) {}

    // `write` adds the keys.
    void object(auto write) {
        out_.write("{");
        is_first_key_ = true;
        write();
        out_.write("}");
        is_first_key_ = false;
    }

    // These start with their key.
    [[gnu::always_inline]] void key(std::string_view name) {
        std::exchange(is_first_key_, false) ? out_.write("\"", name, "\": ") : out_.write(", \"", name, "\": ");
    }
    [[gnu::always_inline]] void text(std::string_view name, std::string_view value) {
        key(name);
        quote(value);
    }
    [[gnu::always_inline]] void number(std::string_view name, std::integral auto value) {
        key(name);
        std::in_range<int32_t>(value) ? out_.number(value) : integer(fmt::format_int(value).c_str());
    }
    void number(std::string_view name, std::string_view decimal) {
        key(name);
        integer(decimal);
    }
    void flag(std::string_view name) {
        key(name);
        out_.write("true");
    }
    void list(std::string_view name, auto &&range, auto write, Style style = Style::one_line) {
        key(name);
        out_.write("[");
        for (bool is_first = true; const auto &element : range) {
            if (!std::exchange(is_first, false)) style == Style::one_line ? out_.write(", ") : out_.write(",");
            if (style == Style::line_each) out_.write("\n  ");
            write(element);
        }
        out_.write("]");
    }
    void objects(std::string_view name, auto &&range, auto write, Style style = Style::one_line) {
        list(name, range, [&](const auto &element) { object([&] { write(element); }); }, style);
    }

private:
    void quote(std::string_view text);
    // A string beyond 2^53, where JavaScript would round a number.
    void integer(std::string_view decimal);

    Output &out_;
    bool is_first_key_ = true;
};

} // namespace alvis
