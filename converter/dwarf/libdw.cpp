#include "converter/dwarf/libdw.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <libelf.h>

#include "converter/object/elf_codec.hpp"
#include "converter/support/error.hpp"

namespace alvis::dwarf {
namespace {

[[noreturn]] void fail_in_libdw() { fail("damaged DWARF: {}; build the file again", dwarf_errmsg(-1)); }

// libdw takes only ELF. This is an ELF file with nothing but the headers of one-byte sections, the names last.
ByteVector facade_for(std::endian order) {
    const ElfCodec codec(true, order);
    std::string names(1, '\0');
    std::vector<Elf64_Shdr> sections(1);
    for (const std::string_view name : section_names) {
        sections.push_back({.sh_name = static_cast<uint32_t>(names.size()), .sh_type = SHT_PROGBITS, .sh_size = 1});
        (names += name) += '\0';
    }
    const uint64_t names_offset = sizeof(Elf64_Ehdr) + ((sections.size() + 1) * sizeof(Elf64_Shdr));
    sections.push_back({.sh_type = SHT_STRTAB, .sh_offset = names_offset, .sh_size = names.size()});
    const unsigned char data = order == std::endian::big ? ELFDATA2MSB : ELFDATA2LSB;
    ByteVector file =
        codec.encode(Elf64_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, data, EV_CURRENT},
                                .e_type = ET_DYN,
                                .e_version = EV_CURRENT,
                                .e_shoff = sizeof(Elf64_Ehdr),
                                .e_ehsize = sizeof(Elf64_Ehdr),
                                .e_shentsize = sizeof(Elf64_Shdr),
                                .e_shnum = static_cast<uint16_t>(sections.size()),
                                .e_shstrndx = static_cast<uint16_t>(sections.size() - 1)});
    ByteWriter writer(file, order);
    writer.append(codec.encode_all(sections));
    writer.append(as_bytes(names));
    return file;
}

// Fills in what dwarf_next_unit keeps to itself. It lies at the end of the header.
void read_unit_ids(UnitHeader &unit, bool in_types_section, std::endian order) {
    const Bytes header = slice(unit.bytes, 0, unit.header_size, "a DWARF unit's header");
    unit.unit_type = in_types_section ? DW_UT_type : DW_UT_compile;
    if (unit.version >= 5) unit.unit_type = header[unit.offset_size == 8 ? 14 : 6];
    if (unit.unit_type == DW_UT_split_type) unit.unit_type = DW_UT_type;
    if (unit.unit_type == DW_UT_type) {
        unit.id = load_number(header.last(unit.offset_size + 8U).first(8), order);
        unit.type_offset = load_number(header.last(unit.offset_size), order);
    } else if (unit.unit_type == DW_UT_skeleton || unit.unit_type == DW_UT_split_compile) {
        unit.id = load_number(header.last(8), order);
    }
}

} // namespace

Libdw::Libdw(const Sections &sections)
    : sections_(sections), facade_(facade_for(sections.order)), elf_(nullptr, elf_end), dwarf_(nullptr, dwarf_end) {
    [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
    elf_.reset(elf_memory(reinterpret_cast<char *>(facade_.data()), facade_.size()));
    for (std::size_t index = 0; index < sections.bytes.size(); index++) {
        // libdw 0.188 asks for the first, and 0.194 for the second.
        Elf_Scn *section = elf_getscn(elf_.get(), index + 1);
        for (Elf_Data *data : {elf_getdata(section, nullptr), elf_rawdata(section, nullptr)}) {
            if (data == nullptr) fail("libelf failed: {}", elf_errmsg(-1));
            data->d_buf = const_cast<uint8_t *>(sections.bytes[index].data());
            data->d_size = sections.bytes[index].size();
        }
    }
    dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
    if (!dwarf_) fail_in_libdw();
}

std::vector<UnitHeader> Libdw::units(SectionId section) const {
    const bool in_types_section = section == SectionId::types;
    std::vector<UnitHeader> units;
    for (Dwarf_Off offset = 0, next = 0; offset < sections_[section].size(); offset = next) {
        // Linkers may pad between the units of different objects.
        if (const Bytes rest = sections_[section].subspan(offset);
            load_number(rest.first(std::min<std::size_t>(4, rest.size())), sections_.order) == 0) {
            next = offset + 4;
            continue;
        }
        UnitHeader unit{.offset = offset};
        std::size_t header_size = 0;
        if (dwarf_next_unit(handle(), offset, &next, &header_size, &unit.version, &unit.abbreviation_offset,
                            &unit.address_size, &unit.offset_size, in_types_section ? &unit.id : nullptr, nullptr) != 0)
            fail_in_libdw();
        if (unit.version < 2 || unit.version > 5)
            fail("it has DWARF version {}, and Alvis reads 2 to 5; compile with -gdwarf-5", unit.version);
        if (next <= offset || (unit.address_size != 2 && unit.address_size != 4 && unit.address_size != 8))
            fail_cut_short("a DWARF unit's header");
        unit.bytes = slice(sections_[section], offset, next - offset, "a DWARF unit");
        unit.header_size = static_cast<uint32_t>(header_size);
        read_unit_ids(unit, in_types_section, sections_.order);
        units.push_back(unit);
    }
    return units;
}

std::vector<std::string> Libdw::source_files(const UnitHeader &unit) {
    Dwarf_Die entry;
    Dwarf_Files *files = nullptr;
    std::size_t count = 0;
    const bool is_old_type_unit = unit.unit_type == DW_UT_type && unit.version < 5;
    if ((is_old_type_unit ? dwarf_offdie_types : dwarf_offdie)(handle(), unit.header_size, &entry) == nullptr)
        fail_in_libdw();
    if (dwarf_hasattr(&entry, DW_AT_stmt_list) == 0) return {};
    if (dwarf_getsrcfiles(&entry, &files, &count) != 0) fail_in_libdw();
    std::vector<std::string> paths;
    paths.reserve(count);
    for (std::size_t index = 0; index < count; index++)
        paths.emplace_back(dwarf_filesrc(files, index, nullptr, nullptr));
    return paths;
}

} // namespace alvis::dwarf
