#include "converter/support/bytes.hpp"

#include "converter/support/error.hpp"

namespace alvis {

void fail_cut_short(std::string_view what) {
    fail("cut short or damaged: {} is incomplete; build or copy the file again", what);
}

std::string_view string_at(Bytes bytes, uint64_t offset, std::string_view what) {
    const std::string_view text = as_text(slice_from(bytes, offset, what));
    return text.substr(0, text.find('\0'));
}

ByteReader::Leb ByteReader::long_uleb(Bytes bytes, std::string_view what) {
    uint64_t value = 0;
    for (std::size_t at = 0; at < bytes.size(); at++) {
        if (at * 7 < 64) value |= uint64_t{bytes[at] & 0x7fU} << (at * 7);
        if (bytes[at] < 0x80) return {value, at + 1};
    }
    fail_cut_short(what);
}

ByteReader::Leb ByteReader::long_sleb(Bytes bytes, std::string_view what) {
    const auto [value, size] = long_uleb(bytes, what);
    const bool extends = size * 7 < 64 && (bytes[size - 1] & 0x40) != 0;
    return {extends ? value | ~uint64_t{0} << (size * 7) : value, size};
}

std::string_view ByteReader::string() {
    const std::string_view text = string_at(rest_, 0, what_);
    take(text.size() + 1);
    return text;
}

} // namespace alvis
