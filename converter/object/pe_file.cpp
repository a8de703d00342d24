#include "converter/object/pe_file.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <unordered_set>

#include "converter/object/packed_section.hpp"

namespace alvis {
namespace {

struct Machine {
    uint64_t coff;
    uint16_t elf;
    uint8_t pointer_size;
    // The relocations that DWARF uses: a pointer, and an offset into a section.
    uint64_t address_relocation;
    uint64_t offset_relocation;
};
constexpr std::array machines{
    Machine{pe::machine::x86_64, EM_X86_64, 8, 0x1, 0xb}, Machine{pe::machine::x86, EM_386, 4, 0x6, 0xb},
    Machine{pe::machine::arm64, EM_AARCH64, 8, 0xe, 0x8}, Machine{pe::machine::arm64ec, EM_AARCH64, 8, 0xe, 0x8},
    Machine{pe::machine::thumb, EM_ARM, 4, 0x1, 0xf}};

const Machine *find_machine(uint64_t coff) {
    const auto *found = std::ranges::find(machines, coff, &Machine::coff);
    return found != machines.end() ? found : nullptr;
}

bool is_image(Bytes bytes) { return as_text(bytes).starts_with("MZ"); }

// Import stubs and MSVC's LTO objects start the same way, so the class ID decides.
bool is_big_object(Bytes bytes) {
    return bytes.size() >= pe::big_header.size && get(bytes, {0, 4}) == 0xffff'0000 &&
           get(bytes, {12, 8}) == 0x4ba9'baee'd1ba'a1c7;
}

bool is_thread_local(const PeSection &section) { return section.group() == ".tls"; }

bool is_called(const PeSection &section, std::string_view name) {
    return names_section(section.group(), name) && !section.contents.empty();
}

uint64_t base64_number(std::string_view digits) {
    constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint64_t value = 0;
    for (const char digit : digits) value = (value * alphabet.size()) + alphabet.find(digit);
    return value;
}

} // namespace

bool PeSection::is_debugging() const {
    // A program may have a section of its own with such a name.
    return has(pe::section::discardable) &&
           (name.starts_with(".debug") || name.starts_with(".zdebug") || name.starts_with(".stab"));
}

bool PeFile::recognizes(Bytes bytes) {
    if (is_image(bytes) || is_big_object(bytes)) return true;
    return bytes.size() >= pe::plain_header.size && find_machine(get(bytes, pe::plain_header.machine)) != nullptr &&
           get(bytes, pe::optional_header_size) == 0;
}

PeFile::PeFile(const FilePart &part) : ObjectFile(part) {
    ByteReader reader(part.bytes, std::endian::little, "the PE header");
    if (is_image(part.bytes)) {
        reader.take(get(part.bytes, pe::header_offset));
        if (as_text(reader.take(pe::header_magic.size())) != pe::header_magic)
            fail("it starts as a Windows program does, but has no PE header; build or copy the file again");
    } else if (is_big_object(part.bytes)) {
        layout_ = &pe::big_header;
    }
    file_header_ = reader.take(layout_->size);
    if (is_image(part.bytes)) {
        optional_header_ = reader.take(get(file_header_, pe::optional_header_size));
        get(optional_header_, pe::optional::checksum); // it must reach this far
    }
    if (const uint64_t machine = get(file_header_, layout_->machine); find_machine(machine) == nullptr)
        fail("its machine {:#x} is unknown; Alvis reads PE for x86, x86-64, ARM and ARM64", machine);
    section_table_ = reader.take(get(file_header_, layout_->section_count) * pe::section::header_size);
    read_symbol_table();
    read_sections();
    if (is_relocatable()) place_sections();
}

void PeFile::read_symbol_table() {
    const uint64_t offset = get(file_header_, layout_->symbol_table);
    if (offset == 0) return;
    constexpr std::string_view what = "the symbol table";
    symbols_ = slice(part().bytes, offset, get(file_header_, layout_->symbol_count) * symbol_size(), what);
    const Bytes rest = part().bytes.subspan(offset + symbols_.size());
    strings_ = slice(rest, 0, rest.empty() ? 0 : std::max<uint64_t>(4, get(rest, {0, 4})), what);
}

std::string_view PeFile::section_name(Bytes header) const {
    constexpr std::string_view what = "the table of section names";
    const std::string_view name = string_at(header.first(pe::section::name_size), 0, what);
    if (!name.starts_with('/') || strings_.empty()) return name;
    uint64_t offset = 0;
    if (name.starts_with("//"))
        offset = base64_number(name.substr(2));
    else if (std::from_chars(name.data() + 1, name.data() + name.size(), offset).ec != std::errc())
        return name;
    return string_at(strings_, offset, what);
}

void PeFile::read_sections() {
    for (Bytes rest = section_table_; !rest.empty(); rest = rest.subspan(pe::section::header_size)) {
        const Bytes header = rest.first(pe::section::header_size);
        const uint64_t file_size = get(header, pe::section::file_size);
        const uint64_t virtual_size = is_relocatable() ? 0 : get(header, pe::section::virtual_size);
        PeSection section{section_name(header), header, get(header, pe::section::address),
                          virtual_size != 0 ? virtual_size : file_size};
        if (const uint64_t offset = get(header, pe::section::file_offset); offset != 0 && file_size != 0)
            section.contents = slice(part().bytes, offset, std::min(section.size, file_size), "a section");
        sections_.push_back(section);
    }
}

void PeFile::place_sections() {
    constexpr uint64_t gap = 16; // no two sections share an address, and none has address 0
    uint64_t next_address = gap;
    std::map<std::string_view, uint64_t> next_offsets;
    for (PeSection &section : sections_) {
        uint64_t &next = section.is_debugging() ? next_offsets[section.group()] : next_address;
        section.address = next;
        next += section.is_debugging() ? PackedSection(*this, section.name, section.contents).size()
                                       : align_up(section.size, gap) + gap;
    }
}

bool PeFile::is_64() const { return get(optional_header_, pe::optional::magic) == pe::optional::magic_64; }

Target PeFile::target() const {
    const Machine &machine = *find_machine(get(file_header_, layout_->machine));
    return {machine.elf, machine.pointer_size, std::endian::little, true};
}

uint64_t PeFile::image_base() const {
    if (is_relocatable()) return 0;
    return get(optional_header_, is_64() ? pe::optional::image_base_64 : pe::optional::image_base_32);
}

uint64_t PeFile::thread_local_base() const {
    const auto section = std::ranges::find_if(sections_, is_thread_local);
    return section != sections_.end() ? image_base() + section->address : 0;
}

Bytes PeFile::directory_entry(pe::Directory directory) const {
    if (is_relocatable()) return {};
    const Field count = is_64() ? pe::optional::directory_count_64 : pe::optional::directory_count_32;
    const auto index = static_cast<uint64_t>(directory);
    if (index >= get(optional_header_, count)) return {};
    return slice(optional_header_, count.offset + count.size + (index * 8), 8, "the PE header");
}

PeRange PeFile::directory(pe::Directory directory) const {
    const Bytes entry = directory_entry(directory);
    return entry.empty() ? PeRange{} : PeRange{get(entry, {0, 4}), get(entry, {4, 4})};
}

Bytes PeFile::bytes_at(PeRange range) const {
    for (const PeSection &section : sections_)
        if (range.address >= section.address && range.address + range.size <= section.address + section.contents.size())
            return section.contents.subspan(range.address - section.address, range.size);
    return {};
}

Bytes PeFile::debug_directory() const {
    const Bytes entries = bytes_at(directory(pe::Directory::debug));
    return entries.first(entries.size() - (entries.size() % pe::debug_entry::size));
}

Bytes PeFile::codeview_record() const {
    constexpr std::string_view signature = "RSDS";
    for (Bytes entry = debug_directory(); !entry.empty(); entry = entry.subspan(pe::debug_entry::size)) {
        if (get(entry, pe::debug_entry::type) != pe::debug_entry::codeview) continue;
        const Bytes record = bytes_at({get(entry, pe::debug_entry::address), get(entry, pe::debug_entry::data_size)});
        return as_text(record).starts_with(signature) ? record.subspan(signature.size()) : Bytes();
    }
    return {};
}

Bytes PeFile::build_id() const {
    constexpr std::size_t guid_size = 16;
    const Bytes record = codeview_record();
    return record.size() >= guid_size ? record.first(guid_size) : Bytes();
}

std::vector<Section> PeFile::sections() const {
    std::vector<Section> loaded;
    const uint64_t base = image_base();
    for (const PeSection &section : sections_)
        if (!section.is_debugging() && !is_thread_local(section) && section.name != data_section &&
            !section.has(pe::section::not_linked))
            loaded.push_back({section.group(), base + section.address, section.size, section.contents,
                              section.has(pe::section::executable), section.has(pe::section::writable)});
    return loaded;
}

uint64_t PeFile::section_number(Bytes symbol) const {
    return get(symbol, {pe::symbol::section_number_offset, layout_->section_number_size});
}

const PeSection *PeFile::section_of(Bytes symbol) const {
    const uint64_t index = section_number(symbol) - 1;
    return index < sections_.size() ? &sections_[index] : nullptr;
}

// A name stands in its record, or refers to the string table.
std::string_view PeFile::stored_name(Bytes name) const {
    constexpr std::string_view what = "a symbol's name";
    if (name.empty() || get(name, pe::symbol::short_name) != 0) return string_at(name, 0, what);
    const uint64_t offset = get(name, pe::symbol::name_offset);
    return offset != 0 ? string_at(strings_, offset, what) : "";
}

// On x86, `f` is `_f`, or with another calling convention `_f@8` or `@f@8`.
std::string_view PeFile::source_name(std::string_view linker_name) const {
    if (get(file_header_, layout_->machine) != pe::machine::x86) return linker_name;
    if (linker_name.starts_with('_') || linker_name.starts_with('@')) linker_name.remove_prefix(1);
    return linker_name.substr(0, linker_name.find('@'));
}

std::vector<LinkerSymbol> PeFile::symbols() const {
    using enum LinkerSymbol::Kind;
    constexpr std::string_view import_prefix = "__imp_";
    constexpr std::string_view emulated_prefix = "__emutls_v."; // gcc's thread-locals, which have no fixed place
    const PeRange import_slots = directory(pe::Directory::import_addresses);
    const uint64_t base = image_base();
    std::vector<LinkerSymbol> symbols;
    std::unordered_set<std::string_view> imports;
    std::string_view file;
    for (ByteReader reader(symbols_, std::endian::little, "the symbol table"); !reader.at_end();) {
        const Bytes entry = reader.take(symbol_size());
        const Bytes extra = reader.take(entry.back() * symbol_size());
        const uint8_t storage = entry[entry.size() - 2];
        if (storage == pe::symbol::file) file = stored_name(extra);
        const PeSection *section = section_of(entry);
        // In an image, what --gc-sections dropped is left as undefined.
        const bool is_undefined = section_number(entry) == 0 && is_relocatable();
        if ((storage != pe::symbol::external && storage != pe::symbol::local && storage != pe::symbol::weak) ||
            (section != nullptr ? section->is_debugging() : !is_undefined))
            continue;
        const std::string_view name = stored_name(entry.first(8));
        if (name.empty() || name.starts_with('.')) continue;

        const uint64_t value = get(entry, pe::symbol::value);
        LinkerSymbol symbol{.name = source_name(name), .is_local = storage == pe::symbol::local};
        if (symbol.is_local) symbol.file = file;
        if (section != nullptr) {
            symbol.address = base + section->address + value;
            if (is_thread_local(*section)) symbol.kind = thread_local_data;
        } else if (value == 0 && storage != pe::symbol::weak) { // a common symbol's value is its size
            symbol.kind = undefined;
        }
        if (name.starts_with(import_prefix) && (section == nullptr || import_slots.contains(symbol.address - base))) {
            symbol = {.name = source_name(name.substr(import_prefix.size())), .kind = undefined};
            imports.insert(symbol.name);
        } else if (symbol.name.starts_with(emulated_prefix)) {
            symbol.name.remove_prefix(emulated_prefix.size());
            if (symbol.kind == ordinary) symbol.kind = indirect;
        }
        symbols.push_back(symbol);
    }
    // An import's own name is on the stub that jumps to it.
    std::erase_if(symbols, [&](const LinkerSymbol &symbol) {
        return symbol.kind == ordinary && !symbol.is_local && imports.contains(symbol.name);
    });
    return symbols;
}

bool PeFile::has_section(std::string_view name) const {
    return std::ranges::any_of(sections_, [&](const PeSection &section) { return is_called(section, name); });
}

void PeFile::relocate(const PeSection &section, std::span<uint8_t> contents) const {
    constexpr std::string_view what = "a table of relocations";
    uint64_t count = get(section.header, pe::section::relocation_count);
    if (count == 0) return;
    ByteReader table(slice_from(part().bytes, get(section.header, pe::section::relocations), what), std::endian::little,
                     what);
    if (section.has(pe::section::many_relocations))
        count = get(table.take(pe::relocation::size), pe::relocation::offset) - 1;
    const Machine &machine = *find_machine(get(file_header_, layout_->machine));
    for (; count != 0; count--) {
        const Bytes relocation = table.take(pe::relocation::size);
        const uint64_t type = get(relocation, pe::relocation::type);
        if (type != machine.address_relocation && type != machine.offset_relocation) continue;
        const Bytes symbol =
            slice(symbols_, get(relocation, pe::relocation::symbol) * symbol_size(), symbol_size(), what);
        const PeSection *home = section_of(symbol);
        if (home == nullptr) continue;
        const Field place{get(relocation, pe::relocation::offset),
                          type == machine.address_relocation ? machine.pointer_size : uint8_t{4}};
        const uint64_t value = get(contents, place) + home->address + get(symbol, pe::symbol::value);
        store_number(contents.subspan(place.offset, place.size), value, std::endian::little);
    }
}

SectionContents PeFile::contents(std::string_view name) const {
    std::vector<std::pair<const PeSection *, PackedSection>> pieces;
    uint64_t size = 0;
    uint64_t stored_size = 0;
    for (const PeSection &section : sections_)
        if (is_called(section, name)) {
            size += pieces.emplace_back(&section, PackedSection(*this, section.name, section.contents)).second.size();
            stored_size += section.contents.size();
        }
    if (pieces.empty()) return {};
    require_no_overlap(stored_size);
    if (!is_relocatable() && !pieces.front().second.is_compressed()) return {pieces.front().first->contents, {}};
    Block storage(size);
    std::span<uint8_t> rest = storage.bytes();
    for (const auto &[section, packed] : pieces) {
        packed.unpack_into(rest.first(packed.size()));
        if (is_relocatable()) relocate(*section, rest.first(packed.size()));
        rest = rest.subspan(packed.size());
    }
    return {storage.bytes(), std::move(storage)};
}

bool PeFile::is_lto_object() const {
    return std::ranges::any_of(sections_, [](const PeSection &each) { return each.name.starts_with(".gnu.lto_"); });
}

std::string PeFile::missing_dwarf_advice() const {
    constexpr std::size_t guid_and_age = 20;
    const Bytes record = codeview_record();
    const bool names_pdb = record.size() > guid_and_age && record[guid_and_age] != 0;
    if (names_pdb || std::ranges::find(sections_, ".debug$T", &PeSection::name) != sections_.end())
        return "its types are only in CodeView form (a PDB), and Alvis reads DWARF; build it with MinGW gcc -g, or "
               "with clang -gdwarf and lld";
    if (is_lto_object()) return "it is an LTO object, which has no DWARF; compile it with -fno-lto";
    return ObjectFile::missing_dwarf_advice();
}

} // namespace alvis
