#include "converter/object/unpacker.hpp"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>

namespace alvis {
namespace {

class ZlibUnpacker : public Unpacker {
public:
    explicit ZlibUnpacker(Bytes stream) : rest_(stream) {
        isal_inflate_init(&state_);
        state_.crc_flag = ISAL_ZLIB;
    }

    bool fill(std::span<uint8_t> out, bool is_last) override {
        constexpr std::size_t most = 1 << 30; // its counts have 32 bits
        while (!out.empty() || (is_last && state_.block_state != ISAL_BLOCK_FINISH)) {
            state_.next_in = const_cast<uint8_t *>(rest_.data());
            state_.avail_in = static_cast<uint32_t>(std::min(rest_.size(), most));
            state_.next_out = out.data();
            state_.avail_out = static_cast<uint32_t>(std::min(out.size(), most));
            if (isal_inflate(&state_) != ISAL_DECOMP_OK) return false;
            const auto taken = static_cast<std::size_t>(state_.next_in - rest_.data());
            const auto given = static_cast<std::size_t>(state_.next_out - out.data());
            if (taken + given == 0) return out.empty() && state_.block_state == ISAL_BLOCK_FINISH;
            rest_ = rest_.subspan(taken);
            out = out.subspan(given);
        }
        return true;
    }
    [[nodiscard]] Bytes unread() const override { return rest_; }

private:
    Bytes rest_;
    inflate_state state_;
};

class ZstdUnpacker : public Unpacker {
public:
    explicit ZstdUnpacker(Bytes stream) : in_{stream.data(), stream.size(), 0} {
        if (!context_) throw std::bad_alloc();
    }

    bool fill(std::span<uint8_t> bytes, bool is_last) override {
        ZSTD_outBuffer out{bytes.data(), bytes.size(), 0};
        // A linker may write several frames.
        while (out.pos != out.size || (is_last && (is_in_frame_ || in_.pos != in_.size))) {
            const std::size_t before = in_.pos + out.pos;
            const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in_);
            if (ZSTD_isError(result) != 0 || in_.pos + out.pos == before) return false;
            is_in_frame_ = result != 0;
        }
        return true;
    }
    [[nodiscard]] Bytes unread() const override {
        return Bytes(static_cast<const uint8_t *>(in_.src), in_.size).subspan(in_.pos);
    }

private:
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
    ZSTD_inBuffer in_;
    bool is_in_frame_ = false;
};

} // namespace

std::unique_ptr<Unpacker> Unpacker::for_zlib(Bytes stream) { return std::make_unique<ZlibUnpacker>(stream); }
std::unique_ptr<Unpacker> Unpacker::for_zstd(Bytes stream) { return std::make_unique<ZstdUnpacker>(stream); }

} // namespace alvis
