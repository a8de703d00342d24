#include "converter/embed/elf_sections.hpp"

#include <algorithm>

#include "converter/support/error.hpp"

namespace alvis {

bool ElfSections::is_stripped(std::size_t index) const {
    const Elf64_Shdr &section = sections_[index];
    const std::string_view name = file_.name_of(section);
    if (index == 0) return false;
    if (name == data_name) return true;
    if ((section.sh_flags & SHF_ALLOC) != 0 || index == file_.names_index()) return false;
    if (name.starts_with(".debug") || name.starts_with(".zdebug") || name == ".stab" || name == ".stabstr" ||
        name.starts_with(".rela.debug") || name.starts_with(".rel.debug") || name == ".gdb_index" ||
        name == ".gnu_debugaltlink")
        return injection_.strip || injection_.strip_debug;
    return injection_.strip &&
           (name == ".strtab" || section.sh_type == SHT_SYMTAB || section.sh_type == SHT_SYMTAB_SHNDX ||
            section.sh_type == SHT_REL || section.sh_type == SHT_RELA);
}

ElfSections::ElfSections(const ElfFile &file, const Injection &injection, std::vector<Elf64_Shdr> &headers)
    : file_(file), codec_(file.codec()), injection_(injection), sections_(headers), new_indexes_(headers.size()) {
    for (std::size_t index = 0; index < sections_.size(); index++) {
        if (is_stripped(index)) continue;
        new_indexes_[index] = static_cast<uint32_t>(kept_.size());
        kept_.push_back(index);
    }
    if (kept_.size() + 1 >= SHN_LORESERVE) fail("it has more than {} sections; link it with fewer", SHN_LORESERVE - 2);
}

uint32_t ElfSections::renumbered(uint32_t index) const {
    return index < new_indexes_.size() ? new_indexes_[index] : index;
}

// Empty if no symbol changes.
ByteVector ElfSections::updated_symbols(const Elf64_Shdr &table) const {
    std::vector<Elf64_Sym> symbols = codec_.decode_all<Elf64_Sym>(file_.bytes_of(table), "a symbol table");
    bool has_changed = false;
    for (Elf64_Sym &symbol : symbols) {
        if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= std::min<std::size_t>(sections_.size(), SHN_LORESERVE))
            continue;
        // lld files __ehdr_start under the first section, though it lies before it.
        const Elf64_Shdr &old = file_.section_headers()[symbol.st_shndx];
        const uint64_t distance =
            symbol.st_value - old.sh_addr <= old.sh_size ? sections_[symbol.st_shndx].sh_addr - old.sh_addr : 0;
        const uint32_t index = renumbered(symbol.st_shndx);
        has_changed |= distance != 0 || index != symbol.st_shndx;
        symbol.st_value += distance;
        if (distance != 0) symbol.st_size = std::min(symbol.st_size, sections_[symbol.st_shndx].sh_size);
        symbol.st_shndx = static_cast<uint16_t>(index != 0 ? index : SHN_ABS);
    }
    return has_changed ? codec_.encode_all(std::move(symbols)) : ByteVector();
}

// Adds ours at the end, as the table may hold the names of symbols too.
ByteVector ElfSections::section_names() {
    const Bytes old = file_.bytes_of(file_.section_headers()[file_.names_index()]);
    std::string names(as_text(old));
    if (injection_.strip) {
        names.assign(1, '\0');
        for (const std::size_t index : std::span(kept_).subspan(1)) {
            sections_[index].sh_name = static_cast<uint32_t>(names.size());
            (names += file_.name_of(file_.section_headers()[index])) += '\0';
        }
    }
    const std::string ours = std::string(data_name) + '\0';
    if (names.ends_with('\0' + ours) && injection_.data.empty()) names.resize(names.size() - ours.size());
    if (names.find(ours) == std::string::npos && !injection_.data.empty()) names += ours;
    data_name_offset_ = static_cast<uint32_t>(names.find(ours));
    return {names.begin(), names.end()};
}

void ElfSections::append_contents(FileImage &image, uint64_t loaded_end) {
    std::vector<std::size_t> in_file_order = kept_;
    std::ranges::stable_sort(in_file_order, {},
                             [&](std::size_t index) { return file_.section_headers()[index].sh_offset; });
    for (const std::size_t index : in_file_order) {
        const Elf64_Shdr &old = file_.section_headers()[index];
        Elf64_Shdr &section = sections_[index];
        const bool is_names = index == file_.names_index();
        if (is_names || (index != 0 && (old.sh_flags & SHF_ALLOC) == 0 && old.sh_offset >= loaded_end)) {
            image.pad_to(align_up(image.size(), old.sh_addralign));
            section.sh_offset = image.size();
            is_names ? image.append(section_names()) : image.append(file_.bytes_of(old));
            if (is_names) section.sh_size = image.size() - section.sh_offset;
        }
        if (old.sh_type == SHT_SYMTAB || old.sh_type == SHT_DYNSYM)
            image.overwrite(section.sh_offset, updated_symbols(old));
    }
}

void ElfSections::append_headers(FileImage &image, const Elf64_Phdr &segment, Elf64_Ehdr &header) const {
    std::vector<Elf64_Shdr> table{Elf64_Shdr{}};
    for (const std::size_t index : std::span(kept_).subspan(1)) {
        Elf64_Shdr &section = table.emplace_back(sections_[index]);
        section.sh_link = renumbered(section.sh_link);
        if (section.sh_type == SHT_REL || section.sh_type == SHT_RELA || (section.sh_flags & SHF_INFO_LINK) != 0)
            section.sh_info = renumbered(section.sh_info);
    }
    if (!injection_.data.empty())
        table.push_back({data_name_offset_, SHT_PROGBITS, SHF_ALLOC, segment.p_vaddr, segment.p_offset,
                         injection_.data.size(), 0, 0, data_alignment, 0});
    image.pad_to(align_up(image.size(), codec_.word_size()));
    header.e_shoff = image.size();
    header.e_shnum = static_cast<uint16_t>(table.size());
    header.e_shstrndx = static_cast<uint16_t>(new_indexes_[file_.names_index()]);
    image.append(codec_.encode_all(std::move(table)));
}

} // namespace alvis
