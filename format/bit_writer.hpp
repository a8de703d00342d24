#pragma once

#include <stddef.h>
#include <stdint.h>

namespace alvis::format {

// Writes cells as View reads them. It stores whole words, so the buffer needs eight spare bytes. Freestanding.
class BitWriter {
public:
    explicit BitWriter(unsigned char *out) : out_(out) {}

    // `value` has no bits above `width`.
    void put(uint64_t value, unsigned width) {
        word_ |= value << used_;
        if (used_ + width < 64) {
            used_ += width;
            return;
        }
        flush();
        out_ += 8;
        word_ = used_ == 0 ? 0 : value >> (64 - used_);
        used_ = used_ + width - 64;
    }
    void flush() {
        const uint64_t little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word_ : __builtin_bswap64(word_);
        __builtin_memcpy(out_, &little, sizeof little);
    }

private:
    unsigned char *out_;
    uint64_t word_ = 0;
    unsigned used_ = 0;
};

} // namespace alvis::format
