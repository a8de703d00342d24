#include "converter/object/packed_section.hpp"

#include <algorithm>

#include "converter/support/error.hpp"

namespace alvis {
namespace {

constexpr uint32_t zlib_method = 1;
constexpr uint32_t zstd_method = 2;
// Deflate cannot do better than this, and no real DWARF comes near it under zstd.
constexpr uint64_t max_ratio = 1032;

} // namespace

PackedSection::PackedSection(const ObjectFile &file, std::string_view name, Bytes stored)
    : file_(file), name_(name), stored_(stored), size_(stored.size()) {
    if (name_.starts_with(".zdebug") && as_text(stored_).starts_with("ZLIB")) {
        const uint64_t size = load_number(slice(stored_, 4, 8, name_), std::endian::big);
        set_method(zlib_method, size, stored_.subspan(12));
    }
}

PackedSection::PackedSection(const ElfFile &file, const Elf64_Shdr &section)
    : PackedSection(file, file.name_of(section), file.bytes_of(section)) {
    if ((section.sh_flags & SHF_COMPRESSED) == 0 || stored_.empty()) return;
    ByteReader reader(stored_, file.codec().order(), name_);
    const auto header = file.codec().decode<Elf64_Chdr>(reader);
    set_method(header.ch_type, header.ch_size, reader.rest());
}

void PackedSection::set_method(uint32_t method, uint64_t size, Bytes stored) {
    if (method != zlib_method && method != zstd_method)
        fail("{} is compressed by the unknown method {}; link with --compress-debug-sections=zlib", name_, method);
    if (size / max_ratio > stored.size())
        fail("{} claims to inflate more than {} times, to {} bytes; link without --compress-debug-sections", name_,
             max_ratio, size);
    method_ = method;
    size_ = size;
    stored_ = stored;
}

PackedSection::Reader::Reader(const PackedSection &section)
    : section_(section), left_(section.size_), unreleased_(section.stored_),
      unpacker_(section.method_ == zlib_method ? Unpacker::for_zlib(section.stored_)
                                               : Unpacker::for_zstd(section.stored_)) {}

void PackedSection::Reader::fill(std::span<uint8_t> out) {
    left_ -= out.size();
    if (!unpacker_->fill(out, left_ == 0))
        fail("damaged: {} does not decompress; build or copy the file again", section_.name_);
    const Bytes used = unreleased_.first(unreleased_.size() - unpacker_->unread().size());
    if (constexpr std::size_t worth_releasing = 8 << 20; used.size() < worth_releasing) return;
    section_.file_.part().file->release(used);
    unreleased_ = unpacker_->unread();
}

void PackedSection::unpack_into(std::span<uint8_t> out, Jobs jobs) const {
    if (is_compressed()) return Reader(*this).fill(out);
    constexpr std::size_t piece = 1 << 20;
    parallel_for((stored_.size() + piece - 1) / piece, jobs, [&](std::size_t index, unsigned) {
        std::memcpy(&out[index * piece], &stored_[index * piece], std::min(piece, stored_.size() - (index * piece)));
    });
}

std::optional<PackedSection> sole_compressed_section(const ObjectFile &file, std::string_view name) {
    const auto *elf = dynamic_cast<const ElfFile *>(&file);
    if (elf == nullptr || file.is_relocatable()) return std::nullopt;
    const auto has_name = [&](const Elf64_Shdr &section) { return names_section(elf->name_of(section), name); };
    if (std::ranges::count_if(elf->section_headers(), has_name) != 1) return std::nullopt;
    const PackedSection section(*elf, *std::ranges::find_if(elf->section_headers(), has_name));
    return section.is_compressed() ? std::optional(section) : std::nullopt;
}

} // namespace alvis
