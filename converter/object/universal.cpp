#include "converter/object/universal.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "converter/object/macho_layout.hpp"
#include "format/native_cpu.hpp"

namespace alvis {
namespace {

constexpr std::endian big = std::endian::big;
constexpr Field magic{0, 4, big};
constexpr Field slice_count{4, 4, big};
constexpr uint64_t narrow_magic = 0xcafe'babe;
constexpr uint64_t wide_magic = 0xcafe'babf;
// A Java class has the same magic, and then its version, which is at least 45.
constexpr uint64_t max_slices = 32;

// Where the header describes one slice.
struct Entry {
    Entry(Bytes file, uint64_t index)
        : word(get(file, magic) == wide_magic ? 8 : 4), start(8 + (index * entry_size())) {}

    [[nodiscard]] uint64_t entry_size() const { return word == 8 ? 32 : 20; }
    [[nodiscard]] Field cpu() const { return {start, 4, big}; }
    [[nodiscard]] Field subtype() const { return {start + 5, 3, big}; }
    [[nodiscard]] Field offset() const { return {start + 8, word, big}; }
    [[nodiscard]] Field size() const { return {start + 8 + word, word, big}; }
    [[nodiscard]] Field alignment_bits() const { return {start + 8 + word + word, 4, big}; }

    uint8_t word;
    uint64_t start;
};

std::string architecture_of(uint64_t cpu, uint64_t subtype) {
    if (cpu == macho::cpu_x86_64) return subtype == 8 ? "x86_64h" : "x86_64";
    if (cpu == macho::cpu_arm64) return subtype == 2 ? "arm64e" : "arm64";
    return cpu == 7 ? "i386" : fmt::format("cpu{}", cpu);
}

} // namespace

bool is_universal(Bytes bytes) {
    return bytes.size() >= 8 && (get(bytes, magic) == narrow_magic || get(bytes, magic) == wide_magic) &&
           get(bytes, slice_count) - 1 < max_slices;
}

std::vector<Slice> slices_of(const FilePart &file) {
    if (!is_universal(file.bytes)) return {{file, ""}};
    return in_file(file.name, [&] {
        std::vector<Slice> slices;
        for (uint64_t index = 0; index < get(file.bytes, slice_count); index++) {
            const Entry entry(file.bytes, index);
            const Bytes bytes =
                slice(file.bytes, get(file.bytes, entry.offset()), get(file.bytes, entry.size()), "a slice");
            if (is_universal(bytes)) fail("damaged: a slice is itself a universal file; run lipo again");
            std::string name = architecture_of(get(file.bytes, entry.cpu()), get(file.bytes, entry.subtype()));
            slices.push_back({{file.path, fmt::format("{} ({})", file.name, name), file.file, bytes}, std::move(name)});
        }
        return slices;
    });
}

FilePart choose_slice(const FilePart &file, std::string_view architecture) {
    if (!is_universal(file.bytes)) return file;
    const std::vector<Slice> slices = slices_of(file);
    std::vector<std::string_view> names;
    for (const Slice &each : slices) {
        const bool is_native = get(file.bytes, Entry(file.bytes, names.size()).cpu()) == format::native_mach_o_cpu;
        if (architecture.empty() ? is_native : each.architecture == architecture) return each.part;
        names.push_back(each.architecture);
    }
    if (architecture.empty()) return slices.front().part;
    throw FileError(file.name,
                    fmt::format("it has no {} slice; give --arch one of {}", architecture, fmt::join(names, ", ")));
}

FileImage join_slices(const FilePart &file, std::vector<FileImage> slices) {
    if (!is_universal(file.bytes)) return std::move(slices.front());
    ByteVector header = copy_of(slice(file.bytes, 0, Entry(file.bytes, slices.size()).start, "the table of slices"));
    FileImage image;
    image.pad_to(header.size());
    uint64_t old_end = 0;
    for (uint64_t index = 0; index < slices.size(); index++) {
        const Entry entry(file.bytes, index);
        old_end = std::max(old_end, get(header, entry.offset()) + get(header, entry.size()));
        constexpr uint64_t max_alignment_bits = 20;
        const uint64_t bits = get(header, entry.alignment_bits());
        if (bits > max_alignment_bits) fail_cut_short("the table of slices");
        image.pad_to(align_up(image.size(), uint64_t{1} << bits));
        set(header, entry.offset(), image.size());
        set(header, entry.size(), slices[index].size());
        image.append(std::move(slices[index]));
    }
    image.append(slice_from(file.bytes, old_end, "a slice"));
    image.overwrite(0, std::move(header));
    return image;
}

} // namespace alvis
