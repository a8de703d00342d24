#include "converter/embed/elf_header_room.hpp"

#include <algorithm>

#include "converter/support/error.hpp"
#include "format/placeholder.hpp"

namespace alvis {
namespace {

struct Piece {
    FileRange range;
    uint64_t alignment;
    bool is_movable;
    bool is_note;
    bool is_placeholder;
};

bool has_only_notes_of(std::initializer_list<std::string_view> owners, const ElfFile &file, Bytes bytes) {
    const std::vector<ElfNote> notes = notes_in(bytes, file.codec().order());
    return !notes.empty() && std::ranges::all_of(notes, [&](const ElfNote &note) {
        return std::ranges::find(owners, note.owner) != owners.end();
    });
}

// Any other note may be a variable of the program's, or hold offsets from its own address, as HWASan's does.
bool has_only_system_notes(const ElfFile &file, Bytes bytes) {
    return has_only_notes_of({"GNU", "Alvis", "FDO", "Go", "Android", "FreeBSD", "NetBSD", "OpenBSD"}, file, bytes);
}

// A program runs the same if no header leads to these.
bool has_only_dispensable_notes(const ElfFile &file, Bytes bytes) {
    return has_only_notes_of({"GNU", "Alvis"}, file, bytes);
}

// By section, whether a linker script has put a symbol in it: that is how a program reads its own build ID.
std::vector<bool> find_labelled_sections(const ElfFile &file) {
    const std::vector<Elf64_Shdr> &sections = file.section_headers();
    std::vector<bool> is_labelled(sections.size());
    const auto table = std::ranges::find(sections, uint32_t{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
    if (table == sections.end()) return is_labelled;
    for (const Elf64_Sym &symbol : file.read_symbols(*table)) {
        if (ELF64_ST_TYPE(symbol.st_info) != STT_NOTYPE || symbol.st_shndx >= sections.size()) continue;
        const Elf64_Shdr &home = sections[symbol.st_shndx];
        if (home.sh_type != SHT_NOTE || symbol.st_value - home.sh_addr >= home.sh_size) continue;
        // Assemblers have labels of their own, such as ARM's `$d`.
        const std::string_view name = string_at(file.bytes_of(sections[table->sh_link]), symbol.st_name, "a symbol");
        if (name.find_first_not_of("$.") == 0) is_labelled[symbol.st_shndx] = true;
    }
    return is_labelled;
}

// What is in the file after the program headers, in order.
std::vector<Piece> pieces_after(const ElfFile &file, uint64_t table_end) {
    std::vector<Piece> pieces;
    const std::vector<bool> is_labelled = find_labelled_sections(file);
    for (std::size_t index = 0; index < is_labelled.size(); index++)
        if (const Elf64_Shdr &section = file.section_headers()[index];
            section.sh_type != SHT_NOBITS && section.sh_size != 0 && section.sh_offset >= table_end)
            pieces.push_back({{section.sh_offset, section.sh_offset + section.sh_size},
                              section.sh_addralign,
                              is_movable(file, section) && !is_labelled[index],
                              section.sh_type == SHT_NOTE,
                              file.name_of(section) == format::placeholder::note_section});
    if (file.section_headers().empty()) {
        for (const Elf64_Phdr &segment : file.segments())
            if ((segment.p_type == PT_INTERP || segment.p_type == PT_NOTE) && segment.p_offset >= table_end)
                pieces.push_back({range_of(segment), segment.p_align,
                                  segment.p_type == PT_INTERP || has_only_system_notes(file, file.bytes_of(segment)),
                                  segment.p_type == PT_NOTE, false});
        // With no sections, anything may lie in a gap.
        std::ranges::sort(pieces, {}, [](const Piece &piece) { return piece.range.begin; });
        uint64_t end = table_end;
        for (const Piece &piece : pieces)
            if (piece.range.begin <= align_up(end, piece.alignment)) end = piece.range.end;
        pieces.push_back({{end, end + 1}, 1, false, false, false});
    }
    std::ranges::stable_sort(pieces, {}, [](const Piece &piece) { return piece.range.begin; });
    // Room for one header is found within the first few, or not at all.
    pieces.resize(std::min<std::size_t>(pieces.size(), 64));
    return pieces;
}

class RoomFinder {
public:
    RoomFinder(const ElfFile &file, FileRange first_segment)
        : file_(file),
          table_end_(file.header().e_phoff + (file.segments().size() * file.codec().size_of<Elf64_Phdr>())),
          needed_(table_end_ + file.codec().size_of<Elf64_Phdr>()), pieces_(pieces_after(file, table_end_)) {
        for (Piece &piece : pieces_) piece.is_movable &= piece.range.end <= first_segment.end;
    }

    HeaderRoom find() {
        if (const auto spare = find_header(PT_NULL)) return {.reused_header = spare};
        if (pieces_.empty() || pieces_.front().range.begin >= needed_) return {};
        uint64_t alignment = 4;
        for (std::size_t first = 0; first < pieces_.size() && pieces_[first].is_movable; first++) {
            const uint64_t start = pieces_.front().range.begin;
            const HeaderRoom sliding{{start, pieces_[first].range.begin}, align_up(needed_ - start, alignment)};
            if (constexpr uint64_t empty_note = sizeof(Elf64_Nhdr) + sizeof format::placeholder::note_name;
                pieces_[first].is_placeholder && pieces_[first].range.size() >= empty_note + sliding.shift)
                return {sliding.slid, sliding.shift, pieces_[first].range};
            consider_evicting(first, sliding);
            alignment = std::max(alignment, pieces_[first].alignment);
        }
        if (best_ && !best_cost_.has_notes) return *best_;
        // Only an interpreter needs it, and GNU ld writes none for other files.
        if (const auto own = find_header(PT_PHDR); own && !find_header(PT_INTERP)) return {.reused_header = own};
        if (best_) return *best_;
        const auto notes = find_header_if([&](const Elf64_Phdr &each) {
            return each.p_type == PT_NOTE && has_only_dispensable_notes(file_, file_.bytes_of(each));
        });
        if (!notes)
            fail("it has no room for another program header; link it with -Wl,--build-id, or with the loader before "
                 "any object that has a note section");
        return {.reused_header = notes};
    }

private:
    template <class Predicate>
    [[nodiscard]] std::optional<std::size_t> find_header_if(Predicate predicate) const {
        const auto found = std::ranges::find_if(file_.segments(), predicate);
        return found != file_.segments().end() ? std::optional(found - file_.segments().begin()) : std::nullopt;
    }

    [[nodiscard]] std::optional<std::size_t> find_header(uint32_t type) const {
        return find_header_if([&](const Elf64_Phdr &each) { return each.p_type == type; });
    }

    // Null if no segment but a PT_LOAD lies across the offset.
    [[nodiscard]] const Elf64_Phdr *segment_across(uint64_t offset) const {
        const auto found = find_header_if([&](const Elf64_Phdr &each) {
            return each.p_type != PT_LOAD && offset != each.p_offset && range_of(each).contains(offset);
        });
        return found ? &file_.segments()[*found] : nullptr;
    }

    // mold has one PT_NOTE for all notes. It can do without the first, which has a PT_GNU_PROPERTY too.
    [[nodiscard]] bool can_start_at(const Elf64_Phdr &segment, uint64_t offset) const {
        return segment.p_type == PT_NOTE &&
               has_only_dispensable_notes(file_, file_.bytes_of(segment).first(offset - segment.p_offset));
    }

    // The fewest bytes win. Notes go last: a core dump holds only the first page, and finds the build ID there.
    void consider_evicting(std::size_t first, HeaderRoom room) {
        if (segment_across(pieces_[first].range.begin) != nullptr) return;
        bool has_notes = false;
        for (std::size_t last = first; last < pieces_.size() && pieces_[last].is_movable; last++) {
            has_notes |= pieces_[last].is_note;
            room.evicted = {pieces_[first].range.begin, pieces_[last].range.end};
            const Elf64_Phdr *cut = segment_across(room.evicted.end);
            if (room.evicted.size() < room.shift || (cut != nullptr && !can_start_at(*cut, room.evicted.end))) continue;
            if (const Cost cost{cut != nullptr, has_notes, room.evicted.size()}; !best_ || cost < best_cost_) {
                best_ = room;
                best_cost_ = cost;
            }
            if (cut == nullptr) return;
        }
    }

    struct Cost {
        bool cuts_notes;
        bool has_notes;
        uint64_t size;

        auto operator<=>(const Cost &) const = default;
    };

    const ElfFile &file_;
    uint64_t table_end_;
    uint64_t needed_;
    std::vector<Piece> pieces_;
    std::optional<HeaderRoom> best_;
    Cost best_cost_{};
};

} // namespace

bool is_movable(const ElfFile &file, const Elf64_Shdr &section) {
    if ((section.sh_flags & (SHF_ALLOC | SHF_WRITE)) != SHF_ALLOC) return false;
    switch (section.sh_type) {
    case SHT_NOTE: return has_only_system_notes(file, file.bytes_of(section));
    case SHT_HASH:
    case SHT_GNU_HASH:
    case SHT_DYNSYM:
    case SHT_STRTAB:
    case SHT_GNU_versym:
    case SHT_GNU_verneed:
    case SHT_GNU_verdef: return true;
    default: return file.name_of(section) == ".interp";
    }
}

HeaderRoom find_header_room(const ElfFile &file, FileRange first_segment) {
    return RoomFinder(file, first_segment).find();
}

} // namespace alvis
