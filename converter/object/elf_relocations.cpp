#include "converter/object/elf_relocations.hpp"

#include <algorithm>

#include "converter/support/error.hpp"

namespace alvis {
namespace {

enum class Operation : uint8_t { set, add, subtract, set_uleb, subtract_uleb };

struct RelocationType {
    uint16_t machine;
    uint32_t type;
    uint8_t size; // 0 for one that leaves nothing that Alvis reads
    Operation operation = Operation::set;
};

constexpr uint16_t loongarch = 258;
using enum Operation;

// Those that compilers put in debug sections. Numbers stand where Debian 12's <elf.h> lacks the names.
constexpr auto relocation_types = std::to_array<RelocationType>({
    {EM_X86_64, R_X86_64_32, 4},
    {EM_X86_64, R_X86_64_64, 8},
    {EM_X86_64, R_X86_64_32S, 4},
    {EM_X86_64, R_X86_64_DTPOFF32, 4},
    {EM_X86_64, R_X86_64_DTPOFF64, 8},
    {EM_386, R_386_32, 4},
    {EM_386, R_386_TLS_LDO_32, 4},
    {EM_AARCH64, R_AARCH64_ABS32, 4},
    {EM_AARCH64, R_AARCH64_ABS64, 8},
    {EM_AARCH64, R_AARCH64_TLS_DTPREL, 8},
    {EM_ARM, R_ARM_ABS32, 4},
    {EM_ARM, R_ARM_SBREL32, 4},
    {EM_ARM, R_ARM_TLS_LDO32, 4},
    {EM_S390, R_390_32, 4},
    {EM_S390, R_390_64, 8},
    {EM_S390, R_390_TLS_LDO32, 4},
    {EM_S390, R_390_TLS_LDO64, 8},
    {EM_PPC, R_PPC_ADDR32, 4},
    {EM_PPC, R_PPC_DTPREL32, 4},
    {EM_PPC64, R_PPC64_ADDR32, 4},
    {EM_PPC64, R_PPC64_ADDR64, 8},
    {EM_PPC64, R_PPC64_DTPREL64, 8},
    {EM_MIPS, R_MIPS_32, 4},
    {EM_MIPS, R_MIPS_64, 8},
    {EM_MIPS, R_MIPS_TLS_DTPREL32, 4},
    {EM_MIPS, R_MIPS_TLS_DTPREL64, 8},
    {EM_SPARCV9, R_SPARC_32, 4},
    {EM_SPARCV9, R_SPARC_UA32, 4},
    {EM_SPARCV9, R_SPARC_64, 8},
    {EM_SPARCV9, R_SPARC_UA64, 8},
    {EM_SPARCV9, R_SPARC_TLS_DTPOFF64, 8},
    {EM_SPARC, R_SPARC_32, 4},
    {EM_SPARC, R_SPARC_UA32, 4},
    {EM_SPARC, R_SPARC_TLS_DTPOFF32, 4},
    {EM_68K, R_68K_32, 4},
    {EM_68K, R_68K_TLS_LDO32, 4},
    {EM_QDSP6, 6, 4},
    {EM_AVR, 1, 4},
    {EM_AVR, 4, 2},
    {EM_MSP430, 1, 4},
    {EM_MSP430, 5, 2},
    {EM_BPF, 2, 8},
    {EM_BPF, 3, 4},
    {EM_RISCV, R_RISCV_32, 4},
    {EM_RISCV, R_RISCV_64, 8},
    {EM_RISCV, R_RISCV_TLS_DTPREL32, 4},
    {EM_RISCV, R_RISCV_TLS_DTPREL64, 8},
    {EM_RISCV, R_RISCV_SET8, 1},
    {EM_RISCV, R_RISCV_SET16, 2},
    {EM_RISCV, R_RISCV_SET32, 4},
    {EM_RISCV, R_RISCV_SET6, 0},
    {EM_RISCV, R_RISCV_SUB6, 0},
    {EM_RISCV, R_RISCV_RELAX, 0},
    {EM_RISCV, R_RISCV_ADD8, 1, add},
    {EM_RISCV, R_RISCV_ADD16, 2, add},
    {EM_RISCV, R_RISCV_ADD32, 4, add},
    {EM_RISCV, R_RISCV_ADD64, 8, add},
    {EM_RISCV, R_RISCV_SUB8, 1, subtract},
    {EM_RISCV, R_RISCV_SUB16, 2, subtract},
    {EM_RISCV, R_RISCV_SUB32, 4, subtract},
    {EM_RISCV, R_RISCV_SUB64, 8, subtract},
    {EM_RISCV, 60, 1, set_uleb},
    {EM_RISCV, 61, 1, subtract_uleb},
    {loongarch, 1, 4},
    {loongarch, 2, 8},
    {loongarch, 8, 4},
    {loongarch, 9, 8},
    {loongarch, 48, 2, add},
    {loongarch, 50, 4, add},
    {loongarch, 51, 8, add},
    {loongarch, 53, 2, subtract},
    {loongarch, 55, 4, subtract},
    {loongarch, 56, 8, subtract},
    {loongarch, 107, 1, set_uleb},
    {loongarch, 108, 1, subtract_uleb},
});

const RelocationType &look_up(uint16_t machine, uint32_t type) {
    const auto *const found = std::ranges::find_if(
        relocation_types, [&](const RelocationType &known) { return known.machine == machine && known.type == type; });
    if (found == relocation_types.end())
        fail("its DWARF has relocation type {} of machine {}, which Alvis does not know; give the linked program "
             "instead",
             type, machine);
    return *found;
}

// The number keeps its length, so arithmetic is modulo its bits.
void relocate_uleb(std::span<uint8_t> bytes, Operation operation, uint64_t value) {
    if (operation == subtract_uleb) value = ByteReader(bytes, std::endian::little, "a relocation").uleb() - value;
    for (uint8_t &byte : bytes) {
        byte = static_cast<uint8_t>((byte & 0x80) | (value & 0x7f));
        value >>= 7;
        if (byte < 0x80) return;
    }
}

[[gnu::always_inline]] inline Relocation read_in_words(ByteReader &reader, std::size_t word, bool is_mips,
                                                       bool has_addend) {
    Relocation relocation{reader.number(word), 0, 0, {}};
    if (word == 8 && is_mips) {
        // A symbol, then three types in bytes, whatever the byte order.
        relocation.symbol = reader.number(4);
        relocation.type = reader.take(4)[3];
    } else {
        const uint64_t info = reader.number(word);
        relocation.symbol = word == 8 ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
        relocation.type = static_cast<uint32_t>(word == 8 ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info));
    }
    if (has_addend) relocation.addend = reader.number(word);
    return relocation;
}

[[gnu::always_inline]] inline void apply_in_words(const ElfFile &file, Bytes table, std::span<const Elf64_Sym> symbols,
                                                  std::span<uint8_t> contents, std::size_t word, std::endian order,
                                                  bool is_mips, bool has_addends) {
    const RelocationType *how = nullptr;
    for (ByteReader reader(table, order, "a relocation table"); !reader.at_end();) {
        const Relocation relocation = read_in_words(reader, word, is_mips, has_addends);
        if (relocation.type == 0) continue;
        if (how == nullptr || how->type != relocation.type) how = &look_up(file.header().e_machine, relocation.type);
        if (relocation.symbol >= symbols.size()) fail_cut_short("the symbol table");
        const Bytes old = slice(contents, relocation.offset, how->size, "a relocated section");
        const std::span<uint8_t> rest = contents.subspan(relocation.offset);
        const uint64_t value =
            symbols[relocation.symbol].st_value + (relocation.addend ? *relocation.addend : load_number(old, order));
        switch (how->operation) {
        case set: store_number(rest.first(how->size), value, order); break;
        case add: store_number(rest.first(how->size), load_number(old, order) + value, order); break;
        case subtract: store_number(rest.first(how->size), load_number(old, order) - value, order); break;
        default: relocate_uleb(rest, how->operation, value);
        }
    }
}

} // namespace

Relocation read_relocation(ByteReader &reader, const ElfFile &file, bool has_addend) {
    return read_in_words(reader, file.codec().word_size(), file.header().e_machine == EM_MIPS, has_addend);
}

void apply_relocations(const ElfFile &file, const Elf64_Shdr &table, std::span<const Elf64_Sym> symbols,
                       std::span<uint8_t> contents, Jobs jobs) {
    const Bytes bytes = file.bytes_of(table);
    const std::size_t word = file.codec().word_size();
    const std::endian order = file.codec().order();
    const uint16_t machine = file.header().e_machine;
    const bool is_usual = (machine == EM_X86_64 || machine == EM_AARCH64) && word == 8 &&
                          order == std::endian::little && table.sh_type == SHT_RELA;
    if (!is_usual)
        return apply_in_words(file, bytes, symbols, contents, word, order, machine == EM_MIPS,
                              table.sh_type == SHT_RELA);
    // A module has a relocation for every name. These machines have one for each place, so any order will do, and their
    // copy of the loop has its sizes built in.
    constexpr std::size_t piece = sizeof(Elf64_Rela) << 16;
    parallel_for((bytes.size() + piece - 1) / piece, jobs, [&](std::size_t index, unsigned) {
        const Bytes some = bytes.subspan(index * piece, std::min(piece, bytes.size() - (index * piece)));
        map_in_at_once(some);
        apply_in_words(file, some, symbols, contents, 8, std::endian::little, false, true);
    });
}

} // namespace alvis
