// Reads cells of Alvis data in place. Once `directory_is_sound` has passed, no call here can leave the data, whatever
// the tables hold: a row that does not exist reads as 0. Freestanding.
#pragma once

#include "format/layout.hpp"

namespace alvis::format {

template <class Number>
Number load(const unsigned char *bytes) {
    Number value = 0;
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    __builtin_memcpy(&value, bytes, sizeof value);
#else
    for (size_t i = sizeof value; i-- > 0;) value = static_cast<Number>(value << 8 | bytes[i]);
#endif
    return value;
}

// The first cells of one row.
template <unsigned count>
struct Cells {
    uint64_t cells[count];

    uint64_t operator[](Column column) const { return cells[column.index]; }
};

class View {
public:
    // Null is data with no tables.
    explicit View(const void *data) : data_(static_cast<const unsigned char *>(data)) {}

    template <class Number>
    [[nodiscard]] Number field(size_t position) const {
        return load<Number>(data_ + position);
    }

    [[nodiscard]] uint32_t rows(Table table) const {
        return has(table) ? load<uint32_t>(describe(table) + descriptor::rows) : 0;
    }
    // The next three need a table that has rows.
    [[nodiscard]] const unsigned char *bytes(Table table) const {
        return data_ + load<uint32_t>(describe(table) + descriptor::offset);
    }
    [[nodiscard]] unsigned column_start(Table table, unsigned column) const {
        return column == 0 ? 0 : describe(table)[descriptor::column_ends + column - 1];
    }
    [[nodiscard]] unsigned row_bits(Table table) const { return column_start(table, max_columns); }
    [[nodiscard]] uint64_t byte_size(Table table) const {
        return rows(table) == 0 ? 0 : ((uint64_t{rows(table)} * row_bits(table)) + 7) / 8;
    }

    [[nodiscard]] uint64_t cell(Column column, uint64_t row) const {
        if (row >= rows(column.table)) return 0;
        const unsigned start = column_start(column.table, column.index);
        const unsigned width = column_start(column.table, column.index + 1) - start;
        const uint64_t bit = (row * row_bits(column.table)) + start;
        const unsigned char *first = bytes(column.table) + (bit / 8);
        const unsigned shift = bit % 8;
        uint64_t value = load<uint64_t>(first) >> shift;
        if (width + shift > 64) value |= uint64_t{first[8]} << (64 - shift);
        return width == 64 ? value : value & ((uint64_t{1} << width) - 1);
    }

    // What `cell` gives for each of the first columns. Most rows fit a word, and then take one load in all.
    template <unsigned count>
    [[nodiscard, gnu::always_inline]] Cells<count> cells(Table table, uint64_t row) const {
        Cells<count> found;
        if (row >= rows(table) || row_bits(table) > word_bits) [[unlikely]] {
            uint64_t each[count];
            read_each(*this, table, row, each, count);
#pragma GCC unroll 8
            for (unsigned column = 0; column < count; column++) found.cells[column] = each[column];
            return found;
        }
        const uint64_t bit = row * row_bits(table);
        const uint64_t word = load<uint64_t>(bytes(table) + (bit / 8)) >> (bit % 8);
#pragma GCC unroll 8
        for (unsigned column = 0; column < count; column++)
            found.cells[column] =
                (word & low_bits.masks[column_start(table, column + 1)]) >> column_start(table, column);
        return found;
    }

    [[nodiscard]] const char *string(uint64_t offset) const {
        return offset < rows(Table::strings) ? reinterpret_cast<const char *>(bytes(Table::strings)) + offset : "";
    }

    // `size` is the data's, and covers at least the header. Tables of later versions are not looked at.
    [[nodiscard]] bool directory_is_sound(uint64_t size) const {
        if (header::directory + (data_[header::table_count] * descriptor::size) > size) return false;
        for (unsigned index = 0; index < table_count; index++)
            if (const auto table = static_cast<Table>(index); rows(table) != 0 && !table_is_sound(table, size))
                return false;
        return true;
    }

    [[nodiscard]] bool table_fits(Table table, uint64_t size) const {
        for (unsigned column = 0; column < max_columns; column++)
            if (column_start(table, column + 1) - column_start(table, column) > max_column_bits) return false;
        // Rows of no bits would let a small file claim billions of them.
        if (row_bits(table) == 0 || (is_bytes(table) && row_bits(table) != 8)) return false;
        return load<uint32_t>(describe(table) + descriptor::offset) + byte_size(table) + padding <= size;
    }

private:
    // What one load holds, wherever in a byte it starts.
    static constexpr unsigned word_bits = 57;
    struct Masks {
        uint64_t masks[word_bits + 1];
    };
    static constexpr Masks low_bits = [] {
        Masks all{};
        for (unsigned bits = 0; bits <= word_bits; bits++) all.masks[bits] = (uint64_t{1} << bits) - 1;
        return all;
    }();

    [[gnu::noinline]] static void read_each(View view, Table table, uint64_t row, uint64_t *each, uint8_t count) {
        for (uint8_t column = 0; column < count; column++) each[column] = view.cell({table, column}, row);
    }
    [[nodiscard]] bool has(Table table) const {
        return data_ != nullptr && static_cast<uint8_t>(table) < data_[header::table_count];
    }
    [[nodiscard]] const unsigned char *describe(Table table) const {
        return data_ + header::directory + (static_cast<size_t>(table) * descriptor::size);
    }
    [[nodiscard]] bool table_is_sound(Table table, uint64_t size) const {
        const bool is_text = table == Table::strings || table == Table::symbol_names;
        return table_fits(table, size) && (!is_text || bytes(table)[rows(table) - 1] == 0);
    }

    const unsigned char *data_;
};

} // namespace alvis::format
