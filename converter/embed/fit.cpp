#include "converter/embed/fit.hpp"

#include <algorithm>

#include "converter/object/macho_file.hpp"
#include "converter/support/error.hpp"
#include "format/placeholder.hpp"
#include "loader/core/data.hpp"

namespace alvis {
namespace {

bool has_marker(const Database &data, uint64_t address) {
    return loader::row_with(data.get()->data, format::markers::address, address) != loader::no_row;
}

} // namespace

void require_fit(const Database &data, const ObjectFile &binary) {
    const alvis_target described = data.target();
    const Target target = binary.target();
    if ((described.machine != 0 && described.machine != target.machine) ||
        described.pointer_size != target.pointer_size ||
        (described.big_endian != 0) != (target.byte_order == std::endian::big))
        fail("the type data is for another target; convert it from this binary");
    if (const ByteVector identity = build_identity(binary);
        !identity.empty() && !data.build_id().empty() && !is_same_build(data.build_id(), identity))
        fail("the type data is from another build; convert it from this binary");
    const auto unknown = std::ranges::count_if(
        marker_addresses(binary), [&](uint64_t address) { return !has_marker(data, address - binary.image_base()); });
    if (unknown != 0)
        fail("{} of its uses of ALVIS_TYPE_OF or ALVIS_REDACT {} no type in the DWARF; compile every file that "
             "includes alvis.h with "
             "-g (not -g1){}",
             unknown, unknown == 1 ? "has" : "have",
             MachOFile::recognizes(binary.part().bytes)
                 ? ", and keep the objects or run dsymutil with --keep-function-for-static"
                 : "");
}

void require_unpacker(const ObjectFile &binary) {
    const Bytes file = binary.part().bytes;
    // By its symbols, its imports or its DWARF; or, stripped of all those, by the loader's placeholder.
    const bool uses_loader = mentions(file, "alvis_open_module_") || mentions(file, "alvis_open_address") ||
                             mentions(file, "alvis_find_marker_") || !marker_addresses(binary).empty() ||
                             binary.has_section(format::placeholder::note_section);
    if (uses_loader && !mentions(file, format::packing::layer_tag))
        fail("it could not read compressed data; include <alvis/zstd.h> and link with -lalvis-zstd -lalvis -lzstd, or "
             "leave out --compress");
}

} // namespace alvis
