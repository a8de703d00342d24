// The layout of Alvis data, stated once for the encoder and the loader. spec/format.md explains it. Freestanding.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace alvis::format {

constexpr uint64_t magic = 0x0a0d'5349'564c'4189; // "\x89ALVIS\r\n"
constexpr uint8_t major_version = 1;
constexpr uint8_t minor_version = 0;

// Byte positions. All numbers are little-endian.
namespace header {
constexpr size_t magic = 0;    // 8 bytes
constexpr size_t checksum = 8; // 8: XXH3-64 of everything from `size` on
constexpr size_t size = 16;    // 4
constexpr size_t major = 20;
constexpr size_t minor = 21;
constexpr size_t flags = 22;
constexpr size_t table_count = 23;
constexpr size_t machine = 24; // 2
constexpr size_t pointer_size = 26;
constexpr size_t unpacked_size = 28; // 4
constexpr size_t address_base = 32;  // 8
constexpr size_t directory = 40;

constexpr uint8_t big_endian_target = 1;
constexpr uint8_t compressed = 2;
constexpr uint8_t has_addresses = 4;
constexpr uint8_t windows_target = 8;
} // namespace header

// Compressed data has the header and directory of the unpacked data, then these fields, then zstd frames.
namespace packing {
constexpr size_t unpacked_checksum = 0; // 8 bytes
constexpr size_t streams_size = 8;      // 4: of all that the frames hold
constexpr size_t frames = 12;
// Of the unpacked data and of the streams, to the compressed data. Real types reach about 5.
constexpr uint64_t max_ratio = 256;
// By this, `embed` knows that a program has the layer.
constexpr char layer_tag[] = "alvis: zstd layer";
} // namespace packing

// One entry of the directory.
namespace descriptor {
constexpr size_t offset = 0;      // 4 bytes
constexpr size_t rows = 4;        // 4
constexpr size_t column_ends = 8; // one byte a column: the bit, within a row, at which it ends
constexpr size_t size = 16;
} // namespace descriptor

constexpr unsigned max_columns = 8;
constexpr unsigned max_column_bits = 64;
// Zeros after the last table, so that a cell is always read with one eight-byte load.
constexpr size_t padding = 8;

// Those that small programs lack come last, since the directory ends at the last table that has rows.
enum class Table : uint8_t {
    strings,
    types,
    traits,
    type_names,
    name_index,
    members,
    places,
    signatures,
    symbols,
    symbol_names,
    name_blocks,
    parameter_names,
    extents,
    build_id,
    markers,
    marked,
    enumerators,
    values,
    scopes,
    annotations,
    sections,
    placements,
    redirections,
    enumerator_order,
};
constexpr unsigned table_count = static_cast<unsigned>(Table::enumerator_order) + 1;

// These hold bytes: one column of eight bits.
constexpr bool is_bytes(Table table) {
    return table == Table::strings || table == Table::symbol_names || table == Table::build_id;
}

struct Column {
    Table table;
    uint8_t index;
};

namespace types {
constexpr Column traits{Table::types, 0}, link{Table::types, 1};
}
namespace traits {
constexpr Column kind{Table::traits, 0}, encoding{Table::traits, 1}, flags{Table::traits, 2},
    alignment{Table::traits, 3}, size{Table::traits, 4}, count{Table::traits, 5}, extra{Table::traits, 6},
    arguments{Table::traits, 7};
}
namespace type_names {
constexpr Column name{Table::type_names, 0}, scope{Table::type_names, 1};
}
namespace name_index {
constexpr Column type{Table::name_index, 0};
constexpr size_t slots_for(size_t leaves) { return leaves + (leaves / 2) + 1; }
} // namespace name_index
namespace members {
constexpr Column name{Table::members, 0}, type{Table::members, 1}, place{Table::members, 2};
}
namespace places {
constexpr Column offset{Table::places, 0}, bit_size{Table::places, 1}, flags{Table::places, 2},
    alignment{Table::places, 3};
}
namespace signatures {
constexpr Column type{Table::signatures, 0};
}
namespace symbols {
constexpr Column type{Table::symbols, 0}, flags{Table::symbols, 1}, scope{Table::symbols, 2},
    parameters{Table::symbols, 3}, location{Table::symbols, 4};
}
namespace name_blocks {
constexpr Column offset{Table::name_blocks, 0};
constexpr uint32_t names_per_block = 16;
constexpr uint32_t max_shared = 255;
} // namespace name_blocks
namespace parameter_names {
constexpr Column name{Table::parameter_names, 0};
}
namespace extents {
constexpr Column start{Table::extents, 0}, size{Table::extents, 1}, symbol{Table::extents, 2};
}
namespace markers {
constexpr Column address{Table::markers, 0}, type{Table::markers, 1};
}
namespace marked {
constexpr Column type{Table::marked, 0};
}
namespace enumerators {
constexpr Column name{Table::enumerators, 0}, value{Table::enumerators, 1};
}
namespace enumerator_order {
constexpr Column by_value{Table::enumerator_order, 0}, by_name{Table::enumerator_order, 1};
constexpr uint32_t most_without = 256; // enumerators, of an enum that has no rows here
} // namespace enumerator_order
namespace values {
constexpr Column low{Table::values, 0}, high{Table::values, 1}, inverted{Table::values, 2};
}
namespace scopes {
constexpr Column name{Table::scopes, 0}, parent{Table::scopes, 1}, flags{Table::scopes, 2};
constexpr unsigned optional = 1; // an inline or unnamed namespace: a query may leave it out
constexpr unsigned local = 2;    // the inside of a function: never written
} // namespace scopes
namespace annotations {
constexpr Column owner{Table::annotations, 0}, component{Table::annotations, 1}, text{Table::annotations, 2},
    type{Table::annotations, 3};
constexpr uint64_t of_type(uint32_t id) { return uint64_t{id} * 2; }
constexpr uint64_t of_symbol(uint32_t id) { return (uint64_t{id} * 2) + 1; }
} // namespace annotations
namespace sections {
constexpr Column name{Table::sections, 0}, size{Table::sections, 1};
}
namespace placements {
constexpr Column section{Table::placements, 0}, symbol{Table::placements, 1}, offset{Table::placements, 2},
    size{Table::placements, 3};
}

namespace redirections {
constexpr Column address{Table::redirections, 0}, slot{Table::redirections, 1};
}

// An alignment is stored as 0 for none, or as its logarithm plus one.
constexpr uint64_t alignment_from_code(uint64_t code) { return code == 0 || code > 64 ? 0 : uint64_t{1} << (code - 1); }

// The slot of the name index at which the search for a name starts: FNV-1a, scaled to the table.
constexpr uint32_t first_slot(const char *name, size_t size, uint32_t slots) {
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < size; i++) hash = (hash ^ static_cast<unsigned char>(name[i])) * 16777619U;
    // FNV's high bits hardly depend on the last byte.
    hash *= 2654435769U;
    return static_cast<uint32_t>((uint64_t{hash} * slots) >> 32);
}

} // namespace alvis::format
