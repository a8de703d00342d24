// Opens the data of a module that is loaded in this process, and resolves its markers.
#include "loader/core/platform.hpp"

using namespace alvis;
using namespace alvis::loader;

alvis_status alvis_open_module_(alvis_db *db, const void *module) {
    const LoadedModule loaded = inspect_module(module);
    const alvis_status status = open_data(db, loaded.data, true);
    db->module_ = module;
    db->module_end_ = loaded.end;
    db->load_bias_ = loaded.load_bias;
    return status;
}

alvis_status alvis_open_address(alvis_db *db, const void *address) {
    const void *module = module_holding(address);
    return module != nullptr ? alvis_open_module_(db, module) : fail_to_open(db, ALVIS_NOT_FOUND);
}

alvis_type alvis_find_marker_(void *marker, const void *module) {
    const auto address = reinterpret_cast<uintptr_t>(marker);
    // The dynamic linker may bind the static of a C++ inline function to another module's copy.
    const bool is_ours = address >= reinterpret_cast<uintptr_t>(module) && address < inspect_module(module).end;
    alvis_db db;
    if (const alvis_status status = is_ours ? alvis_open_module_(&db, module) : alvis_open_address(&db, marker))
        return failed_type(status);

    const uint32_t row = row_with(db.data, format::markers::address, address - db.load_bias_);
    if (row == no_row) return failed_type(ALVIS_NOT_FOUND);
    const alvis_type type = type_cell(db.data, format::markers::type, row);

    // Threads that race here store the same words.
    auto *words = static_cast<alvis_word_ *>(marker);
    __atomic_store_n(&words[ALVIS_MARKER_ID_], reinterpret_cast<const void *>(uintptr_t{type.id}), __ATOMIC_RELAXED);
    __atomic_store_n(&words[ALVIS_MARKER_DATA_], type.data, __ATOMIC_RELEASE);
    return type;
}
