// What a function or a variable can be asked, and how an address leads to one.
#include "loader/core/names.hpp"
#include "loader/core/platform.hpp"

using namespace alvis;
using namespace alvis::loader;
namespace symbols = format::symbols;
namespace extents = format::extents;

namespace redirections = format::redirections;

namespace {

// Where the dynamic linker has put a library's exported variable.
uintptr_t redirected(const alvis_db *db, uint32_t row) {
    const auto slot =
        static_cast<uintptr_t>(db->load_bias_ + cell(db->data, redirections::slot, row) + address_base(db->data));
    const bool is_inside = slot > reinterpret_cast<uintptr_t>(db->module_) && slot < db->module_end_ - sizeof slot &&
                           slot % sizeof slot == 0;
    return is_inside ? *reinterpret_cast<const uintptr_t *>(slot) : 0;
}

} // namespace

uint32_t alvis_symbol_count(const alvis_db *db) { return rows(db->data, Table::symbols); }

alvis_status alvis_symbol_at(const alvis_db *db, uint32_t id, alvis_symbol *symbol) {
    alvis_status status = status_of(db);
    if (status == ALVIS_OK && id >= alvis_symbol_count(db)) status = ALVIS_OUT_OF_RANGE;
    *symbol = status == ALVIS_OK ? alvis_symbol{db->data, id} : failed_symbol(status);
    return status;
}

unsigned alvis_symbol_flags(alvis_symbol symbol) {
    return static_cast<unsigned>(cell(symbol.data, symbols::flags, symbol.id));
}

int alvis_symbol_is_local(alvis_symbol symbol) { return scope_of(symbol).is_local() ? 1 : 0; }

alvis_type alvis_symbol_type(alvis_symbol symbol) {
    return symbol.data != nullptr ? type_cell(symbol.data, symbols::type, symbol.id) : failed_type(status_of(symbol));
}

const char *alvis_parameter_name(alvis_symbol function, uint32_t index) {
    return index < alvis_parameter_count(alvis_symbol_type(function)) ? parameter_name(function, index) : "";
}

alvis_status alvis_symbol_address(alvis_symbol symbol, uint64_t *address) {
    *address = 0;
    if (const alvis_status status = status_of(symbol)) return status;
    const uint64_t location = cell(symbol.data, symbols::location, symbol.id);
    if (location == 0) return ALVIS_NO_ADDRESS;
    const bool is_thread_local = (alvis_symbol_flags(symbol) & ALVIS_SYMBOL_THREAD_LOCAL) != 0;
    *address =
        is_thread_local ? location - 1 : cell(symbol.data, extents::start, location - 1) + address_base(symbol.data);
    return ALVIS_OK;
}

alvis_status alvis_symbol_pointer(const alvis_db *db, alvis_symbol symbol, void **pointer) {
    *pointer = nullptr;
    uint64_t address = 0;
    if (const alvis_status status = alvis_symbol_address(symbol, &address)) return status;
    if (db->module_ == nullptr || db->data != symbol.data) return ALVIS_NO_ADDRESS;
    if ((alvis_symbol_flags(symbol) & ALVIS_SYMBOL_THREAD_LOCAL) != 0)
        *pointer = thread_local_address(db->module_, static_cast<uintptr_t>(address));
    else if (const uint32_t row = row_with(db->data, redirections::address, address); row != no_row)
        *pointer = reinterpret_cast<void *>(redirected(db, row));
    else
        *pointer = reinterpret_cast<void *>(db->load_bias_ + static_cast<uintptr_t>(address));
    return *pointer != nullptr ? ALVIS_OK : ALVIS_NO_ADDRESS;
}

alvis_status alvis_find_address(const alvis_db *db, uint64_t address, alvis_symbol *symbol, uint64_t *offset) {
    alvis_status status = status_of(db);
    if (status == ALVIS_OK) {
        const uint64_t key = address - address_base(db->data);
        const uint64_t row = uint64_t{first_above(db->data, extents::start, key)} - 1;
        const uint64_t into = key - cell(db->data, extents::start, row);
        // An object of no size is still found at its address.
        if (row < rows(db->data, Table::extents) && (into == 0 || into < cell(db->data, extents::size, row))) {
            if (offset != nullptr) *offset = into;
            return alvis_symbol_at(db, static_cast<uint32_t>(cell(db->data, extents::symbol, row)), symbol);
        }
        status = ALVIS_NOT_FOUND;
    }
    *symbol = failed_symbol(status);
    return status;
}

alvis_status alvis_find_pointer(const alvis_db *db, const volatile void *pointer, alvis_symbol *symbol,
                                uint64_t *offset) {
    if (db->data != nullptr && db->module_ == nullptr)
        return *symbol = failed_symbol(ALVIS_NO_ADDRESS), ALVIS_NO_ADDRESS;
    const auto live = reinterpret_cast<uintptr_t>(pointer);
    uint64_t address = live - db->load_bias_;
    // Outside the module, it may be in the nearest variable that was moved there.
    uintptr_t nearest = 0;
    for (uint32_t row = live < reinterpret_cast<uintptr_t>(db->module_) || live >= db->module_end_
                            ? rows(db->data, Table::redirections)
                            : 0;
         row-- > 0;)
        if (const uintptr_t start = redirected(db, row); start <= live && start > nearest) {
            nearest = start;
            address = cell(db->data, redirections::address, row) + address_base(db->data) + (live - start);
        }
    uint64_t into = 0;
    const alvis_status status = alvis_find_address(db, address, symbol, &into);
    if (status == ALVIS_OK && nearest != 0 && into != live - nearest)
        return *symbol = failed_symbol(ALVIS_NOT_FOUND), ALVIS_NOT_FOUND;
    if (offset != nullptr) *offset = into;
    return status;
}
