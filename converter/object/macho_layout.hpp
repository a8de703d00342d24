// The parts of 64-bit Mach-O that Alvis reads or changes.
#pragma once

#include "converter/object/field.hpp"

namespace alvis::macho {

constexpr uint64_t cpu_x86_64 = 0x0100'0007;
constexpr uint64_t cpu_arm64 = 0x0100'000c;
constexpr uint64_t name_size = 16;
constexpr std::string_view data_segment = "__ALVIS";
constexpr std::string_view data_section = "__types";

namespace header {
constexpr uint64_t size = 32;
constexpr Field magic{0, 4};
constexpr Field cpu{4, 4};
constexpr Field file_type{12, 4};
constexpr Field command_count{16, 4};
constexpr Field commands_size{20, 4};
constexpr uint64_t magic_64 = 0xfeed'facf;
} // namespace header

enum class FileType : uint32_t { object = 1, program = 2, library = 6, bundle = 8, dsym = 10 };

enum class Command : uint32_t {
    symbols = 0x2,
    dynamic_symbols = 0xb,
    two_level_hints = 0x16,
    segment = 0x19,
    uuid = 0x1b,
    signature = 0x1d,
    split_info = 0x1e,
    dyld_info = 0x22,
    function_starts = 0x26,
    data_in_code = 0x29,
    library_requirements = 0x2b,
    optimization_hints = 0x2e,
    note = 0x31,
    atom_info = 0x36,
    function_variants = 0x37,
    variant_fixups = 0x38,
    lazy_load_info = 0x3a,
    dyld_info_only = 0x8000'0022,
    exports = 0x8000'0033,
    chained_fixups = 0x8000'0034,
};

namespace command {
constexpr Field kind{0, 4};
constexpr Field size{4, 4};
// Of those that point to one table in __LINKEDIT.
constexpr Field data_offset{8, 4};
constexpr Field data_size{12, 4};
} // namespace command

namespace segment {
constexpr uint64_t header_size = 72;
constexpr uint64_t name_offset = 8;
constexpr Field address{24, 8};
constexpr Field size{32, 8};
constexpr Field file_offset{40, 8};
constexpr Field file_size{48, 8};
constexpr Field max_protection{56, 4};
constexpr Field protection{60, 4};
constexpr Field section_count{64, 4};
constexpr uint64_t readable = 1;
constexpr uint64_t writable = 2;
} // namespace segment

namespace section {
constexpr uint64_t header_size = 80;
constexpr uint64_t segment_name_offset = 16;
constexpr Field address{32, 8};
constexpr Field size{40, 8};
constexpr Field file_offset{48, 4};
constexpr Field relocations{56, 4};
constexpr Field relocation_count{60, 4};
constexpr Field type{64, 1};
constexpr Field flags{64, 4};
constexpr uint64_t has_code = 0x8000'0400;
enum Type : uint8_t {
    zeros = 0x1,
    large_zeros = 0xc,
    thread_data = 0x11,
    thread_zeros = 0x12,
    thread_variables = 0x13
};
} // namespace section

namespace symbols {
constexpr Field offset{8, 4};
constexpr Field count{12, 4};
constexpr Field strings_offset{16, 4};
constexpr Field strings_size{20, 4};
} // namespace symbols

namespace dynamic_symbols {
constexpr Field local_count{12, 4};
constexpr Field first_defined{16, 4};
constexpr Field first_undefined{24, 4};
constexpr Field indirect_offset{56, 4};
constexpr Field indirect_count{60, 4};
constexpr Field relocations_offset{64, 4};
constexpr Field relocation_count{68, 4};
} // namespace dynamic_symbols

namespace symbol {
constexpr uint64_t size = 16;
constexpr Field name{0, 4};
constexpr Field type{4, 1};
constexpr Field section{5, 1};
constexpr Field value{8, 8};
// The bits of `type`.
constexpr uint8_t external = 0x01;
constexpr uint8_t kind_mask = 0x0e;
constexpr uint8_t private_external = 0x10;
constexpr uint8_t debugging = 0xe0;
enum Kind : uint8_t { undefined = 0x0, alias = 0xa, in_section = 0xe };
// The whole of `type`, in the debug map.
enum Stab : uint8_t { global = 0x20, function = 0x24, local_data = 0x26, local_zeros = 0x28, object_file = 0x66 };
} // namespace symbol

namespace relocation {
constexpr uint64_t size = 8;
constexpr Field offset{0, 4};
constexpr Field target{4, 3}; // a symbol's index, or a section's number
constexpr Field form{7, 1};
constexpr uint64_t pointer_into_section = 0x6;
constexpr uint64_t pointer_to_symbol = 0xe;
} // namespace relocation

} // namespace alvis::macho
