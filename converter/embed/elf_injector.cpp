// The data becomes a read-only segment after all others, followed by any tables that made way for its program header.
// Then come the sections that are not loaded, the section headers, and whatever was appended to the file.
#include <algorithm>

#include "converter/embed/elf_header_room.hpp"
#include "converter/embed/elf_sections.hpp"
#include "converter/support/error.hpp"
#include "format/layout.hpp"
#include "format/placeholder.hpp"

namespace alvis {
namespace {

constexpr uint64_t table_alignment = ElfSections::data_alignment;

// Loaded bytes that change place.
struct Move {
    FileRange from;
    uint64_t old_address;
    uint64_t new_offset;
    uint64_t new_address;

    [[nodiscard]] bool covers(uint64_t address) const { return address - old_address < from.size(); }
};

class ElfInjector {
public:
    ElfInjector(const ElfFile &file, const Injection &injection)
        : file_(file), codec_(file.codec()), bytes_(file.part().bytes), injection_(injection), header_(file.header()),
          segments_(file.segments()), sections_(file.section_headers()) {}

    FileImage run() {
        check_input();
        take_out_old_segment();
        if (!had_segment_ && !injection_.data.empty()) make_header_room();
        copy_loaded_part();
        add_segment();
        follow_moves();
        if (!sections_.empty()) append_sections();
        image_.append(appended_data());
        write_headers();
        return std::move(image_);
    }

private:
    [[nodiscard]] Bytes part(FileRange range) const { return slice(bytes_, range.begin, range.size(), "a segment"); }
    void clear(FileRange range) { image_.overwrite(range.begin, ByteVector(part(range).size())); }
    static bool is_load(const Elf64_Phdr &segment) { return segment.p_type == PT_LOAD; }

    void check_input() const {
        if ((header_.e_type != ET_EXEC && header_.e_type != ET_DYN) || std::ranges::none_of(segments_, is_load))
            fail("it is neither a program nor a shared library; embed in one of those");
        if (constexpr std::size_t max_segments = 1024; segments_.size() > max_segments)
            fail("it has more than {} segments; link it with fewer", max_segments);
        for (const Elf64_Shdr &section : sections_) std::ignore = file_.bytes_of(section);
        for (const Elf64_Phdr &segment : segments_) std::ignore = file_.bytes_of(segment);
    }

    // The size of the data at a segment's start, if it is ours. The magic alone does not say: the program's own
    // constants may start with an .alvis file. After --remove, a segment of ours has only moved tables.
    [[nodiscard]] std::optional<uint64_t> data_size_in(const Elf64_Phdr &segment) const {
        if (!is_load(segment) || segment.p_offset == 0 || segment.p_flags != PF_R) return std::nullopt;
        bool has_tables = false;
        bool has_others = false;
        for (const Elf64_Shdr &section : sections_) {
            if ((section.sh_flags & SHF_ALLOC) == 0 || section.sh_addr - segment.p_vaddr >= segment.p_memsz) continue;
            if (section.sh_addr == segment.p_vaddr && file_.name_of(section) == ElfSections::data_name)
                return section.sh_size;
            (is_movable(file_, section) ? has_tables : has_others) = true;
        }
        if (has_others || &segment != &*std::ranges::find_if(segments_.rbegin(), segments_.rend(), is_load))
            return std::nullopt;
        if (const Bytes contents = file_.bytes_of(segment);
            contents.size() >= format::header::directory &&
            load_number(contents.first(8), std::endian::little) == format::magic)
            return load_number(contents.subspan(format::header::size, 4), std::endian::little);
        return has_tables ? std::optional<uint64_t>(0) : std::nullopt;
    }

    void take_out_old_segment() {
        for (auto segment = segments_.begin(); segment != segments_.end(); ++segment) {
            const std::optional<uint64_t> data_size = data_size_in(*segment);
            if (!data_size) continue;
            old_segment_ = range_of(*segment);
            const uint64_t tables = std::min(align_up(*data_size, table_alignment), segment->p_filesz);
            tables_ = {{segment->p_offset + tables, old_segment_.end}, segment->p_vaddr + tables, 0, 0};
            segments_.erase(segment);
            had_segment_ = true;
            return;
        }
    }

    void make_header_room() {
        const auto first = std::ranges::find_if(segments_, [&](const Elf64_Phdr &segment) {
            return is_load(segment) && range_of(segment).contains(header_.e_phoff);
        });
        if (first == segments_.end())
            fail("its program headers are not loaded, so nothing could find the data; link it with the usual script");
        room_ = find_header_room(file_, range_of(*first));
        if (room_.reused_header) {
            segments_.erase(segments_.begin() + static_cast<std::ptrdiff_t>(*room_.reused_header));
            return;
        }
        const uint64_t table_end = header_.e_phoff + ((segments_.size() + 1) * codec_.size_of<Elf64_Phdr>());
        first->p_filesz = std::max(first->p_filesz, table_end - first->p_offset);
        first->p_memsz = std::max(first->p_memsz, first->p_filesz);
        const uint64_t bias = first->p_vaddr - first->p_offset;
        for (Elf64_Phdr &segment : segments_)
            if (segment.p_type == PT_NOTE) leave_out_evicted_notes(segment);
        tables_ = {room_.evicted, room_.evicted.begin + bias, 0, 0};
        // The placeholder's header slides too, and its contents get shorter.
        const FileRange slid{room_.slid.begin, room_.placeholder ? room_.placeholder->begin + 1 : room_.slid.end};
        moves_.push_back({slid, slid.begin + bias, slid.begin + room_.shift, slid.begin + bias + room_.shift});
    }

    void leave_out_evicted_notes(Elf64_Phdr &notes) const {
        if (!room_.evicted.contains(notes.p_offset) || !range_of(notes).contains(room_.evicted.end)) return;
        const uint64_t gone = room_.evicted.end - notes.p_offset;
        notes.p_offset += gone;
        notes.p_paddr = notes.p_vaddr += gone;
        notes.p_memsz = notes.p_filesz -= gone;
        notes.p_align = 4;
    }

    void copy_loaded_part() {
        uint64_t end = header_.e_phoff + (file_.segments().size() * codec_.size_of<Elf64_Phdr>());
        for (const Elf64_Phdr &segment : segments_)
            if ((is_load(segment) || sections_.empty()) && segment.p_filesz != 0)
                end = std::max(end, range_of(segment).end);
        for (const Elf64_Shdr &section : sections_)
            if ((section.sh_flags & SHF_ALLOC) == 0 && section.sh_offset < end)
                end = std::max(end, section.sh_offset + file_.bytes_of(section).size());
        loaded_end_ = end;
        image_.append(part({0, end}));
        if (old_segment_.end <= end) clear(old_segment_);
        clear(room_.evicted);
        clear(room_.slid);
        image_.overwrite(room_.slid.begin + room_.shift, copy_of(part(room_.slid)));
        if (room_.placeholder) shrink_placeholder(*room_.placeholder);
    }

    void shrink_placeholder(FileRange note) {
        constexpr uint64_t head_size = sizeof(Elf64_Nhdr) + sizeof format::placeholder::note_name;
        ByteVector head = copy_of(part({note.begin, note.begin + head_size}));
        store_number(std::span(head).subspan(4, 4), note.size() - head_size - room_.shift, codec_.order());
        image_.overwrite(note.begin + room_.shift, head);
        for (Elf64_Shdr &section : sections_)
            if (section.sh_offset == note.begin && section.sh_type == SHT_NOTE) section.sh_size -= room_.shift;
        for (Elf64_Phdr &segment : segments_)
            if (segment.p_type == PT_NOTE && range_of(segment).contains(note.begin))
                segment.p_memsz = segment.p_filesz -= room_.shift;
    }

    void add_segment() {
        if (injection_.data.empty() && tables_.from.size() == 0) return;
        uint64_t page = 4096;
        uint64_t memory_end = 0;
        for (const Elf64_Phdr &segment : segments_) {
            if (!is_load(segment)) continue;
            page = std::max(page, segment.p_align);
            memory_end = std::max(memory_end, segment.p_vaddr + segment.p_memsz);
        }
        image_.pad_to(align_up(image_.size(), table_alignment));
        const uint64_t offset = image_.size();
        const uint64_t address = align_up(memory_end, page) + (offset % page);
        image_.append(injection_.data);
        if (tables_.from.size() != 0) {
            image_.pad_to(align_up(image_.size(), table_alignment) + (tables_.old_address % table_alignment));
            tables_.new_offset = image_.size();
            tables_.new_address = address + (image_.size() - offset);
            moves_.push_back(tables_);
            image_.append(part(tables_.from));
        }
        const uint64_t size = image_.size() - offset;
        if (address < memory_end || (codec_.word_size() == 4 && (address + size) >> 32 != 0))
            fail("it leaves no addresses free for the data");
        new_segment_ = Elf64_Phdr{PT_LOAD, PF_R, offset, address, address, size, size, page};
    }

    // Returns whether the address changed.
    bool follow(uint64_t &address, uint64_t *offset = nullptr) const {
        const auto move = std::ranges::find_if(moves_, [&](const Move &each) { return each.covers(address); });
        if (move == moves_.end()) return false;
        if (offset != nullptr) *offset = move->new_offset + (address - move->old_address);
        address = move->new_address + (address - move->old_address);
        return true;
    }

    void follow_moves() {
        for (Elf64_Phdr &segment : segments_) {
            if (segment.p_type == PT_DYNAMIC) follow_dynamic_entries(segment);
            if (!is_load(segment) && segment.p_type != PT_PHDR && segment.p_filesz != 0 &&
                follow(segment.p_vaddr, &segment.p_offset))
                segment.p_paddr = segment.p_vaddr;
        }
        for (Elf64_Shdr &section : sections_)
            if ((section.sh_flags & SHF_ALLOC) != 0 && section.sh_type != SHT_NOBITS)
                follow(section.sh_addr, &section.sh_offset);
        if (new_segment_)
            segments_.insert(std::ranges::find_if(segments_.rbegin(), segments_.rend(), is_load).base(), *new_segment_);
    }

    void follow_dynamic_entries(const Elf64_Phdr &dynamic) {
        constexpr std::array table_tags{DT_HASH, DT_GNU_HASH, DT_SYMTAB, DT_STRTAB, DT_VERSYM, DT_VERNEED, DT_VERDEF};
        std::vector<Elf64_Dyn> entries = codec_.decode_all<Elf64_Dyn>(file_.bytes_of(dynamic), "the dynamic section");
        for (Elf64_Dyn &entry : entries)
            if (std::ranges::find(table_tags, entry.d_tag) != table_tags.end()) follow(entry.d_un.d_ptr);
        image_.overwrite(dynamic.p_offset, codec_.encode_all(entries));
    }

    void append_sections() {
        ElfSections table(file_, injection_, sections_);
        table.append_contents(image_, loaded_end_);
        table.append_headers(image_, new_segment_.value_or(Elf64_Phdr{}), header_);
        // A segment may stand for a section that is not loaded, as RISC-V's attributes do.
        for (Elf64_Phdr &segment : segments_)
            for (std::size_t index = 0; index < sections_.size() && !is_load(segment); index++)
                if (const Elf64_Shdr &old = file_.section_headers()[index];
                    (old.sh_flags & SHF_ALLOC) == 0 && old.sh_size != 0 && old.sh_size == segment.p_filesz &&
                    old.sh_offset == segment.p_offset) {
                    segment.p_offset = sections_[index].sh_offset;
                    break;
                }
    }

    [[nodiscard]] Bytes appended_data() const {
        uint64_t end = std::max({loaded_end_, old_segment_.end,
                                 file_.header().e_shoff + (sections_.size() * codec_.size_of<Elf64_Shdr>())});
        for (const Elf64_Shdr &section : file_.section_headers())
            if (!file_.bytes_of(section).empty()) end = std::max(end, section.sh_offset + section.sh_size);
        return slice_from(bytes_, end, "a section");
    }

    void write_headers() {
        const uint64_t entry_size = codec_.size_of<Elf64_Phdr>();
        for (Elf64_Phdr &segment : segments_)
            if (segment.p_type == PT_PHDR) segment.p_filesz = segment.p_memsz = segments_.size() * entry_size;
        header_.e_phnum = static_cast<uint16_t>(segments_.size());
        ByteVector table = codec_.encode_all(segments_);
        table.resize(std::max(segments_.size(), file_.segments().size()) * entry_size);
        image_.overwrite(header_.e_phoff, std::move(table));
        image_.overwrite(0, codec_.encode(header_));
    }

    const ElfFile &file_;
    const ElfCodec &codec_;
    Bytes bytes_;
    const Injection &injection_;
    Elf64_Ehdr header_;
    std::vector<Elf64_Phdr> segments_;
    std::vector<Elf64_Shdr> sections_;
    FileImage image_;

    bool had_segment_ = false;
    FileRange old_segment_;
    HeaderRoom room_;
    Move tables_{};
    std::vector<Move> moves_;
    uint64_t loaded_end_ = 0;
    std::optional<Elf64_Phdr> new_segment_;
};

} // namespace

FileImage inject_into_elf(const ElfFile &binary, const Injection &injection) {
    return ElfInjector(binary, injection).run();
}

} // namespace alvis
