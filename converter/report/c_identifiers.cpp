#include "converter/report/c_identifiers.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "dedup/hash.hpp"
#include "format/text.hpp"

namespace alvis {
namespace {

uint64_t hash_of(std::string_view name) { return XXH3_64bits(name.data(), name.size()); }

constexpr auto reserved_words = std::to_array<std::string_view>(
    {"auto",     "break",      "case",     "char",     "const",    "continue", "default",   "do",        "double",
     "else",     "enum",       "extern",   "float",    "for",      "goto",     "if",        "inline",    "int",
     "long",     "register",   "restrict", "return",   "short",    "signed",   "sizeof",    "static",    "struct",
     "switch",   "typedef",    "union",    "unsigned", "void",     "volatile", "while",     "asm",       "typeof",
     "_Bool",    "_Complex",   "_Atomic",  "_Float16", "_Float32", "_Float64", "_Float128", "_Float32x", "_Float64x",
     "__int128", "__float128", "linux",    "unix",     "i386"});

} // namespace

bool is_reserved(std::string_view name) {
    // Few other names have the same ends and length as one of them.
    constexpr auto slot_of = [](std::string_view word) {
        return mix(mix(word.size(), word.front() & 0xff), word.back() & 0xff) % 2048;
    };
    static constexpr auto is_likely = [slot_of] {
        std::array<bool, 2048> table{};
        for (const std::string_view word : reserved_words) table[slot_of(word)] = true;
        return table;
    }();
    return !name.empty() && is_likely[slot_of(name)] && std::ranges::find(reserved_words, name) != reserved_words.end();
}

std::string_view c_identifier(std::string_view name, std::string &changed) {
    static constexpr auto is_foreign = [] {
        std::array<uint8_t, 256> table{};
        for (unsigned c = 0; c < table.size(); c++)
            table[c] = c >= 0x80 || !format::is_word(static_cast<char>(c)) ? 1 : 0;
        return table;
    }();
    unsigned has_foreign = 0;
    for (const char c : name) has_foreign |= is_foreign[static_cast<uint8_t>(c)];
    const bool starts_with_digit = !name.empty() && format::is_digit(name[0]);
    if (has_foreign == 0 && !starts_with_digit && !is_reserved(name)) return name;
    changed.assign(starts_with_digit ? "_" : "").append(name);
    for (char &c : changed) c = is_foreign[static_cast<uint8_t>(c)] != 0 ? '_' : c;
    if (is_reserved(changed)) changed += '_';
    return changed;
}

NameSpace::NameSpace(std::size_t expected) {
    taken_.max_load_factor(0.75);
    taken_.reserve(expected);
}

std::string_view NameSpace::claim(std::string_view name) {
    name = c_identifier(name, changed_);
    for (uint64_t hash = 0; !taken_.insert(hash = hash_of(name)).second;)
        name = changed_ = fmt::format("{}___{}", name, 1 + ++repeats_[hash]);
    return name;
}

} // namespace alvis
