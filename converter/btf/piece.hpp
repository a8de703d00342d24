// BTF's container: a header, numbered records and strings. reader.cpp gives the records their meaning.
#pragma once

#include "converter/btf/btf.hpp"
#include "converter/support/bytes.hpp"

namespace alvis::btf {

bool is_btf(Bytes bytes);
// Whether its types and strings are numbered after those of a base.
bool is_split(Bytes bytes);

struct Record {
    uint32_t name = 0;
    TypeKind kind{};
    bool flag = false;
    uint32_t count = 0;
    uint32_t size_or_type = 0;
    Bytes rest;
};

// The types and strings of one piece, after those of its base.
class Piece {
public:
    // Returns what follows the piece.
    Bytes append(Bytes bytes);

    [[nodiscard]] std::endian order() const { return order_; }
    [[nodiscard]] std::span<const Record> records() const { return records_; }
    // Throws if there is none, or if it is of a kind that is only stepped over.
    [[nodiscard]] const Record &record(uint64_t id) const;
    [[nodiscard]] ByteReader rest_of(const Record &record) const;
    [[nodiscard]] std::string_view string(uint64_t offset) const;
    // BTF does not state it. It is that of `long`, or else what the structs leave room for.
    [[nodiscard]] uint8_t pointer_size() const;

private:
    [[nodiscard]] bool has_narrow_pointer(const Record &structure) const;

    std::endian order_ = std::endian::little;
    std::vector<Bytes> strings_;
    std::vector<Record> records_{1};
};

} // namespace alvis::btf
