// ELF's structures in either class and byte order, read into and written from their 64-bit forms.
#pragma once

#include <elf.h>

#include <array>

#include "converter/support/bytes.hpp"

namespace alvis {

class ElfCodec {
public:
    ElfCodec(bool is_64, std::endian order) : word_(is_64 ? 8 : 4), order_(order) {}

    [[nodiscard]] std::size_t word_size() const { return word_; }
    [[nodiscard]] std::endian order() const { return order_; }

    template <class Structure>
    [[nodiscard]] std::size_t size_of() const {
        return encode(Structure{}).size();
    }

    template <class Structure>
    [[nodiscard]] Structure decode(ByteReader &reader) const {
        Structure structure{};
        describe(reader, structure);
        return structure;
    }

    template <class Structure>
    [[nodiscard]] std::vector<Structure> decode_all(Bytes bytes, std::string_view what) const {
        std::vector<Structure> all(bytes.size() / size_of<Structure>());
        ByteReader reader(bytes, order_, what);
        for (Structure &structure : all) describe(reader, structure);
        return all;
    }

    template <class Structure>
    [[nodiscard]] ByteVector encode(Structure structure) const {
        return encode_all(std::vector{structure});
    }

    template <class Structure>
    [[nodiscard]] ByteVector encode_all(std::vector<Structure> all) const {
        ByteVector bytes;
        ByteWriter writer(bytes, order_);
        for (Structure &structure : all) describe(writer, structure);
        return bytes;
    }

private:
    template <class Io, class... Fields>
    void words(Io &io, Fields &...fields) const {
        (io.field(fields, word_), ...);
    }
    template <class Io, class... Fields>
    static void fixed(Io &io, Fields &...fields) {
        (io.field(fields), ...);
    }

    template <class Io>
    void describe(Io &io, Elf64_Ehdr &h) const {
        for (unsigned char &byte : h.e_ident) io.field(byte);
        fixed(io, h.e_type, h.e_machine, h.e_version);
        words(io, h.e_entry, h.e_phoff, h.e_shoff);
        fixed(io, h.e_flags, h.e_ehsize, h.e_phentsize, h.e_phnum, h.e_shentsize, h.e_shnum, h.e_shstrndx);
    }
    template <class Io>
    void describe(Io &io, Elf64_Phdr &p) const {
        io.field(p.p_type);
        if (word_ == 8) io.field(p.p_flags);
        words(io, p.p_offset, p.p_vaddr, p.p_paddr, p.p_filesz, p.p_memsz);
        if (word_ == 4) io.field(p.p_flags);
        words(io, p.p_align);
    }
    template <class Io>
    void describe(Io &io, Elf64_Shdr &s) const {
        fixed(io, s.sh_name, s.sh_type);
        words(io, s.sh_flags, s.sh_addr, s.sh_offset, s.sh_size);
        fixed(io, s.sh_link, s.sh_info);
        words(io, s.sh_addralign, s.sh_entsize);
    }
    template <class Io>
    void describe(Io &io, Elf64_Sym &s) const {
        io.field(s.st_name);
        if (word_ == 4) words(io, s.st_value, s.st_size);
        fixed(io, s.st_info, s.st_other, s.st_shndx);
        if (word_ == 8) words(io, s.st_value, s.st_size);
    }
    template <class Io>
    void describe(Io &io, Elf64_Dyn &d) const {
        words(io, d.d_tag, d.d_un.d_val);
    }
    template <class Io>
    void describe(Io &io, Elf64_Chdr &c) const {
        io.field(c.ch_type);
        if (word_ == 8) io.field(c.ch_reserved);
        words(io, c.ch_size, c.ch_addralign);
    }

    std::size_t word_;
    std::endian order_;
};

} // namespace alvis
