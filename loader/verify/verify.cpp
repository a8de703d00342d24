#include "format/checksum.hpp"
#include "format/view.hpp"
#include "loader/core/data.hpp"

using namespace alvis;

alvis_status alvis_verify(const alvis_db *db) {
    if (const alvis_status status = loader::status_of(db)) return status;
    const auto recorded = format::View(db->data).field<uint64_t>(format::header::checksum);
    return format::checksum_of(db->data, db->size) == recorded ? ALVIS_OK : ALVIS_DAMAGED;
}
