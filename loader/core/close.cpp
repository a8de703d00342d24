#include "loader/core/platform.hpp"

void (*alvis::loader::release_plans_hook)(const void *data);

void alvis_close(alvis_db *db) {
    // Borrowed data may be open in another database too.
    const bool owns_data = db->mapping_size_ != 0 || db->owns_data_ != 0;
    if (auto *release_plans = __atomic_load_n(&alvis::loader::release_plans_hook, __ATOMIC_RELAXED);
        owns_data && release_plans != nullptr)
        release_plans(db->data);
    alvis::loader::unmap_file({static_cast<const unsigned char *>(db->mapping_), db->mapping_size_});
    if (db->owns_data_ != 0) alvis::loader::unpacker->release(db->data);
    *db = {};
}
