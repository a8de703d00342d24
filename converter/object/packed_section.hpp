#pragma once

#include "converter/object/elf_file.hpp"
#include "converter/object/unpacker.hpp"

namespace alvis {

// A section that may be compressed: with zlib or zstd under SHF_COMPRESSED, or in GNU's older .zdebug form.
class PackedSection {
public:
    PackedSection(const ObjectFile &file, std::string_view name, Bytes stored);
    PackedSection(const ElfFile &file, const Elf64_Shdr &section);

    [[nodiscard]] bool is_compressed() const { return method_ != 0; }
    [[nodiscard]] uint64_t size() const { return size_; }
    void unpack_into(std::span<uint8_t> out, Jobs jobs = Jobs{1}) const;

    // For a compressed one, which must outlive it.
    class Reader {
    public:
        explicit Reader(const PackedSection &section);
        // With the next bytes, of which there must be as many.
        void fill(std::span<uint8_t> out);

    private:
        const PackedSection &section_;
        uint64_t left_;
        Bytes unreleased_;
        std::unique_ptr<Unpacker> unpacker_;
    };

private:
    void set_method(uint32_t method, uint64_t size, Bytes stored);

    const ObjectFile &file_;
    std::string_view name_;
    Bytes stored_;
    uint64_t size_;
    uint32_t method_ = 0;
};

// In a linked ELF file, where it needs no relocation.
std::optional<PackedSection> sole_compressed_section(const ObjectFile &file, std::string_view name);

// Whether a section called `actual` is the wanted one. GNU's older compression renames .debug_x to .zdebug_x.
inline bool names_section(std::string_view actual, std::string_view wanted) {
    return actual == wanted || (actual.starts_with(".zdebug") && actual.substr(2) == wanted.substr(1));
}

} // namespace alvis
