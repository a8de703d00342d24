#include "converter/object/macho_file.hpp"

#include <elf.h>

#include <algorithm>

namespace alvis {
namespace {

std::string_view name_at(Bytes record, uint64_t offset) {
    return string_at(slice(record, offset, macho::name_size, "a load command"), 0, "a load command");
}

bool is_thread_template(const MachOSection &each) {
    return each.type() == macho::section::thread_data || each.type() == macho::section::thread_zeros;
}

} // namespace

std::string_view segment_name(Bytes command) {
    return kind_of(command) == macho::Command::segment ? name_at(command, macho::segment::name_offset) : "";
}

bool MachOFile::recognizes(Bytes bytes) {
    // Also the 32-bit and big-endian forms, so that they are refused by name.
    const auto has_magic = [&](std::endian order) {
        return (get(bytes, {0, 4, order}) | 1) == macho::header::magic_64;
    };
    return bytes.size() >= 4 && (has_magic(std::endian::little) || has_magic(std::endian::big));
}

MachOFile::MachOFile(const FilePart &part) : ObjectFile(part) {
    const uint64_t cpu = get(part.bytes, macho::header::cpu);
    if (get(part.bytes, macho::header::magic) != macho::header::magic_64 ||
        (cpu != macho::cpu_x86_64 && cpu != macho::cpu_arm64))
        fail("it is Mach-O for neither x86-64 nor arm64; build it for one of those");
    constexpr std::string_view what = "a load command";
    ByteReader reader(slice(part.bytes, macho::header::size, get(part.bytes, macho::header::commands_size), what),
                      std::endian::little, what);
    for (uint64_t left = get(part.bytes, macho::header::command_count); left != 0; left--) {
        const Bytes next = commands_.emplace_back(reader.take(get(reader.rest(), macho::command::size)));
        get(next, macho::command::size); // it must reach this far
        if (kind_of(next) == macho::Command::segment) read_sections(next);
        if (segment_name(next) == "__TEXT") image_base_ = get(next, macho::segment::address);
    }
    if (const Bytes table = command(macho::Command::symbols); !table.empty()) {
        symbols_ = slice(part.bytes, get(table, macho::symbols::offset),
                         get(table, macho::symbols::count) * macho::symbol::size, "the symbol table");
        strings_ = slice(part.bytes, get(table, macho::symbols::strings_offset),
                         get(table, macho::symbols::strings_size), "the symbol table");
    }
}

void MachOFile::read_sections(Bytes segment) {
    ByteReader reader(segment, std::endian::little, "a segment's header");
    reader.take(macho::segment::header_size);
    for (uint64_t left = get(segment, macho::segment::section_count); left != 0; left--) {
        const Bytes header = reader.take(macho::section::header_size);
        MachOSection each{
            name_at(header, macho::section::segment_name_offset),
            header,
            {name_at(header, 0), get(header, macho::section::address), get(header, macho::section::size)}};
        each.section.is_code = (get(header, macho::section::flags) & macho::section::has_code) != 0;
        // An object has one segment for everything.
        each.section.is_writable =
            (get(segment, macho::segment::protection) & macho::segment::writable) != 0 && each.segment != "__TEXT";
        const bool is_zeros = each.type() == macho::section::zeros || each.type() == macho::section::large_zeros ||
                              each.type() == macho::section::thread_zeros;
        const uint64_t offset = get(header, macho::section::file_offset);
        // A dSYM repeats the program's headers, without their contents.
        if (offset != 0 && !is_zeros && (!is_debug_file() || each.segment == "__DWARF"))
            each.section.contents = slice(part().bytes, offset, each.section.size, "a section");
        sections_.push_back(each);
    }
}

macho::FileType MachOFile::file_type() const {
    return static_cast<macho::FileType>(get(part().bytes, macho::header::file_type));
}

Bytes MachOFile::command(macho::Command kind) const {
    const auto found = std::ranges::find(commands_, kind, kind_of);
    return found != commands_.end() ? *found : Bytes();
}

Target MachOFile::target() const {
    return {static_cast<uint16_t>(get(part().bytes, macho::header::cpu) == macho::cpu_arm64 ? EM_AARCH64 : EM_X86_64)};
}

Bytes MachOFile::build_id() const {
    const Bytes uuid = command(macho::Command::uuid);
    return uuid.empty() ? uuid : slice(uuid, 8, 16, "the UUID");
}

std::vector<Section> MachOFile::sections() const {
    std::vector<Section> loaded;
    for (const MachOSection &each : sections_)
        if (each.segment != "__DWARF" && each.segment != "__LD" && !each.segment.starts_with(macho::data_segment) &&
            !is_thread_template(each) && each.type() != macho::section::thread_variables)
            loaded.push_back(each.section);
    return loaded;
}

MachOSymbol MachOFile::symbol(uint64_t index) const {
    const Bytes entry = slice(symbols_, index * macho::symbol::size, macho::symbol::size, "the symbol table");
    return {string_at(strings_, get(entry, macho::symbol::name), "a symbol's name"),
            static_cast<uint8_t>(get(entry, macho::symbol::type)),
            static_cast<uint8_t>(get(entry, macho::symbol::section)), get(entry, macho::symbol::value)};
}

std::vector<LinkerSymbol> MachOFile::symbols() const {
    std::vector<LinkerSymbol> symbols;
    for (uint64_t index = 0; index < symbol_count(); index++) {
        const MachOSymbol entry = symbol(index);
        // Names from the source start with an underscore. The others are the assembler's labels.
        if (entry.is_debugging() || !entry.name.starts_with('_')) continue;
        LinkerSymbol each{.name = entry.name.substr(1), .is_local = !entry.is_external()};
        each.is_hidden = each.is_local && (entry.type & macho::symbol::private_external) != 0;
        if (entry.is(macho::symbol::undefined)) {
            if (entry.value == 0) each.kind = LinkerSymbol::Kind::undefined; // a common symbol's value is its size
        } else {
            if (!entry.is(macho::symbol::in_section) || entry.section - 1U >= sections_.size()) continue;
            const MachOSection &home = sections_[entry.section - 1U];
            if (is_thread_template(home)) continue;
            if (home.type() == macho::section::thread_variables) each.kind = LinkerSymbol::Kind::thread_local_data;
            each.address = entry.value;
        }
        symbols.push_back(each);
    }
    return symbols;
}

const MachOSection *MachOFile::dwarf_section(std::string_view elf_name) const {
    const std::string name = ("__" + std::string(elf_name.substr(1))).substr(0, macho::name_size);
    const auto found = std::ranges::find_if(sections_, [&](const MachOSection &each) {
        return each.segment == "__DWARF" && each.section.name == name && !each.section.contents.empty();
    });
    return found != sections_.end() ? &*found : nullptr;
}

// In an object, DWARF's offsets and addresses are already those of the object's own sections.
SectionContents MachOFile::contents(std::string_view name) const {
    const MachOSection *found = dwarf_section(name);
    return {found != nullptr ? found->section.contents : Bytes(), {}};
}

std::string MachOFile::missing_dwarf_advice() const {
    if (is_relocatable() || is_debug_file()) return ObjectFile::missing_dwarf_advice();
    return "it has no DWARF: no dSYM beside it, and no debug map; compile it with -g and do not strip it first, or "
           "name its dSYM with --debug-file";
}

} // namespace alvis
