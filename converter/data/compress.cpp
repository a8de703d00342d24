// zstd finds little in bit-packed rows, so each column becomes two streams of bytes. Strings and types are numbered in
// the order of first use: a cell is mostly a small rise above all before it, or else a repeat of an earlier one.
#include "converter/data/compress.hpp"

#include <zstd.h>

#include <algorithm>

#include "converter/support/error.hpp"
#include "format/image_writer.hpp"
#include "format/view.hpp"

namespace alvis {
namespace {

namespace header = format::header;

void append_number(ByteVector &bytes, uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<uint8_t>(value | 0x80));
    bytes.push_back(static_cast<uint8_t>(value));
}

// Each large stream gets a frame, and with it a model, of its own.
class Frames {
public:
    void add(Bytes stream, bool has_length) {
        constexpr std::size_t worth_a_frame = 2048;
        constexpr std::size_t largest_frame = 1 << 20; // so that threads can share the work
        if (has_length) append_number(frames_.back(), stream.size());
        for (; !stream.empty(); stream = stream.subspan(std::min(stream.size(), largest_frame))) {
            if (frames_.back().size() >= worth_a_frame) frames_.emplace_back();
            ByteWriter(frames_.back(), std::endian::little)
                .append(stream.first(std::min(stream.size(), largest_frame)));
        }
    }

    [[nodiscard]] uint64_t size() const {
        uint64_t total = 0;
        for (const ByteVector &frame : frames_) total += frame.size();
        return total;
    }

    void compress_into(ByteVector &out, Jobs jobs) {
        // Level 9 is five times as fast, but its output is 6% larger.
        constexpr int level = 17;
        // The largest go first, so that the threads end together.
        std::vector<ByteVector *> queue;
        for (ByteVector &frame : frames_) queue.push_back(&frame);
        std::ranges::sort(queue, std::greater(), &ByteVector::size);
        parallel_for(queue.size(), jobs, [&](std::size_t index, unsigned) {
            ByteVector &frame = *queue[index];
            ByteVector packed(ZSTD_compressBound(frame.size()));
            const std::size_t packed_size =
                ZSTD_compress(packed.data(), packed.size(), frame.data(), frame.size(), level);
            if (ZSTD_isError(packed_size) != 0) fail("zstd failed: {}", ZSTD_getErrorName(packed_size));
            packed.resize(packed_size);
            frame = std::move(packed);
        });
        for (const ByteVector &frame : frames_) out.insert(out.end(), frame.begin(), frame.end());
    }

private:
    std::vector<ByteVector> frames_{1};
};

void add_column(const format::View &view, format::Column column, Frames &frames) {
    const unsigned width =
        view.column_start(column.table, column.index + 1) - view.column_start(column.table, column.index);
    if (width == 0) return;
    ByteVector rises;
    ByteVector repeats;
    uint64_t highest = 0;
    for (uint32_t row = 0; row < view.rows(column.table); row++) {
        const uint64_t value = view.cell(column, row);
        append_number(rises, value > highest ? value - highest : 0);
        if (value <= highest) ByteWriter(repeats, std::endian::little).field(value, (width + 7) / 8);
        highest = std::max(highest, value);
    }
    frames.add(rises, true);
    frames.add(repeats, true);
}

} // namespace

ByteVector compress(const Database &database, Jobs jobs) {
    const Bytes plain = database.bytes();
    const format::View view(plain.data());
    if (plain[header::table_count] > format::table_count)
        fail("its type data has tables of a later version; compress it with that version");
    Frames frames;
    for (unsigned index = 0; index < format::table_count; index++) {
        const auto table = static_cast<format::Table>(index);
        if (view.rows(table) == 0) continue;
        if (format::is_bytes(table))
            frames.add({view.bytes(table), view.rows(table)}, false);
        else
            for (uint8_t column = 0; column < format::max_columns; column++) add_column(view, {table, column}, frames);
    }
    const uint64_t streams_size = frames.size();
    ByteVector packed;
    ByteWriter writer(packed, std::endian::little);
    writer.append(plain.first(header::directory + (plain[header::table_count] * format::descriptor::size)));
    writer.field(view.field<uint64_t>(header::checksum));
    writer.field(streams_size, 4);
    frames.compress_into(packed, jobs);
    if (packed.size() >= plain.size() || streams_size > UINT32_MAX ||
        std::max<uint64_t>(streams_size, plain.size()) > packed.size() * format::packing::max_ratio)
        return {plain.begin(), plain.end()};
    packed[header::flags] |= header::compressed;
    format::store_field(packed, header::unpacked_size, 4, plain.size());
    format::seal(packed);
    return packed;
}

} // namespace alvis
