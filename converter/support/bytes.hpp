// Checked reading and writing of binary files, in either byte order.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace alvis {

using Bytes = std::span<const uint8_t>;
using ByteVector = std::vector<uint8_t>;

inline std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char *>(bytes.data()), bytes.size()}; }
inline Bytes as_bytes(std::string_view text) { return {reinterpret_cast<const uint8_t *>(text.data()), text.size()}; }
inline ByteVector copy_of(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

// Of bytes that lie within `whole`.
inline uint64_t offset_in(Bytes whole, Bytes part) { return static_cast<uint64_t>(part.data() - whole.data()); }

inline bool mentions(Bytes bytes, std::string_view text) {
    return !bytes.empty() && memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr;
}

constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
    return alignment <= 1 ? value : (value + alignment - 1) / alignment * alignment;
}

// `what` names the part, as in "the section table".
[[noreturn]] void fail_cut_short(std::string_view what);

inline Bytes slice(Bytes bytes, uint64_t offset, uint64_t size, std::string_view what) {
    if (offset > bytes.size() || size > bytes.size() - offset) fail_cut_short(what);
    return bytes.subspan(offset, size);
}
inline Bytes slice_from(Bytes bytes, uint64_t offset, std::string_view what) {
    if (offset > bytes.size()) fail_cut_short(what);
    return bytes.subspan(offset);
}

// Up to the first NUL, or the end.
std::string_view string_at(Bytes bytes, uint64_t offset, std::string_view what);

// Numbers of up to eight bytes.
inline uint64_t load_number(Bytes bytes, std::endian order) {
    uint64_t value = 0;
    if (order == std::endian::little && std::endian::native == order && (bytes.size() == 4 || bytes.size() == 8)) {
        bytes.size() == 4 ? std::memcpy(&value, bytes.data(), 4) : std::memcpy(&value, bytes.data(), 8);
        return value;
    }
    for (std::size_t i = 0; i < bytes.size(); i++)
        value = value << 8 | bytes[order == std::endian::big ? i : bytes.size() - 1 - i];
    return value;
}
inline void store_number(std::span<uint8_t> bytes, uint64_t value, std::endian order) {
    if (order == std::endian::little && std::endian::native == order && bytes.size() == 4) {
        std::memcpy(bytes.data(), &value, 4);
        return;
    }
    for (std::size_t i = 0; i < bytes.size(); i++, value >>= 8)
        bytes[order == std::endian::big ? bytes.size() - 1 - i : i] = static_cast<uint8_t>(value);
}

// ByteReader and ByteWriter share `field`, so one function template describes a structure to both.
class ByteReader {
public:
    ByteReader(Bytes bytes, std::endian order, std::string_view what) : rest_(bytes), order_(order), what_(what) {}

    Bytes take(uint64_t size) {
        const Bytes taken = slice(rest_, 0, size, what_);
        rest_ = rest_.subspan(size);
        return taken;
    }
    uint64_t number(std::size_t size) { return load_number(take(size), order_); }
    template <class Number>
    Number read() {
        return static_cast<Number>(number(sizeof(Number)));
    }
    template <class Number>
    void field(Number &value, std::size_t size = sizeof(Number)) {
        value = static_cast<Number>(number(size));
    }
    uint64_t uleb() { return starts_with_short_leb() ? take(1)[0] : advance_by(long_uleb(rest_, what_)); }
    int64_t sleb() {
        return starts_with_short_leb() ? (take(1)[0] ^ 0x40) - 0x40
                                       : static_cast<int64_t>(advance_by(long_sleb(rest_, what_)));
    }
    std::string_view string();

    [[nodiscard]] Bytes rest() const { return rest_; }
    [[nodiscard]] bool at_end() const { return rest_.empty(); }

private:
    [[nodiscard]] bool starts_with_short_leb() const { return !rest_.empty() && rest_[0] < 0x80; }
    // These do not take `this`, so that a reader can live in registers.
    struct Leb {
        uint64_t value;
        std::size_t size;
    };
    static Leb long_uleb(Bytes bytes, std::string_view what);
    static Leb long_sleb(Bytes bytes, std::string_view what);
    uint64_t advance_by(Leb leb) {
        rest_ = rest_.subspan(leb.size);
        return leb.value;
    }

    Bytes rest_;
    std::endian order_;
    std::string_view what_;
};

class ByteWriter {
public:
    ByteWriter(ByteVector &out, std::endian order) : out_(out), order_(order) {}

    template <class Number>
    void field(const Number &value, std::size_t size = sizeof(Number)) {
        out_.resize(out_.size() + size);
        store_number(std::span(out_).last(size), static_cast<uint64_t>(value), order_);
    }
    void append(Bytes bytes) { out_.insert(out_.end(), bytes.begin(), bytes.end()); }

private:
    ByteVector &out_;
    std::endian order_;
};

} // namespace alvis
