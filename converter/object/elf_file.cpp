#include "converter/object/elf_file.hpp"

#include <algorithm>
#include <map>

#include "converter/object/elf_relocations.hpp"
#include "converter/object/packed_section.hpp"
#include "converter/support/error.hpp"

namespace alvis {
namespace {

constexpr uint32_t compact_relocations = 0x4000'0014; // LLVM's SHT_CREL

ElfCodec codec_for(Bytes file) {
    const Bytes ident = slice(file, 0, EI_NIDENT, "the ELF header");
    if ((ident[EI_CLASS] != ELFCLASS32 && ident[EI_CLASS] != ELFCLASS64) ||
        (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB))
        fail("damaged: its ELF class or byte order is unknown; build or copy the file again");
    return {ident[EI_CLASS] == ELFCLASS64, ident[EI_DATA] == ELFDATA2MSB ? std::endian::big : std::endian::little};
}

template <class Structure>
std::vector<Structure> read_table(const ElfCodec &codec, Bytes file, uint64_t offset, uint64_t count,
                                  std::string_view what) {
    if (count > file.size()) fail_cut_short(what);
    return count == 0
               ? std::vector<Structure>()
               : codec.decode_all<Structure>(slice(file, offset, count * codec.size_of<Structure>(), what), what);
}

Bytes build_id_in(Bytes bytes, std::endian order) {
    for (const ElfNote &note : notes_in(bytes, order))
        if (note.type == NT_GNU_BUILD_ID && note.owner == "GNU") return note.contents;
    return {};
}

bool is_relocation_table(const Elf64_Shdr &section) {
    return section.sh_type == SHT_REL || section.sh_type == SHT_RELA || section.sh_type == compact_relocations;
}

} // namespace

// Whatever the gABI says of 64-bit files, notes are aligned to four bytes. GNU's property notes need no padding at all.
std::vector<ElfNote> notes_in(Bytes bytes, std::endian order) {
    std::vector<ElfNote> notes;
    for (uint64_t offset = 0; offset + sizeof(Elf64_Nhdr) <= bytes.size();) {
        ByteReader note(bytes.subspan(offset), order, "a note");
        const auto name_size = note.read<uint32_t>();
        const auto size = note.read<uint32_t>();
        const auto type = note.read<uint32_t>();
        const uint64_t start = align_up(offset + sizeof(Elf64_Nhdr) + name_size, 4);
        if (start + size > bytes.size()) break;
        notes.push_back({string_at(note.take(name_size), 0, "a note"), type, bytes.subspan(start, size)});
        offset = align_up(start + size, 4);
    }
    return notes;
}

ElfFile::ElfFile(const FilePart &part) : ObjectFile(part), codec_(codec_for(part.bytes)) {
    header_ = read_table<Elf64_Ehdr>(codec_, part.bytes, 0, 1, "the ELF header").front();
    segments_ = read_table<Elf64_Phdr>(codec_, part.bytes, header_.e_phoff, header_.e_phnum, "the segment table");
    if (header_.e_shoff != 0) read_section_headers();
    if (is_relocatable()) place_sections();
}

void ElfFile::read_section_headers() {
    constexpr std::string_view what = "the section table";
    // Counts too large for the ELF header are in the first section's.
    const Elf64_Shdr first = read_table<Elf64_Shdr>(codec_, part().bytes, header_.e_shoff, 1, what).front();
    sections_ = read_table<Elf64_Shdr>(codec_, part().bytes, header_.e_shoff,
                                       header_.e_shnum != 0 ? header_.e_shnum : first.sh_size, what);
    names_index_ = header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : first.sh_link;
    if (names_index_ >= sections_.size()) fail_cut_short(what);
    names_ = bytes_of(sections_[names_index_]);
    if (std::ranges::any_of(sections_, [&](const Elf64_Shdr &section) {
            return (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM) &&
                   section.sh_link >= sections_.size();
        }))
        fail_cut_short("a symbol table");
}

void ElfFile::place_sections() {
    constexpr uint64_t gap = 16; // no two sections share an address, and none has address 0
    uint64_t next_address = gap;
    std::map<std::string_view, uint64_t> next_offsets;
    relocations_of_.resize(sections_.size());
    for (Elf64_Shdr &section : sections_) {
        if ((section.sh_flags & SHF_ALLOC) != 0) {
            section.sh_addr = align_up(next_address, gap);
            next_address = section.sh_addr + section.sh_size + gap;
        } else if (is_relocation_table(section)) {
            if (section.sh_info < sections_.size())
                relocations_of_[section.sh_info] = static_cast<uint32_t>(&section - sections_.data());
        } else if (section.sh_type != SHT_GROUP && section.sh_type != SHT_NULL) {
            uint64_t &next = next_offsets[name_of(section)];
            section.sh_addr = next;
            next += PackedSection(*this, section).size();
        }
    }
    if (const auto table = std::ranges::find(sections_, uint32_t{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
        table != sections_.end())
        relocation_symbols_ = read_symbols(*table);
}

std::string_view ElfFile::name_of(const Elf64_Shdr &section) const {
    return string_at(names_, section.sh_name, "the table of section names");
}

Bytes ElfFile::bytes_of(const Elf64_Shdr &section) const {
    if (section.sh_type == SHT_NOBITS || section.sh_type == SHT_NULL) return {};
    return slice(part().bytes, section.sh_offset, section.sh_size, "a section");
}

Bytes ElfFile::bytes_of(const Elf64_Phdr &segment) const {
    return segment.p_filesz != 0 ? slice(part().bytes, segment.p_offset, segment.p_filesz, "a segment") : Bytes();
}

Target ElfFile::target() const {
    const std::size_t pointer_size =
        header_.e_machine == EM_AVR || header_.e_machine == EM_MSP430 ? 2 : codec_.word_size();
    return {header_.e_machine, static_cast<uint8_t>(pointer_size), codec_.order()};
}

Bytes ElfFile::build_id() const {
    // A separate debug file's segments no longer describe its contents.
    for (const Elf64_Shdr &section : sections_)
        if (section.sh_type == SHT_NOTE)
            if (const Bytes id = build_id_in(bytes_of(section), codec_.order()); !id.empty()) return id;
    for (const Elf64_Phdr &segment : segments_)
        if (sections_.empty() && segment.p_type == PT_NOTE)
            if (const Bytes id = build_id_in(bytes_of(segment), codec_.order()); !id.empty()) return id;
    return {};
}

std::vector<Section> ElfFile::sections() const {
    std::vector<Section> loaded;
    for (const Elf64_Shdr &section : sections_)
        if ((section.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC)
            loaded.push_back({name_of(section), section.sh_addr, section.sh_size, bytes_of(section),
                              (section.sh_flags & SHF_EXECINSTR) != 0, (section.sh_flags & SHF_WRITE) != 0});
    return loaded;
}

std::vector<Elf64_Sym> ElfFile::read_symbols(const Elf64_Shdr &table) const {
    std::vector<Elf64_Sym> symbols = codec_.decode_all<Elf64_Sym>(bytes_of(table), "a symbol table");
    if (!is_relocatable()) return symbols;
    const auto extension = std::ranges::find(sections_, uint32_t{SHT_SYMTAB_SHNDX}, &Elf64_Shdr::sh_type);
    const Bytes large_indexes = extension != sections_.end() ? bytes_of(*extension) : Bytes();
    for (std::size_t i = 0; i < symbols.size(); i++) {
        uint64_t index = symbols[i].st_shndx;
        if (index == SHN_XINDEX)
            index = load_number(slice(large_indexes, i * 4, 4, "a symbol table"), codec_.order());
        else if (index >= SHN_LORESERVE)
            index = SHN_UNDEF;
        if (symbols[i].st_shndx == SHN_COMMON) symbols[i].st_value = 0; // it holds an alignment
        if (index < sections_.size()) symbols[i].st_value += sections_[index].sh_addr;
    }
    return symbols;
}

void ElfFile::add_symbols(const Elf64_Shdr &table, bool takes_defined, bool takes_undefined,
                          std::vector<LinkerSymbol> &symbols) const {
    using enum LinkerSymbol::Kind;
    const Bytes strings = bytes_of(sections_[table.sh_link]);
    const std::vector<Elf64_Sym> entries = read_symbols(table);
    std::string_view file;
    for (const Elf64_Sym &entry : entries) {
        const unsigned type = ELF64_ST_TYPE(entry.st_info);
        std::string_view name = string_at(strings, entry.st_name, "a string table");
        if (type == STT_FILE) file = name;
        if (name.empty() || type == STT_FILE || type == STT_SECTION ||
            !(entry.st_shndx == SHN_UNDEF ? takes_undefined : takes_defined))
            continue;
        const std::size_t version = name.find('@');
        LinkerSymbol symbol{.name = name.substr(0, version),
                            .address = entry.st_value,
                            .size = entry.st_size,
                            .is_local = ELF64_ST_BIND(entry.st_info) == STB_LOCAL,
                            .is_old_version =
                                version != std::string_view::npos && !name.substr(version).starts_with("@@")};
        // bfd clears the visibility of what it hides, and files it under no source.
        symbol.is_hidden = symbol.is_local && (ELF64_ST_VISIBILITY(entry.st_other) != STV_DEFAULT || file.empty());
        if (symbol.is_local) symbol.file = file;
        if (type == STT_TLS) symbol.kind = thread_local_data;
        if (type == STT_GNU_IFUNC) symbol.kind = indirect;
        if (entry.st_shndx == SHN_UNDEF) symbol.kind = undefined;
        symbols.push_back(symbol);
    }
}

std::vector<LinkerSymbol> ElfFile::symbols() const {
    const auto all = std::ranges::find(sections_, uint32_t{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
    const auto dynamic = std::ranges::find(sections_, uint32_t{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
    std::vector<LinkerSymbol> symbols;
    std::size_t most = 0;
    for (const auto table : {all, dynamic})
        if (table != sections_.end()) most += bytes_of(*table).size() / codec_.size_of<Elf64_Sym>();
    symbols.reserve(most);
    // Only the dynamic table forgets imports whose users --gc-sections has dropped.
    if (all != sections_.end()) add_symbols(*all, true, dynamic == sections_.end(), symbols);
    if (dynamic != sections_.end()) add_symbols(*dynamic, all == sections_.end(), true, symbols);
    return symbols;
}

std::vector<Redirection> ElfFile::redirections() const {
    const auto dynamic = std::ranges::find(sections_, uint32_t{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
    const auto got =
        std::ranges::find_if(sections_, [&](const Elf64_Shdr &section) { return name_of(section) == ".got"; });
    std::vector<Redirection> found;
    if (dynamic == sections_.end() || got == sections_.end()) return found;
    const std::vector<Elf64_Sym> symbols = read_symbols(*dynamic);
    for (const Elf64_Shdr &table : sections_) {
        if ((table.sh_type != SHT_RELA && table.sh_type != SHT_REL) || (table.sh_flags & SHF_ALLOC) == 0) continue;
        for (ByteReader reader(bytes_of(table), codec_.order(), "a relocation table"); !reader.at_end();) {
            const Relocation relocation = read_relocation(reader, *this, table.sh_type == SHT_RELA);
            if (relocation.offset - got->sh_addr >= got->sh_size || relocation.symbol >= symbols.size() ||
                relocation.addend.value_or(0) != 0)
                continue;
            if (const Elf64_Sym &symbol = symbols[relocation.symbol];
                symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT)
                found.push_back({symbol.st_value, relocation.offset});
        }
    }
    return found;
}

bool ElfFile::is_called(const Elf64_Shdr &section, std::string_view name) const {
    // Nobody asks for these, and an object may have thousands, with long names.
    const bool is_of_code =
        (section.sh_flags & SHF_EXECINSTR) != 0 || section.sh_type == SHT_GROUP || is_relocation_table(section);
    return !is_of_code && section.sh_type != SHT_NOBITS && section.sh_size != 0 &&
           names_section(name_of(section), name);
}

bool ElfFile::has_section(std::string_view name) const {
    return std::ranges::any_of(sections_, [&](const Elf64_Shdr &section) { return is_called(section, name); });
}

SectionContents ElfFile::contents_using(Jobs jobs, std::string_view name) const {
    std::vector<std::size_t> indexes;
    uint64_t size = 0;
    uint64_t stored_size = 0;
    for (std::size_t index = 0; index < sections_.size(); index++)
        if (is_called(sections_[index], name)) {
            indexes.push_back(index);
            size += PackedSection(*this, sections_[index]).size();
            stored_size += sections_[index].sh_size;
        }
    if (indexes.empty()) return {};
    require_no_overlap(stored_size);
    // Only DWARF is relocated, and only in objects: a kernel keeps relocations that were applied already.
    const auto relocations_of = [&](std::size_t index) {
        return is_relocatable() && name.starts_with(".debug") ? relocations_of_[index] : 0;
    };
    const Elf64_Shdr &first = sections_[indexes.front()];
    if (indexes.size() == 1 && !PackedSection(*this, first).is_compressed() && relocations_of(indexes.front()) == 0)
        return {bytes_of(first), {}};

    Block storage(size);
    std::span<uint8_t> rest = storage.bytes();
    for (const std::size_t index : indexes) {
        const PackedSection packed(*this, sections_[index]);
        const std::span<uint8_t> piece = rest.first(packed.size());
        packed.unpack_into(piece, jobs);
        if (const uint32_t table = relocations_of(index); table != 0) {
            if (sections_[table].sh_type == compact_relocations)
                fail("its relocations are in the experimental CREL form; give the linked program, or compile without "
                     "-Wa,--crel");
            apply_relocations(*this, sections_[table], relocation_symbols_, piece, jobs);
        }
        rest = rest.subspan(piece.size());
    }
    return {storage.bytes(), std::move(storage)};
}

std::string ElfFile::missing_dwarf_advice() const {
    if (is_lto_object())
        return "it is an LTO object, whose DWARF is not final; give the linked program, or add -ffat-lto-objects";
    return ObjectFile::missing_dwarf_advice();
}

} // namespace alvis
