// Finds the data in a file's bytes. Binaries of every format are read on every host.
#include "format/native_cpu.hpp"
#include "loader/core/platform.hpp"

namespace alvis::loader {
namespace {

// Whatever lies outside the file reads as 0, so a damaged binary simply has no data.
class Binary {
public:
    Binary(Region file, bool big_endian) : file_(file), big_endian_(big_endian) {}

    [[nodiscard]] uint64_t number(uint64_t offset, unsigned size) const {
        const Region bytes = part(offset, size);
        uint64_t value = 0;
        for (unsigned i = 0; i < size && bytes.size == size; i++)
            value = value << 8 | bytes.begin[big_endian_ ? i : size - 1 - i];
        return value;
    }
    [[nodiscard]] Region part(uint64_t offset, uint64_t size) const {
        if (offset > file_.size) return {};
        return {file_.begin + offset, static_cast<size_t>(size < file_.size - offset ? size : file_.size - offset)};
    }

private:
    Region file_;
    bool big_endian_;
};

// By segments, since section headers may have been stripped.
Region find_in_elf(Region file) {
    constexpr unsigned pt_load = 1;
    const Binary ident(file, false);
    const Binary elf(file, ident.number(5, 1) == 2);
    const unsigned word = ident.number(4, 1) == 2 ? 8 : 4;
    const uint64_t table = elf.number(24 + word, word);
    const uint64_t entry_size = elf.number(30 + (3 * word), 2);
    for (uint64_t index = elf.number(32 + (3 * word), 2); index-- > 0;) {
        const uint64_t entry = table + (index * entry_size);
        const Region segment = elf.part(elf.number(entry + word, word), elf.number(entry + (4 * uint64_t{word}), word));
        if (elf.number(entry, 4) == pt_load && starts_with_magic(segment)) return segment;
    }
    return {};
}

Region find_in_pe(Region file) {
    constexpr uint64_t name = 0x7369'766c'612e; // ".alvis"
    const Binary pe(file, false);
    const uint64_t header = pe.number(0x3c, 4);
    uint64_t section = header + 24 + pe.number(header + 20, 2);
    for (uint64_t left = pe.number(header + 6, 2); left != 0; left--, section += 40)
        if (pe.number(section, 8) == name) return pe.part(pe.number(section + 20, 4), pe.number(section + 16, 4));
    return {};
}

Region find_in_mach_o(Region file) {
    constexpr uint64_t name = 0x53'4956'4c41'5f5f; // "__ALVIS"
    const Binary mach_o(file, false);
    uint64_t command = 32;
    for (uint64_t size = 0; (size = mach_o.number(command + 4, 4)) != 0 && command < 32 + mach_o.number(20, 4);
         command += size)
        if (mach_o.number(command + 8, 8) == name)
            return mach_o.part(mach_o.number(command + 40, 8), mach_o.number(command + 48, 8));
    return {};
}

// This machine's slice, or else the first.
Region slice_of_universal(Region file) {
    const Binary header(file, true);
    const unsigned word = header.number(3, 1) == 0xbf ? 8 : 4;
    const uint64_t entry_size = 8 + (3 * word);
    uint64_t entry = 8 + (header.number(7, 1) * entry_size);
    uint64_t chosen = 8;
    while (entry != 8)
        if (header.number(entry -= entry_size, 4) == format::native_mach_o_cpu) chosen = entry;
    return header.part(header.number(chosen + 8, word), header.number(chosen + 8 + word, word));
}

Region find_data(Region file) {
    const uint64_t magic = Binary(file, true).number(0, 4);
    if (magic == 0x7f45'4c46) return find_in_elf(file);
    if (magic >> 16 == 0x4d5a) return find_in_pe(file);
    if (magic == 0xcffa'edfe) return find_in_mach_o(file);
    return magic >> 1 == 0xcafe'babe >> 1 ? find_in_mach_o(slice_of_universal(file)) : file;
}

} // namespace
} // namespace alvis::loader

using namespace alvis::loader;

alvis_status alvis_open_memory(alvis_db *db, const void *bytes, size_t size) {
    return open_data(db, find_data({static_cast<const unsigned char *>(bytes), size}), false);
}

alvis_status alvis_open_file(alvis_db *db, const char *path) {
    Region file;
    if (!map_file(path, file)) return fail_to_open(db, ALVIS_UNREADABLE);
    if (const alvis_status status = alvis_open_memory(db, file.begin, file.size)) {
        unmap_file(file);
        return status;
    }
    db->mapping_ = file.begin;
    db->mapping_size_ = file.size;
    return ALVIS_OK;
}
