// The parts of PE and COFF that Alvis reads or changes.
#pragma once

#include "converter/object/field.hpp"

namespace alvis::pe {

constexpr Field header_offset{0x3c, 4};
constexpr std::string_view header_magic{"PE\0\0", 4};

namespace machine {
constexpr uint64_t x86 = 0x14c;
constexpr uint64_t thumb = 0x1c4;
constexpr uint64_t x86_64 = 0x8664;
constexpr uint64_t arm64ec = 0xa641;
constexpr uint64_t arm64 = 0xaa64;
} // namespace machine

// An object with more than 65,279 sections has a longer header, and wider section numbers in its symbols.
struct FileHeader {
    uint64_t size;
    Field machine, section_count, symbol_table, symbol_count;
    uint8_t section_number_size;
};
constexpr FileHeader plain_header{20, {0, 2}, {2, 2}, {8, 4}, {12, 4}, 2};
constexpr FileHeader big_header{56, {6, 2}, {44, 4}, {48, 4}, {52, 4}, 4};
constexpr Field optional_header_size{16, 2};
constexpr Field characteristics{18, 2};
constexpr uint64_t lines_and_locals_stripped = 0xc;

namespace optional {
constexpr Field magic{0, 2};
constexpr uint64_t magic_64 = 0x20b;
constexpr Field initialized_size{8, 4};
constexpr Field image_base_32{28, 4};
constexpr Field image_base_64{24, 8};
constexpr Field section_alignment{32, 4};
constexpr Field file_alignment{36, 4};
constexpr Field image_size{56, 4};
constexpr Field headers_size{60, 4};
constexpr Field checksum{64, 4};
constexpr Field directory_count_32{92, 4};
constexpr Field directory_count_64{108, 4};
} // namespace optional

enum class Directory : uint8_t { signature = 4, debug = 6, bound_imports = 11, import_addresses = 12, count = 16 };

namespace section {
constexpr uint64_t header_size = 40;
constexpr uint64_t name_size = 8;
constexpr Field virtual_size{8, 4};
constexpr Field address{12, 4};
constexpr Field file_size{16, 4};
constexpr Field file_offset{20, 4};
constexpr Field relocations{24, 4};
constexpr Field relocation_count{32, 2};
constexpr Field flags{36, 4};

constexpr uint64_t initialized = 0x40;
constexpr uint64_t uninitialized = 0x80;
constexpr uint64_t not_linked = 0xa00;
constexpr uint64_t many_relocations = 0x0100'0000;
constexpr uint64_t discardable = 0x0200'0000;
constexpr uint64_t executable = 0x2000'0000;
constexpr uint64_t readable = 0x4000'0000;
constexpr uint64_t writable = 0x8000'0000;
} // namespace section

namespace symbol {
constexpr Field short_name{0, 4}; // 0 if the name is in the string table
constexpr Field name_offset{4, 4};
constexpr Field value{8, 4};
constexpr uint64_t section_number_offset = 12;
constexpr uint64_t debugging_section = 0xfffe;
enum Class : uint8_t { external = 2, local = 3, file = 103, weak = 105 };
} // namespace symbol

namespace relocation {
constexpr uint64_t size = 10;
constexpr Field offset{0, 4};
constexpr Field symbol{4, 4};
constexpr Field type{8, 2};
} // namespace relocation

namespace debug_entry {
constexpr uint64_t size = 28;
constexpr Field type{12, 4};
constexpr Field data_size{16, 4};
constexpr Field address{20, 4};
constexpr Field file_offset{24, 4};
constexpr uint64_t codeview = 2;
} // namespace debug_entry

} // namespace alvis::pe
