#include "loader/core/open.hpp"

#include "format/view.hpp"

namespace alvis::loader {

namespace header = format::header;

const Unpacker *unpacker = nullptr;

bool starts_with_magic(Region region) {
    if (region.size < sizeof format::magic) return false;
    // Inverted, so that the loader's own constants can never be taken for the start of the data.
    const volatile uint64_t inverted = ~format::magic;
    return ~format::load<uint64_t>(region.begin) == inverted;
}

alvis_status fail_to_open(alvis_db *db, alvis_status status) {
    *db = {};
    return db->status_ = status;
}

alvis_status open_data(alvis_db *db, Region region, bool is_resident) {
    if (!starts_with_magic(region)) return fail_to_open(db, ALVIS_NOT_EMBEDDED);
    if (region.size < header::directory) return fail_to_open(db, ALVIS_DAMAGED);
    const format::View view(region.begin);
    if (view.field<uint8_t>(header::major) > format::major_version) return fail_to_open(db, ALVIS_NEWER_FORMAT);
    const auto size = view.field<uint32_t>(header::size);
    if (size > region.size) return fail_to_open(db, ALVIS_DAMAGED);
    region.size = size;
    const bool is_packed = (view.field<uint8_t>(header::flags) & header::compressed) != 0;
    if (is_packed && unpacker == nullptr) return fail_to_open(db, ALVIS_COMPRESSED);
    if (const alvis_status status = is_packed ? unpacker->unpack(region, is_resident, region) : ALVIS_OK)
        return fail_to_open(db, status);
    if (!is_packed && !view.directory_is_sound(size)) return fail_to_open(db, ALVIS_DAMAGED);
    *db = {};
    db->data = region.begin;
    db->size = region.size;
    db->stored_size_ = size;
    db->owns_data_ = is_packed && !is_resident;
    return ALVIS_OK;
}

} // namespace alvis::loader

using namespace alvis;
using namespace alvis::loader;

extern "C" ALVIS_API void alvis_set_unpacker_(const Unpacker *layer) { unpacker = layer; }

alvis_status alvis_db_target(const alvis_db *db, alvis_target *target) {
    *target = {};
    if (const alvis_status status = status_of(db)) return status;
    const format::View view(db->data);
    target->machine = view.field<uint16_t>(header::machine);
    target->pointer_size = view.field<uint8_t>(header::pointer_size);
    target->big_endian = view.field<uint8_t>(header::flags) & header::big_endian_target;
    target->build_id_size = rows(db->data, Table::build_id);
    if (target->build_id_size != 0) target->build_id = view.bytes(Table::build_id);
    return ALVIS_OK;
}
