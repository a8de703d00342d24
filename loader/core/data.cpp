#include "loader/core/data.hpp"

#include "format/view.hpp"

namespace alvis::loader {

using format::View;

[[gnu::flatten]] uint64_t cell(const void *data, Column column, uint64_t row) { return View(data).cell(column, row); }

[[gnu::flatten]] uint32_t rows(const void *data, Table table) { return View(data).rows(table); }

[[gnu::flatten]] const char *string_cell(const void *data, Column column, uint64_t row) {
    return View(data).string(View(data).cell(column, row));
}

uint32_t first_above(const void *data, Column column, uint64_t value) {
    uint32_t low = 0;
    for (uint32_t high = rows(data, column.table); low < high;) {
        const uint32_t middle = low + ((high - low) / 2);
        if (cell(data, column, middle) > value)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

uint64_t address_base(const void *data) { return View(data).field<uint64_t>(format::header::address_base); }

uint32_t row_with(const void *data, Column column, uint64_t address) {
    const uint64_t key = address - address_base(data);
    const uint32_t row = first_above(data, column, key) - 1;
    return cell(data, column, row) == key ? row : no_row;
}

alvis_status status_of(const alvis_db *db) {
    if (db->data != nullptr) return ALVIS_OK;
    return db->status_ == ALVIS_OK ? ALVIS_CLOSED : db->status_;
}

alvis_type type_cell(const void *data, Column column, uint64_t row) {
    const uint64_t id = cell(data, column, row);
    return id < rows(data, Table::types) ? alvis_type{data, static_cast<uint32_t>(id)} : failed_type(ALVIS_DAMAGED);
}

uint64_t trait(alvis_type type, Column column) {
    return cell(type.data, column, cell(type.data, format::types::traits, type.id));
}

alvis_status finish_text(TextBuffer &out, size_t *length, alvis_status status) {
    out.terminate();
    if (length != nullptr) *length = out.size();
    return status == ALVIS_OK && out.overflowed() ? ALVIS_TRUNCATED : status;
}

} // namespace alvis::loader
