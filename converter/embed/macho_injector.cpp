// The data becomes the last segment before __LINKEDIT, which is the only one that can move: nothing but the load
// commands refers to it (spec/embedding.md, M1 to M10).
#include <algorithm>

#include "converter/embed/injector.hpp"
#include "converter/embed/macho_linkedit.hpp"
#include "converter/embed/macho_signature.hpp"

namespace alvis {
namespace {

namespace segment = macho::segment;

constexpr uint64_t new_command_size = segment::header_size + macho::section::header_size;
constexpr uint64_t signature_alignment = 16;

void set_name(ByteVector &command, uint64_t offset, std::string_view name) {
    const std::span<uint8_t> field = std::span(command).subspan(offset, macho::name_size);
    std::ranges::fill(field, 0);
    std::ranges::copy(name, field.begin());
}

// Of a segment with one section.
void name_segment(ByteVector &command, std::string_view name) {
    set_name(command, segment::name_offset, name);
    set_name(command, segment::header_size, macho::data_section);
    set_name(command, segment::header_size + macho::section::segment_name_offset, name);
}

class MachOInjector {
public:
    MachOInjector(const MachOFile &file, const Injection &injection)
        : file_(file), bytes_(file.part().bytes), injection_(injection), splices_(bytes_),
          page_size_(get(bytes_, macho::header::cpu) == macho::cpu_arm64 ? 0x4000 : 0x1000) {
        for (const Bytes command : file.commands()) commands_.push_back(copy_of(command));
    }

    FileImage run() {
        check_input();
        const std::optional<AdHocSignature> signature = take_out_signature();
        place_data();
        if (ByteVector *symbols = find(macho::Command::symbols);
            symbols != nullptr && (injection_.strip || injection_.strip_debug)) {
            ByteVector absent;
            ByteVector *dynamic = find(macho::Command::dynamic_symbols);
            strip_symbols(file_, injection_.strip, *symbols, dynamic != nullptr ? *dynamic : absent, splices_);
        }
        for (ByteVector &command : commands_) follow_linkedit_offsets(command, splices_);
        FileImage image = splices_.apply();
        uint64_t end = splices_.moved(linkedit_end_);
        if (signature) {
            image.pad_to(align_up(image.size(), signature_alignment));
            const uint64_t size = signature->size_for(image.size());
            set(*find(macho::Command::signature), macho::command::data_offset, image.size());
            set(*find(macho::Command::signature), macho::command::data_size, size);
            end = image.size() + size;
        }
        resize_linkedit(end);
        write_commands(image);
        if (signature) image.append(signature->renewed_for(image));
        image.append(appended_data_);
        return image;
    }

private:
    ByteVector *find(macho::Command kind) {
        const auto found = std::ranges::find(commands_, kind, [](const ByteVector &each) { return kind_of(each); });
        return found != commands_.end() ? &*found : nullptr;
    }
    std::vector<ByteVector>::iterator find_segment(std::string_view name) {
        return std::ranges::find(commands_, name, [](const ByteVector &each) { return segment_name(each); });
    }
    ByteVector &linkedit() { return *find_segment("__LINKEDIT"); }

    void check_input() {
        using enum macho::FileType;
        if (file_.file_type() != program && file_.file_type() != library && file_.file_type() != bundle)
            fail("it is neither a program, a dylib nor a bundle; embed in one of those");
        if (find_segment("__LINKEDIT") == commands_.end()) fail_cut_short("the list of segments");
        const uint64_t start = get(linkedit(), segment::file_offset);
        linkedit_end_ = start + slice(bytes_, start, get(linkedit(), segment::file_size), "__LINKEDIT").size();
        const auto lies_after_linkedit = [&](const ByteVector &command) {
            if (kind_of(command) != macho::Command::segment || &command == &linkedit()) return false;
            const uint64_t size = get(command, segment::file_size);
            return &command > &linkedit() ||
                   (size != 0 && (size > start || get(command, segment::file_offset) > start - size)) ||
                   (get(command, segment::size) != 0 &&
                    get(command, segment::address) >= get(linkedit(), segment::address));
        };
        if (start % page_size_ != 0 || std::ranges::any_of(commands_, lies_after_linkedit))
            fail("its __LINKEDIT is not the last segment, on a page boundary; link it again");
    }

    std::optional<AdHocSignature> take_out_signature() {
        const ByteVector *command = find(macho::Command::signature);
        if (command == nullptr) return std::nullopt;
        const uint64_t offset = get(*command, macho::command::data_offset);
        const Bytes old = slice(bytes_, offset, get(*command, macho::command::data_size), "the code signature");
        if (offset < get(linkedit(), segment::file_offset)) fail_cut_short("the code signature");
        appended_data_ = bytes_.subspan(std::max(linkedit_end_, offset + old.size()));
        // The padding before it goes too, so that it cannot pile up.
        const Bytes strings = file_.string_table();
        const uint64_t strings_end = strings.empty() ? offset : offset_in(bytes_, strings) + strings.size();
        const bool is_padding = align_up(strings_end, signature_alignment) == offset &&
                                std::ranges::all_of(bytes_.first(offset).subspan(strings_end), std::logical_not());
        const uint64_t start = is_padding ? strings_end : offset;
        splices_.remove(start, bytes_.size() - start);
        return AdHocSignature(bytes_.first(offset), old);
    }

    void place_data() {
        const auto old = find_segment(macho::data_segment);
        if (old == commands_.end()) {
            if (!injection_.data.empty()) fill(add_segment());
            return;
        }
        if (old->size() != new_command_size || get(*old, segment::section_count) != 1)
            fail("its segment __ALVIS holds more than __types; move the other sections to another segment");
        if (is_last_before_linkedit(*old)) return fill(*old);
        const uint64_t room = get(*old, segment::file_size);
        if (injection_.data.size() <= room) return store(*old, injection_.data, room);
        // Other segments have come after it, and fixups know them by their order.
        store(*old, {}, room);
        name_segment(*old, "__ALVIS_UNUSED");
        fill(add_segment());
    }

    bool is_last_before_linkedit(const ByteVector &command) {
        return get(command, segment::address) + get(command, segment::size) == get(linkedit(), segment::address) &&
               get(command, segment::file_offset) + get(command, segment::file_size) ==
                   get(linkedit(), segment::file_offset);
    }

    [[nodiscard]] uint64_t header_room() const {
        const uint64_t used = macho::header::size + get(bytes_, macho::header::commands_size);
        uint64_t end = bytes_.size();
        for (const MachOSection &each : file_.section_headers())
            if (!each.section.contents.empty()) end = std::min(end, offset_in(bytes_, each.section.contents));
        for (const Bytes command : file_.commands())
            if (kind_of(command) == macho::Command::segment && get(command, segment::file_offset) != 0)
                end = std::min(end, get(command, segment::file_offset));
        return end > used ? end - used : 0;
    }

    // An empty one, where __LINKEDIT starts.
    ByteVector &add_segment() {
        if (header_room() < new_command_size)
            fail("its header has no room for another segment; link it with -Wl,-headerpad,0x100");
        ByteVector command(new_command_size);
        set(command, macho::command::kind, static_cast<uint64_t>(macho::Command::segment));
        set(command, macho::command::size, command.size());
        set(command, segment::section_count, 1);
        name_segment(command, macho::data_segment);
        set(command, segment::address, get(linkedit(), segment::address));
        set(command, segment::file_offset, get(linkedit(), segment::file_offset));
        if (ByteVector *fixups = find(macho::Command::chained_fixups)) add_segment_to_fixups(file_, *fixups, splices_);
        return *commands_.insert(find_segment("__LINKEDIT"), std::move(command));
    }

    // With no data, a page of zeros is left as the placeholder.
    void fill(ByteVector &command) {
        const uint64_t size = align_up(std::max<uint64_t>(injection_.data.size(), 1), page_size_);
        store(command, injection_.data, size);
        set(command, segment::size, size);
        set(command, segment::file_size, size);
        set(linkedit(), segment::address, get(command, segment::address) + size);
        set(linkedit(), segment::file_offset, get(command, segment::file_offset) + size);
    }

    void store(ByteVector &command, Bytes data, uint64_t size) {
        splices_.replace(get(command, segment::file_offset), get(command, segment::file_size), padded(data, size));
        set(command, segment::max_protection, segment::readable);
        set(command, segment::protection, segment::readable);
        set(command, macho::section::address.after(segment::header_size), get(command, segment::address));
        set(command, macho::section::file_offset.after(segment::header_size), get(command, segment::file_offset));
        set(command, macho::section::size.after(segment::header_size), std::max<uint64_t>(data.size(), 1));
    }

    void resize_linkedit(uint64_t end) {
        const uint64_t size = end - get(linkedit(), segment::file_offset);
        set(linkedit(), segment::file_size, size);
        set(linkedit(), segment::size, align_up(size, page_size_));
    }

    void write_commands(FileImage &image) const {
        ByteVector header = copy_of(bytes_.first(macho::header::size));
        for (const ByteVector &command : commands_) ByteWriter(header, std::endian::little).append(command);
        set(header, macho::header::command_count, commands_.size());
        set(header, macho::header::commands_size, header.size() - macho::header::size);
        image.overwrite(0, std::move(header));
    }

    const MachOFile &file_;
    Bytes bytes_;
    const Injection &injection_;
    Splices splices_;
    uint64_t page_size_;
    std::vector<ByteVector> commands_;
    uint64_t linkedit_end_ = 0;
    Bytes appended_data_; // behind a signature; otherwise the splices keep it
};

} // namespace

FileImage inject_into_mach_o(const MachOFile &binary, const Injection &injection) {
    return MachOInjector(binary, injection).run();
}

} // namespace alvis
