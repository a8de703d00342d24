// Undoes converter/data/compress.cpp. spec/format.md, "Compression", has the layout.
#include <stdlib.h>
#include <zstd.h>

#include "format/checksum.hpp"
#include "format/view.hpp"
#include "loader/core/open.hpp"

namespace alvis::loader {
namespace {

namespace header = format::header;
namespace packing = format::packing;
using format::View;

class Stream {
public:
    Stream(const unsigned char *begin, const unsigned char *end) : at_(begin), end_(end) {}

    // Past the end it gives zeros, which the checksum then rejects.
    uint64_t number() {
        uint64_t value = 0;
        for (unsigned shift = 0; at_ != end_; shift += 7) {
            if (shift < 64) value |= uint64_t{*at_ & 0x7fU} << shift;
            if (*at_++ < 0x80) break;
        }
        return value;
    }
    uint64_t fixed(unsigned size) {
        uint64_t value = 0;
        for (unsigned byte = 0; byte < size && at_ != end_; byte++) value |= uint64_t{*at_++} << (8 * byte);
        return value;
    }
    Stream take(uint64_t size) {
        const unsigned char *begin = at_;
        at_ += size < static_cast<uint64_t>(end_ - at_) ? size : static_cast<uint64_t>(end_ - at_);
        return {begin, at_};
    }
    void copy_to(unsigned char *out) const { __builtin_memcpy(out, at_, static_cast<size_t>(end_ - at_)); }

private:
    const unsigned char *at_;
    const unsigned char *end_;
};

void store(unsigned char *out, uint64_t value, unsigned size) {
    for (unsigned byte = 0; byte < size; byte++) out[byte] = static_cast<unsigned char>(value >> (8 * byte));
}

void unpack_column(const View &view, Column column, Stream &streams, unsigned char *table) {
    const unsigned start = view.column_start(column.table, column.index);
    const unsigned width = view.column_start(column.table, column.index + 1) - start;
    if (width == 0) return;
    Stream rises = streams.take(streams.number());
    Stream repeats = streams.take(streams.number());
    const uint64_t row_bits = view.row_bits(column.table);
    uint64_t highest = 0;
    for (uint64_t row = 0, count = view.rows(column.table); row < count; row++) {
        const uint64_t rise = rises.number();
        uint64_t value = rise != 0 ? highest += rise : repeats.fixed((width + 7) / 8);
        const uint64_t bit = (row * row_bits) + start;
        unsigned char *byte = table + (bit / 8);
        *byte |= static_cast<unsigned char>(value << (bit % 8));
        // The padding after the tables leaves room for a value that is too wide.
        for (value >>= 8 - (bit % 8); value != 0; value >>= 8) *++byte |= static_cast<unsigned char>(value);
    }
}

bool unpack_tables(unsigned char *data, size_t size, Stream streams) {
    const View view(data);
    const size_t directory_end = header::directory + (data[header::table_count] * format::descriptor::size);
    for (unsigned index = 0; index < data[header::table_count]; index++) {
        const auto table = static_cast<Table>(index);
        if (view.rows(table) == 0) continue;
        // Later tables are unpacked too, for the checksum's sake.
        if (!view.table_fits(table, size) || view.bytes(table) < data + directory_end) return false;
        auto *bytes = const_cast<unsigned char *>(view.bytes(table));
        if (format::is_bytes(table))
            streams.take(view.rows(table)).copy_to(bytes);
        else
            for (uint8_t column = 0; column < format::max_columns; column++)
                unpack_column(view, {table, column}, streams, bytes);
    }
    return view.directory_is_sound(size) && format::checksum_of(data, size) == view.field<uint64_t>(header::checksum);
}

// Loaded modules' data. Markers keep pointers into it, so it is never freed, and a module loaded again finds it here.
struct Resident {
    const Resident *next;
    Region data;
};
const Resident *residents = nullptr;

const Resident *find_resident(const Resident *first, uint64_t checksum, size_t size) {
    while (first != nullptr &&
           (first->data.size != size || View(first->data.begin).field<uint64_t>(header::checksum) != checksum))
        first = first->next;
    return first;
}

void release(const void *data) { free(static_cast<Resident *>(const_cast<void *>(data)) - 1); }

// Of threads that unpack the same data at once, the first wins.
Region make_resident(Resident *fresh) {
    const auto checksum = View(fresh->data.begin).field<uint64_t>(header::checksum);
    fresh->next = __atomic_load_n(&residents, __ATOMIC_ACQUIRE);
    do {
        if (const Resident *earlier = find_resident(fresh->next, checksum, fresh->data.size))
            return free(fresh), earlier->data;
    } while (!__atomic_compare_exchange_n(&residents, &fresh->next, fresh, false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE));
    return fresh->data;
}

alvis_status unpack(Region packed, bool is_resident, Region &unpacked) {
    const View view(packed.begin);
    const size_t directory_end =
        header::directory + (view.field<uint8_t>(header::table_count) * format::descriptor::size);
    if (packed.size < directory_end + packing::frames) return ALVIS_DAMAGED;
    const auto size = view.field<uint32_t>(header::unpacked_size);
    const auto checksum = view.field<uint64_t>(directory_end + packing::unpacked_checksum);
    const auto streams_size = view.field<uint32_t>(directory_end + packing::streams_size);
    if (const Resident *known =
            is_resident ? find_resident(__atomic_load_n(&residents, __ATOMIC_ACQUIRE), checksum, size) : nullptr)
        return unpacked = known->data, ALVIS_OK;
    if (format::checksum_of(packed.begin, packed.size) != view.field<uint64_t>(header::checksum) ||
        size < directory_end || uint64_t{size} * 2 > SIZE_MAX || size > packed.size * packing::max_ratio ||
        streams_size > packed.size * packing::max_ratio)
        return ALVIS_DAMAGED;

    auto *block = static_cast<Resident *>(calloc(1, sizeof(Resident) + size));
    auto *streams = static_cast<unsigned char *>(malloc(size_t{streams_size} + 1));
    alvis_status status = ALVIS_UNREADABLE;
    if (block != nullptr && streams != nullptr) {
        auto *data = reinterpret_cast<unsigned char *>(block + 1);
        block->data = {data, size};
        __builtin_memcpy(data, packed.begin, directory_end);
        store(data + header::checksum, checksum, 8);
        store(data + header::size, size, 4);
        store(data + header::unpacked_size, 0, 4);
        data[header::flags] ^= header::compressed;
        const size_t frames = directory_end + packing::frames;
        const bool is_whole =
            ZSTD_decompress(streams, streams_size, packed.begin + frames, packed.size - frames) == streams_size;
        status = is_whole && unpack_tables(data, size, {streams, streams + streams_size}) ? ALVIS_OK : ALVIS_DAMAGED;
    }
    free(streams);
    if (status != ALVIS_OK) return free(block), status;
    unpacked = is_resident ? make_resident(block) : block->data;
    return ALVIS_OK;
}

constexpr Unpacker zstd_unpacker{unpack, release};

} // namespace
} // namespace alvis::loader

extern "C" void alvis_set_unpacker_(const alvis::loader::Unpacker *layer);

// Returning the tag keeps it in the program.
extern "C" const char *alvis_start_zstd_() {
    alvis_set_unpacker_(&alvis::loader::zstd_unpacker);
    return alvis::format::packing::layer_tag;
}
