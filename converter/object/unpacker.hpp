#pragma once

#include <memory>

#include "converter/support/bytes.hpp"

namespace alvis {

// Decompresses a stream piece by piece.
class Unpacker {
public:
    Unpacker() = default;
    Unpacker(const Unpacker &) = delete;
    Unpacker &operator=(const Unpacker &) = delete;
    virtual ~Unpacker() = default;

    static std::unique_ptr<Unpacker> for_zlib(Bytes stream);
    static std::unique_ptr<Unpacker> for_zstd(Bytes stream);

    // False if the stream is damaged or too short. With `is_last`, also if it goes on, or has the wrong checksum.
    virtual bool fill(std::span<uint8_t> out, bool is_last) = 0;
    [[nodiscard]] virtual Bytes unread() const = 0;
};

} // namespace alvis
