// Addresses, unaligned access and spans, with no C++ runtime.
#pragma once

#include "format/text.hpp"

namespace alvis::runtime {

using Byte = unsigned char;
using format::Text;

constexpr bool host_is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

template <class Value>
[[gnu::always_inline]] inline Value load(const void *address) {
    Value value;
    __builtin_memcpy(static_cast<void *>(&value), address, sizeof(Value));
    return value;
}

template <class Value>
[[gnu::always_inline]] inline void store(void *address, Value value) {
    __builtin_memcpy(address, static_cast<const void *>(&value), sizeof(Value));
}

inline uintptr_t to_integer(const void *address) { return reinterpret_cast<uintptr_t>(address); }
inline Byte *to_address(uintptr_t integer) { return reinterpret_cast<Byte *>(integer); }
// Wraps around, so `offset` may be negative and `address` null.
inline Byte *add_offset(const void *address, size_t offset) { return to_address(to_integer(address) + offset); }

template <class Number>
constexpr Number min(Number left, Number right) {
    return left < right ? left : right;
}
template <class Number>
constexpr Number max(Number left, Number right) {
    return left < right ? right : left;
}

template <class Element>
struct Span {
    Element *data = nullptr;
    size_t size = 0;

    [[nodiscard]] Element *begin() const { return data; }
    [[nodiscard]] Element *end() const { return data + size; }
    Element &operator[](size_t index) const { return data[index]; }
};

// Short ranges take two overlapping loads, which is quicker than a call to memcmp.
[[gnu::always_inline]] inline bool are_bytes_equal(const void *left, const void *right, size_t size) {
    const auto compare_ends = [&]<class Word>(Word) {
        const size_t last = size - sizeof(Word);
        return ((load<Word>(left) ^ load<Word>(right)) |
                (load<Word>(add_offset(left, last)) ^ load<Word>(add_offset(right, last)))) == 0;
    };
    if (size >= 8) return size <= 16 ? compare_ends(uint64_t{}) : __builtin_memcmp(left, right, size) == 0;
    if (size >= 4) return compare_ends(uint32_t{});
    if (size >= 2) return compare_ends(uint16_t{});
    return size == 0 || load<Byte>(left) == load<Byte>(right);
}

constexpr uint64_t mix_hash(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e37'79b9'7f4a'7c15;
    return (hash ^ hash >> 29) + 1;
}

} // namespace alvis::runtime
