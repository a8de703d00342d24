#include "loader/serialize/json/scanner.hpp"

#include "format/utf8.hpp"

namespace alvis::runtime::json {
namespace {

#ifdef ALVIS_HAS_VECTORS
// Each byte is judged by the three before it.
[[gnu::always_inline]] inline Block match_invalid_utf8(Block current, Block previous, Block second_previous,
                                                       Block third_previous) {
    const auto is_at_least = [](Block block, Byte lead) {
        const auto mask = static_cast<signed char>(lead);
        return (block & mask) == mask;
    };
    const auto equals = [](Block block, Byte value) { return block == static_cast<signed char>(value); };
    const Block must_continue =
        is_at_least(previous, 0xc0) | is_at_least(second_previous, 0xe0) | is_at_least(third_previous, 0xf0);
    const Block is_below_a0 = current < static_cast<signed char>(0xa0);
    const Block is_below_90 = current < static_cast<signed char>(0x90);
    const Block is_overlong =
        equals(current & -2, 0xc0) | (equals(previous, 0xe0) & is_below_a0) | (equals(previous, 0xf0) & is_below_90);
    const Block is_no_character = (equals(previous, 0xed) & ~is_below_a0) | (equals(previous, 0xf4) & ~is_below_90) |
                                  (__builtin_bit_cast(UnsignedBlock, current) > 0xf4);
    return (must_continue ^ (current < static_cast<signed char>(0xc0))) | is_overlong | is_no_character;
}

[[gnu::always_inline]] inline Block match_invalid_utf8(const char *position) {
    return match_invalid_utf8(load<Block>(position), load<Block>(position - 1), load<Block>(position - 2),
                              load<Block>(position - 3));
}

// A zero, and then all but the last byte.
[[gnu::always_inline]] inline Block shift_bytes(Block block) {
    return __builtin_shufflevector(Block{}, block, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
}
#endif

} // namespace

bool is_valid_utf8(Text text) {
#ifdef ALVIS_HAS_VECTORS
    constexpr size_t lookbehind = 3;
    while (text.size() >= (3 * block_size) + lookbehind &&
           get_mask((load<Block>(text.begin) | load<Block>(text.begin + block_size)) < 0) == 0)
        text.begin += 2 * block_size;
    if (text.size() >= block_size + lookbehind) {
        const auto first = load<Block>(text.begin);
        const Block previous = shift_bytes(first);
        Block errors = match_invalid_utf8(first, previous, shift_bytes(previous), shift_bytes(shift_bytes(previous)));
        for (const char *position = text.begin + block_size; text.end - position > static_cast<ptrdiff_t>(block_size);
             position += block_size)
            errors |= match_invalid_utf8(position);
        errors |= match_invalid_utf8(text.end - block_size);
        const bool is_cut = static_cast<Byte>(text.end[-1]) >= 0xc0 || static_cast<Byte>(text.end[-2]) >= 0xe0 ||
                            static_cast<Byte>(text.end[-3]) >= 0xf0;
        return get_mask(errors) == 0 && !is_cut;
    }
#endif
    for (size_t length = 0; !text.empty(); text.begin += length)
        if (length = format::utf8_length(text); length == 0) return false;
    return true;
}

const char *skip_whitespace_run(const char *position, const char *end) {
#ifdef ALVIS_HAS_VECTORS
    for (; end - position >= static_cast<ptrdiff_t>(block_size); position += block_size) {
        const auto block = load<Block>(position);
        if (const uint64_t mask = get_mask(~((block == ' ') | (block == '\n') | (block == '\r') | (block == '\t')));
            mask != 0)
            return position + find_first(mask);
    }
#endif
    while (position != end && is_whitespace(*position)) position++;
    return position;
}

const char *count_commas(const char *position, Text text, size_t &count) {
    count = 0;
    size_t depth = 0;
    bool is_in_string = false;
    while (position < text.end) {
#ifdef ALVIS_HAS_VECTORS
        if (text.end - position >= static_cast<ptrdiff_t>(block_size)) {
            const auto block = load<Block>(position);
            const Block folded = block | 0x20; // brackets become braces
            const uint64_t stops = get_mask((folded == '{') | (folded == '}') | (block == '"') | (block == '\\'));
            // Only the commas before the first stop are counted here.
            uint64_t commas = depth == 0 && !is_in_string ? get_mask(block == ',') & ((stops & (0 - stops)) - 1) : 0;
            for (commas &= UINT64_MAX / ((1U << bits_per_byte) - 1); commas != 0; commas &= commas - 1) count++;
            position += stops != 0 ? find_first(stops) : block_size;
            if (stops == 0) continue;
        }
#endif
        const char character = *position++;
        if (character == '\\' && position != text.end) position++;
        if (character == '"') is_in_string = !is_in_string;
        if (is_in_string) continue;
        if (character == ',' && depth == 0) count++;
        if ((character | 0x20) == '{') depth++;
        if ((character | 0x20) == '}' && depth-- == 0) return position;
    }
    return text.end;
}

} // namespace alvis::runtime::json
