// Puts records and strings together into BTF's container. writer.cpp says which.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include <tsl/robin_map.h>

#include "converter/btf/btf.hpp"
#include "converter/support/bytes.hpp"
#include "converter/support/error.hpp"
#include "dedup/arena.hpp"
#include "dedup/hash.hpp"

namespace alvis::btf {

using Words = std::vector<uint32_t>;
constexpr uint64_t max_word = UINT32_MAX;

class PieceBuilder {
public:
    // For a text that the caller asks for only once.
    uint32_t new_string(std::string_view text) {
        const auto offset = static_cast<uint32_t>(strings_.size());
        (strings_ += text) += '\0';
        return offset;
    }
    uint32_t string(std::string_view text) {
        const auto [known, is_new] = offsets_.try_emplace(std::string(text));
        if (is_new) known.value() = new_string(text);
        return known->second;
    }

    // A type's number may be needed before its contents are known.
    uint32_t reserve() {
        records_.emplace_back();
        return static_cast<uint32_t>(records_.size());
    }
    void fill(uint32_t id, const Words &words) { records_[id - 1] = arena_.copy<uint32_t>(words); }
    uint32_t add(const Words &words) {
        const uint32_t id = reserve();
        fill(id, words);
        return id;
    }
    uint32_t add_once(const Words &words) {
        uint32_t &id = shared_[XXH3_64bits(words.data(), words.size() * sizeof(uint32_t))];
        if (id == 0 || !std::ranges::equal(records_[id - 1], words)) id = add(words);
        return id;
    }

    [[nodiscard]] ByteVector finish(std::endian order) const {
        uint64_t types_size = 0;
        for (const std::span<const uint32_t> words : records_) types_size += words.size_bytes();
        if (types_size + strings_.size() > max_word) fail("its BTF would exceed 4 GiB; use --format=alvis");
        ByteVector bytes;
        bytes.reserve(header_size + types_size + strings_.size());
        ByteWriter writer(bytes, order);
        writer.field(magic);
        writer.field(version);
        writer.field(uint8_t{0});
        for (const uint64_t word :
             {uint64_t{header_size}, uint64_t{0}, types_size, types_size, uint64_t{strings_.size()}})
            writer.field(word, 4);
        bytes.resize(header_size + types_size);
        for (uint8_t *next = bytes.data() + header_size; const std::span<const uint32_t> words : records_)
            for (const uint32_t word : words) store_number({std::exchange(next, next + 4), 4}, word, order);
        writer.append(as_bytes(strings_));
        return bytes;
    }

private:
    Arena arena_;
    std::vector<std::span<const uint32_t>> records_;
    tsl::robin_map<uint64_t, uint32_t> shared_; // by hash
    std::string strings_{'\0'};
    tsl::robin_map<std::string, uint32_t> offsets_{{"", 0}};
};

inline Words head(uint32_t name, TypeKind kind, uint64_t count, uint64_t size_or_type, bool flag = false) {
    Words words;
    words.reserve(8 + (3 * count)); // for all that follows
    words = {name, uint32_t{flag} << 31 | static_cast<uint32_t>(kind) << 24 | static_cast<uint32_t>(count),
             static_cast<uint32_t>(size_or_type)};
    return words;
}

template <class... Values>
Words &append(Words &words, Values... values) {
    (words.push_back(static_cast<uint32_t>(values)), ...);
    return words;
}

} // namespace alvis::btf
