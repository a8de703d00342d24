// Packs tables of numbers into Alvis data, with each column as wide as its largest cell.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>
#include <vector>

#include "format/layout.hpp"

namespace alvis::format {

struct HeaderFields {
    uint16_t machine = 0;
    uint8_t pointer_size = 0;
    uint8_t flags = 0;
    uint64_t address_base = 0;
};

// Different tables may be filled and packed from different threads.
class ImageWriter {
public:
    // Every row of a table has the same number of cells. Returns the row's number.
    uint32_t add_row(Table table, std::span<const uint64_t> cells) {
        Contents &contents = tables_[static_cast<size_t>(table)];
        if (contents.room.empty()) [[unlikely]]
            add_room(contents, cells.size());
        for (size_t column = 0; column < cells.size(); column++) {
            contents.used_bits[column] |= cells[column];
            contents.room[column] = static_cast<uint32_t>(std::min(cells[column], wide));
            if (cells[column] >= wide) [[unlikely]]
                contents.wide_cells.push_back(cells[column]);
        }
        contents.room = contents.room.subspan(cells.size());
        return contents.rows++;
    }
    uint32_t add_row(Table table, std::initializer_list<uint64_t> cells) { return add_row(table, std::span(cells)); }
    void set_bytes(Table table, std::vector<uint8_t> bytes);
    [[nodiscard]] uint32_t rows(Table table) const { return tables_[static_cast<size_t>(table)].rows; }

    // Packs a table that is complete. `finish` packs those that are left.
    void pack(Table table);
    // Throws std::length_error beyond 4 GiB.
    std::vector<uint8_t> finish(const HeaderFields &fields);

private:
    static constexpr uint64_t wide = UINT32_MAX; // stands for the next of the wide cells

    struct alignas(64) Contents {
        std::vector<std::vector<uint32_t>> blocks; // of whole rows; so the table grows without copying
        std::span<uint32_t> room;                  // in the last block
        std::vector<uint64_t> wide_cells;
        size_t columns = 0;
        std::array<uint64_t, max_columns> used_bits{};
        std::array<uint8_t, max_columns> column_ends{};
        std::vector<uint8_t> packed;
        uint32_t rows = 0;
    };

    static void add_room(Contents &contents, size_t columns);

    std::array<Contents, table_count> tables_;
};

void store_field(std::span<uint8_t> data, size_t position, size_t size, uint64_t value);
// Fills in the size and the checksum.
void seal(std::span<uint8_t> data);

} // namespace alvis::format
