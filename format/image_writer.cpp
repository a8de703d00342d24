#include "format/image_writer.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <stdexcept>

#include "format/bit_writer.hpp"
#include "format/checksum.hpp"

namespace alvis::format {

void ImageWriter::add_room(Contents &contents, size_t columns) {
    contents.columns = columns;
    contents.room = contents.blocks.emplace_back(columns * std::clamp<size_t>(contents.rows, 16, 2048));
}

void ImageWriter::set_bytes(Table table, std::vector<uint8_t> bytes) {
    Contents &contents = tables_[static_cast<size_t>(table)];
    contents.rows = static_cast<uint32_t>(bytes.size());
    contents.column_ends.fill(8);
    contents.packed = std::move(bytes);
}

void ImageWriter::pack(Table table) {
    Contents &contents = tables_[static_cast<size_t>(table)];
    if (contents.blocks.empty()) return;
    // A row has at least one bit, so that a reader can bound the number of rows by the size of the data.
    if (std::ranges::count(contents.used_bits, 0U) == max_columns) contents.used_bits[0] = 1;
    std::array<unsigned, max_columns> widths{};
    unsigned row_bits = 0;
    for (size_t column = 0; column < max_columns; column++) {
        widths[column] = static_cast<unsigned>(std::bit_width(contents.used_bits[column]));
        row_bits += widths[column];
        contents.column_ends[column] = static_cast<uint8_t>(row_bits);
    }
    if (row_bits > std::numeric_limits<uint8_t>::max())
        throw std::length_error("a row of its type data exceeds 255 bits");

    const size_t size = ((uint64_t{contents.rows} * row_bits) + 7) / 8;
    contents.packed.resize(size + padding);
    BitWriter writer(contents.packed.data());
    contents.blocks.back().resize(contents.blocks.back().size() - contents.room.size());
    auto next_wide = contents.wide_cells.begin();
    for (const size_t columns = contents.columns; const std::vector<uint32_t> &block : contents.blocks)
        for (auto cell = block.begin(), end = block.end(); cell != end;)
            for (size_t column = 0; column < columns; column++, ++cell)
                writer.put(*cell != wide ? *cell : *next_wide++, widths[column]);
    writer.flush();
    contents.packed.resize(size);
    contents.blocks.clear();
}

std::vector<uint8_t> ImageWriter::finish(const HeaderFields &fields) {
    size_t listed = 0;
    size_t size = padding;
    for (size_t index = 0; index < table_count; index++) {
        pack(static_cast<Table>(index));
        if (tables_[index].rows != 0) listed = index + 1;
        size += tables_[index].packed.size();
    }
    std::vector<uint8_t> data(header::directory + (listed * descriptor::size));
    data.reserve(data.size() + size);
    for (size_t index = 0; index < listed; index++) {
        const Contents &contents = tables_[index];
        if (contents.rows == 0) continue;
        const size_t entry = header::directory + (index * descriptor::size);
        store_field(data, entry + descriptor::offset, 4, data.size());
        store_field(data, entry + descriptor::rows, 4, contents.rows);
        std::ranges::copy(contents.column_ends, &data[entry + descriptor::column_ends]);
        data.insert(data.end(), contents.packed.begin(), contents.packed.end());
    }
    data.resize(data.size() + padding);
    store_field(data, header::magic, 8, magic);
    data[header::major] = major_version;
    data[header::minor] = minor_version;
    data[header::flags] = fields.flags;
    data[header::table_count] = static_cast<uint8_t>(listed);
    store_field(data, header::machine, 2, fields.machine);
    data[header::pointer_size] = fields.pointer_size;
    store_field(data, header::address_base, 8, fields.address_base);
    seal(data);
    return data;
}

void store_field(std::span<uint8_t> data, size_t position, size_t size, uint64_t value) {
    for (uint8_t &byte : data.subspan(position, size)) {
        byte = static_cast<uint8_t>(value);
        value >>= 8;
    }
}

void seal(std::span<uint8_t> data) {
    if (data.size() > std::numeric_limits<uint32_t>::max()) throw std::length_error("its type data would exceed 4 GiB");
    store_field(data, header::size, 4, data.size());
    store_field(data, header::checksum, 8, checksum_of(data.data(), data.size()));
}

} // namespace alvis::format
