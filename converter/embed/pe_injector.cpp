// The data becomes a section between those that the program uses and those that strip removes, so that no strip
// leaves a gap in the addresses: Windows refuses such an image (spec/embedding.md, W1 to W9).
#include <algorithm>

#include "converter/embed/injector.hpp"
#include "converter/embed/splices.hpp"
#include "converter/object/pe_file.hpp"

namespace alvis {
namespace {

constexpr std::size_t max_sections = 4096;

uint64_t fold_to_16_bits(uint64_t sum) {
    while (sum >> 16 != 0) sum = (sum & 0xffff) + (sum >> 16);
    return sum;
}

// The sum of all 16-bit words with their carries, plus the size. Wider words fold to the same sum.
uint64_t checksum_of(const FileImage &image) {
    uint64_t total = 0;
    uint64_t offset = 0;
    for (Bytes piece : image.pieces()) {
        map_in_at_once(piece);
        const bool starts_at_odd_offset = offset % 2 != 0;
        offset += piece.size();
        std::array<uint64_t, 8> lanes{};
        for (std::array<uint32_t, lanes.size()> words{}; piece.size() >= sizeof words;
             piece = piece.subspan(sizeof words)) {
            std::memcpy(words.data(), piece.data(), sizeof words);
            for (std::size_t lane = 0; lane < lanes.size(); lane++) lanes[lane] += words[lane];
        }
        uint64_t sum = 0;
        for (const uint64_t lane : lanes)
            sum += fold_to_16_bits(lane) << (std::endian::native == std::endian::big ? 8 : 0);
        for (std::size_t i = 0; i < piece.size(); i++) sum += uint64_t{piece[i]} << (i % 2 * 8);
        total += fold_to_16_bits(sum) << (starts_at_odd_offset ? 8 : 0);
    }
    return (fold_to_16_bits(total) + image.size()) & 0xffff'ffff;
}

void set_name(ByteVector &header, std::string_view name) {
    std::fill_n(header.begin(), pe::section::name_size, 0);
    std::ranges::copy(name.substr(0, pe::section::name_size), header.begin());
}

class PeInjector {
public:
    PeInjector(const PeFile &file, const Injection &injection)
        : file_(file), bytes_(file.part().bytes), sections_(file.section_headers()), injection_(injection),
          file_header_(copy_of(file.file_header())), optional_header_(copy_of(file.optional_header())),
          splices_(bytes_) {}

    FileImage run() {
        check_input();
        find_tail();
        lay_out_sections();
        make_header_room();
        const ByteVector names = injection_.strip ? strip_symbols() : ByteVector();
        settle_offsets(names.size());
        FileImage image = splices_.apply();
        if (!injection_.strip) renumber_symbols(image);
        follow_debug_directory(image);
        write_headers(image);
        return image;
    }

private:
    struct NewSection {
        ByteVector header;
        std::string_view name;
    };

    [[nodiscard]] uint64_t optional(Field field) const { return get(optional_header_, field); }
    [[nodiscard]] uint64_t offset_of(Bytes part) const { return offset_in(bytes_, part); }
    [[nodiscard]] uint64_t in_file_blocks(uint64_t size) const {
        return align_up(size, optional(pe::optional::file_alignment));
    }
    [[nodiscard]] uint64_t in_pages(uint64_t size) const {
        return align_up(size, optional(pe::optional::section_alignment));
    }
    static uint64_t file_end(const PeSection &section) {
        return get(section.header, pe::section::file_offset) + get(section.header, pe::section::file_size);
    }

    void check_input() const {
        if (file_.directory(pe::Directory::signature).size != 0)
            fail("it is signed, and any change would break the signature; embed first, then sign");
        if (sections_.size() >= max_sections)
            fail("it has more than {} sections; link it with fewer", max_sections - 1);
        constexpr uint64_t max_file_alignment = 1 << 20;
        if (!std::has_single_bit(optional(pe::optional::file_alignment)) ||
            optional(pe::optional::file_alignment) > max_file_alignment ||
            !std::has_single_bit(optional(pe::optional::section_alignment)) ||
            table_end(sections_.size()) > optional(pe::optional::headers_size) ||
            std::ranges::any_of(sections_, [&](const PeSection &section) {
                return !section.contents.empty() && offset_of(section.contents) < optional(pe::optional::headers_size);
            }))
            fail("damaged: its header's alignments or size are impossible; build or copy the file again");
    }

    [[nodiscard]] uint64_t table_end(uint64_t count) const {
        return offset_of(file_.section_table()) + (count * pe::section::header_size);
    }

    // Nothing refers to such a section by its address.
    [[nodiscard]] bool is_movable(const PeSection &section) const {
        for (uint8_t index = 0; index < static_cast<uint8_t>(pe::Directory::count); index++)
            if (const PeRange range = file_.directory(pe::Directory{index});
                range.size != 0 && PeRange{section.address, section.size}.contains(range.address))
                return false;
        return section.is_debugging() || section.name == PeFile::data_section || section.name.starts_with(".gnu_debug");
    }
    [[nodiscard]] bool is_dropped(const PeSection &section) const {
        return is_movable(section) && (section.name == PeFile::data_section ||
                                       (section.is_debugging() && (injection_.strip || injection_.strip_debug)));
    }

    void find_tail() {
        for (tail_ = sections_.size(); tail_ != 0 && is_movable(sections_[tail_ - 1]);) tail_--;
        if (tail_ == 0) fail("it has no code or data; embed in a program or a DLL");
        data_position_ = optional(pe::optional::headers_size);
        for (const PeSection &section : std::span(sections_).first(tail_))
            if (!section.contents.empty()) data_position_ = std::max(data_position_, file_end(section));
        data_position_ = std::min<uint64_t>(data_position_, bytes_.size());
    }

    void cut_out(const PeSection &section) {
        if (section.contents.empty()) return;
        const uint64_t start = offset_of(section.contents);
        const bool is_last = std::ranges::none_of(sections_, [&](const PeSection &other) {
            return !other.contents.empty() && offset_of(other.contents) > start;
        });
        const uint64_t size = file_end(section) - start;
        splices_.remove(start, is_last ? std::min(size, bytes_.size() - start) : in_file_blocks(size));
        if (section.name == PeFile::data_section) add_initialized_size(-size);
    }

    void add_initialized_size(uint64_t change) {
        const uint64_t size = optional(pe::optional::initialized_size) + change;
        if (size >> 32 == 0) set(optional_header_, pe::optional::initialized_size, size);
    }

    void keep(const PeSection &section) {
        new_sections_.push_back({copy_of(section.header), section.name});
        new_numbers_[static_cast<std::size_t>(&section - sections_.data())] = new_sections_.size();
    }

    void lay_out_sections() {
        new_numbers_.assign(sections_.size(), pe::symbol::debugging_section);
        for (const PeSection &section : std::span(sections_).first(tail_)) {
            keep(section);
            if (is_dropped(section)) hollow_out(section);
        }
        next_address_ = in_pages(sections_[tail_ - 1].address + sections_[tail_ - 1].size);
        if (!injection_.data.empty()) add_data_section();
        for (const PeSection &section : std::span(sections_).subspan(tail_)) {
            if (is_dropped(section)) {
                cut_out(section);
                continue;
            }
            keep(section);
            take_addresses(section.size);
        }
    }

    void take_addresses(uint64_t size) {
        set(new_sections_.back().header, pe::section::address, next_address_);
        next_address_ += in_pages(size);
    }

    // Sections that are in use follow it, so it must keep its addresses.
    void hollow_out(const PeSection &section) {
        cut_out(section);
        NewSection &hollow = new_sections_.back();
        set_name(hollow.header, hollow.name = ".unused");
        set(hollow.header, pe::section::virtual_size, section.size);
        set(hollow.header, pe::section::file_size, 0);
        set(hollow.header, pe::section::file_offset, 0);
        set(hollow.header, pe::section::flags, pe::section::uninitialized | pe::section::readable);
    }

    void add_data_section() {
        const uint64_t size = in_file_blocks(injection_.data.size());
        FileImage contents = padded({}, in_file_blocks(data_position_) - data_position_);
        contents.append(padded(injection_.data, size));
        splices_.replace(data_position_, 0, std::move(contents));
        ByteVector &header =
            new_sections_.emplace_back(ByteVector(pe::section::header_size), PeFile::data_section).header;
        set_name(header, PeFile::data_section);
        set(header, pe::section::virtual_size, injection_.data.size());
        set(header, pe::section::file_size, size);
        set(header, pe::section::flags, pe::section::initialized | pe::section::readable);
        take_addresses(injection_.data.size());
        add_initialized_size(size);
    }

    void make_header_room() {
        if (new_sections_.size() <= sections_.size()) return;
        // Bound imports are a cache that stands right behind the section table. Windows does without.
        if (const Bytes entry = file_.directory_entry(pe::Directory::bound_imports); !entry.empty())
            set(optional_header_, {offset_in(file_.optional_header(), entry), 8}, 0);
        const uint64_t size = optional(pe::optional::headers_size);
        if (table_end(new_sections_.size()) <= size) return;
        const uint64_t growth = in_file_blocks(pe::section::header_size);
        if (size + growth > sections_.front().address)
            fail("its headers have no room for another section; link it with fewer sections, or add --strip");
        splices_.replace(size, 0, ByteVector(growth));
        set(optional_header_, pe::optional::headers_size, size + growth);
    }

    // Returns what is left of the string table: the section names of more than eight bytes.
    ByteVector strip_symbols() {
        constexpr Field table_size{0, 4};
        ByteVector names(table_size.size);
        for (NewSection &section : new_sections_) {
            if (section.header[0] != '/') continue;
            set_name(section.header, fmt::format("/{}", names.size()));
            ByteWriter(names, std::endian::little).append(as_bytes(section.name));
            names.push_back(0);
        }
        set(names, table_size, names.size());
        if (names.size() == table_size.size) names.clear();
        if (const uint64_t offset = get(file_header_, pe::plain_header.symbol_table); offset != 0)
            splices_.replace(offset, file_.symbol_table().size() + file_.string_table().size(), names);
        set(file_header_, pe::plain_header.symbol_count, 0);
        set(file_header_, pe::characteristics, get(file_header_, pe::characteristics) | pe::lines_and_locals_stripped);
        return names;
    }

    void follow(ByteVector &record, Field offset) const {
        if (get(record, offset) != 0) set(record, offset, splices_.moved(get(record, offset)));
    }

    void settle_offsets(uint64_t names_size) {
        for (NewSection &section : new_sections_) follow(section.header, pe::section::file_offset);
        if (!injection_.data.empty())
            set(new_sections_[tail_].header, pe::section::file_offset,
                splices_.moved(data_position_) - in_file_blocks(injection_.data.size()));
        follow(file_header_, pe::plain_header.symbol_table);
        if (injection_.strip && names_size == 0) set(file_header_, pe::plain_header.symbol_table, 0);
    }

    void renumber_symbols(FileImage &image) const {
        const Bytes old = file_.symbol_table();
        if (old.empty() || tail_ == sections_.size()) return;
        ByteVector table = copy_of(old);
        const uint64_t size = file_.symbol_size();
        for (uint64_t entry = 0; entry < table.size(); entry += size * (1U + table[entry + size - 1])) {
            const Field number{entry + pe::symbol::section_number_offset, 2};
            if (const uint64_t index = get(table, number) - 1; index >= tail_ && index < sections_.size())
                set(table, number, new_numbers_[index]);
        }
        image.overwrite(splices_.moved(offset_of(old)), std::move(table));
    }

    void follow_debug_directory(FileImage &image) const {
        const Bytes old = file_.debug_directory();
        if (old.empty()) return;
        ByteVector entries = copy_of(old);
        for (uint64_t entry = 0; entry < entries.size(); entry += pe::debug_entry::size)
            follow(entries, pe::debug_entry::file_offset.after(entry));
        image.overwrite(splices_.moved(offset_of(old)), std::move(entries));
    }

    void write_headers(FileImage &image) {
        ByteVector table;
        for (const NewSection &section : new_sections_) ByteWriter(table, std::endian::little).append(section.header);
        table.resize(std::max(table.size(), file_.section_table().size()));
        image.overwrite(offset_of(file_.section_table()), std::move(table));
        set(file_header_, pe::plain_header.section_count, new_sections_.size());
        image.overwrite(offset_of(file_.file_header()), file_header_);

        const bool has_checksum = optional(pe::optional::checksum) != 0;
        set(optional_header_, pe::optional::image_size, next_address_);
        set(optional_header_, pe::optional::checksum, 0);
        image.overwrite(offset_of(file_.optional_header()), optional_header_);
        if (!has_checksum) return;
        set(optional_header_, pe::optional::checksum, checksum_of(image));
        image.overwrite(offset_of(file_.optional_header()), optional_header_);
    }

    const PeFile &file_;
    Bytes bytes_;
    const std::vector<PeSection> &sections_;
    const Injection &injection_;
    ByteVector file_header_;
    ByteVector optional_header_;
    Splices splices_;

    std::size_t tail_ = 0; // the first of the sections at the end that may move
    uint64_t data_position_ = 0;
    uint64_t next_address_ = 0;
    std::vector<NewSection> new_sections_;
    std::vector<uint64_t> new_numbers_;
};

} // namespace

FileImage inject_into_pe(const PeFile &binary, const Injection &injection) {
    return PeInjector(binary, injection).run();
}

} // namespace alvis
