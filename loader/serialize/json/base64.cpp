#include "loader/serialize/json/base64.hpp"

namespace alvis::runtime::json {
namespace {

constexpr char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr Byte invalid_digit = 0xff;

struct DigitValues {
    Byte values[256];
};
constexpr DigitValues digit_values = [] {
    DigitValues table{};
    for (Byte &value : table.values) value = invalid_digit;
    for (Byte index = 0; index < 64; index++) table.values[static_cast<Byte>(alphabet[index])] = index;
    table.values[static_cast<Byte>('-')] = 62;
    table.values[static_cast<Byte>('_')] = 63;
    return table;
}();

} // namespace

void write_base64(OutputBuffer &out, Span<const Byte> bytes) {
    char *position = out.get_position();
    for (size_t index = 0; index < bytes.size; index += 3) {
        const size_t size = min<size_t>(bytes.size - index, 3);
        const unsigned group = unsigned{bytes[index]} << 16 | (size > 1 ? unsigned{bytes[index + 1]} << 8 : 0U) |
                               (size > 2 ? bytes[index + 2] : 0U);
        position = out.reserve(position, 4);
        for (size_t digit = 0; digit < 4; digit++)
            *position++ = digit <= size ? alphabet[group >> (18 - (6 * digit)) & 63] : '=';
    }
    out.set_position(position);
}

size_t decode_base64(Text text, Byte *bytes) {
    for (int padding = text.size() % 4 == 0 ? 2 : 0; padding != 0 && !text.empty() && text.end[-1] == '='; padding--)
        text.end--;
    size_t size = 0;
    unsigned bits = 0;
    unsigned bit_count = 0;
    for (; !text.empty(); text.begin++) {
        const Byte value = digit_values.values[static_cast<Byte>(*text.begin)];
        if (value == invalid_digit) return SIZE_MAX;
        bits = bits << 6 | value;
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        bytes[size++] = static_cast<Byte>(bits >> bit_count);
    }
    return bit_count != 6 ? size : SIZE_MAX;
}

} // namespace alvis::runtime::json
