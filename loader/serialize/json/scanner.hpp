// Scans JSON text 16 bytes at a time, with SSE2 or NEON. Elsewhere, and for what is left at the end of a buffer, it
// goes byte by byte. Nothing here reads outside the text that it is given.
#pragma once

#include "loader/support/bytes.hpp"

#if defined(__SSE2__) || (defined(__aarch64__) && !defined(__AARCH64EB__))
#define ALVIS_HAS_VECTORS
#endif

namespace alvis::runtime::json {

constexpr size_t block_size = 16;

constexpr bool is_whitespace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
// A string cannot hold it without an escape.
constexpr bool needs_escape(char c) { return static_cast<Byte>(c) < 0x20 || c == '"' || c == '\\'; }
constexpr bool is_plain_ascii(char c) { return !needs_escape(c) && static_cast<Byte>(c) < 0x80; }

#ifdef ALVIS_HAS_VECTORS
using Block = signed char __attribute__((vector_size(block_size)));
using UnsignedBlock = Byte __attribute__((vector_size(block_size)));
using WordBlock = uint64_t __attribute__((vector_size(block_size)));

// `matches` has all ones or all zeros in each byte. The mask has `bits_per_byte` bits for each.
#ifdef __SSE2__
constexpr unsigned bits_per_byte = 1;
[[gnu::always_inline]] inline uint64_t get_mask(Block matches) {
    using CharacterBlock = char __attribute__((vector_size(block_size)));
    return static_cast<unsigned>(__builtin_ia32_pmovmskb128(__builtin_bit_cast(CharacterBlock, matches)));
}
#else
constexpr unsigned bits_per_byte = 4;
[[gnu::always_inline]] inline uint64_t get_mask(Block matches) {
    using HalfwordBlock = uint16_t __attribute__((vector_size(block_size)));
    using HalfBlock = Byte __attribute__((vector_size(block_size / 2)));
    return __builtin_bit_cast(uint64_t,
                              __builtin_convertvector(__builtin_bit_cast(HalfwordBlock, matches) >> 4, HalfBlock));
}
#endif

[[gnu::always_inline]] inline size_t find_first(uint64_t mask) {
    return static_cast<size_t>(__builtin_ctzll(mask)) / bits_per_byte;
}
// As signed numbers, the bytes of UTF-8 sequences are below the control characters.
[[gnu::always_inline]] inline Block match_special(Block block) {
    return (block < 0x20) | (block == '"') | (block == '\\');
}
[[gnu::always_inline]] inline Block match_escaped(Block block) {
    return ((block & -0x20) == 0) | (block == '"') | (block == '\\');
}
#endif

// The first byte from `position` on that needs an escape, or with `stops_at_non_ascii` that is not ASCII; or the end.
// `text` is the whole buffer.
template <bool stops_at_non_ascii>
[[gnu::always_inline]] inline const char *find_special(const char *position, Text text) {
#ifdef ALVIS_HAS_VECTORS
    const auto match = [](const char *start) {
        return get_mask(stops_at_non_ascii ? match_special(load<Block>(start)) : match_escaped(load<Block>(start)));
    };
    for (; text.end - position >= static_cast<ptrdiff_t>(block_size); position += block_size)
        if (const uint64_t mask = match(position); mask != 0) return position + find_first(mask);
    if (text.size() >= block_size && position != text.end) {
        const uint64_t mask =
            match(text.end - block_size) >> ((block_size - static_cast<size_t>(text.end - position)) * bits_per_byte);
        return mask != 0 ? position + find_first(mask) : text.end;
    }
#endif
    while (position != text.end && (stops_at_non_ascii ? is_plain_ascii(*position) : !needs_escape(*position)))
        position++;
    return position;
}

// Without a call, for the sizes that most strings have.
[[gnu::always_inline]] inline void copy_short(char *target, const char *source, size_t size) {
    const auto copy_ends = [&]<class Word>(Word) {
        const auto last = load<Word>(source + size - sizeof(Word));
        store(target, load<Word>(source));
        store(target + size - sizeof(Word), last);
    };
    struct TwoWords {
        uint64_t words[2];
    };
    if (size > 32) return static_cast<void>(__builtin_memmove(target, source, size));
    if (size >= 16) return copy_ends(TwoWords{});
    if (size >= 8) return copy_ends(uint64_t{});
    if (size >= 4) return copy_ends(uint32_t{});
    if (size >= 2) return copy_ends(uint16_t{});
    if (size != 0) *target = *source;
}

bool is_valid_utf8(Text text);
const char *skip_whitespace_run(const char *position, const char *end);
// The commas at the top level of an array, from `position` to its end, which it returns. It checks no syntax.
const char *count_commas(const char *position, Text text, size_t &count);

} // namespace alvis::runtime::json
