#include <algorithm>

#include <fmt/ranges.h>

#include "converter/data/queries.hpp"
#include "converter/report/reports.hpp"
#include "format/view.hpp"

namespace alvis {
namespace {

constexpr std::array<std::string_view, format::table_count> table_names = {
    "strings", "types",       "traits",   "type_names",   "name_index",   "members",
    "places",  "signatures",  "symbols",  "symbol_names", "name_blocks",  "parameter_names",
    "extents", "build_id",    "markers",  "marked",       "enumerators",  "values",
    "scopes",  "annotations", "sections", "placements",   "redirections", "enumerator_order"};

} // namespace

void write_info(Output &out, const Database &database) {
    const format::View view(database.bytes().data());
    const alvis_target target = database.target();
    const auto functions = std::ranges::count_if(
        database.symbols(), [](alvis_symbol symbol) { return has_flag(symbol, ALVIS_SYMBOL_FUNCTION); });
    const uint64_t size = database.bytes().size();
    out.print("format:    Alvis {}.{}\n", view.field<uint8_t>(format::header::major),
              view.field<uint8_t>(format::header::minor));
    out.print("target:    machine {}, {}-bit, {}-endian\n", target.machine, target.pointer_size * 8,
              target.big_endian != 0 ? "big" : "little");
    if (target.build_id_size != 0) out.print("build ID:  {:02x}\n", fmt::join(database.build_id(), ""));
    out.print("types:     {}\nfunctions: {}\nvariables: {}\n", alvis_type_count(database.get()), functions,
              alvis_symbol_count(database.get()) - functions);
    if (database.stored_size() != size) out.print("stored:    {} bytes, compressed\n", database.stored_size());
    out.print("size:      {} bytes\n\n{:<16} {:>10} {:>9} {:>10} {:>7}\n", size, "table", "rows", "bits/row", "bytes",
              "share");
    const auto share = [&](uint64_t bytes) { return 100.0 * static_cast<double>(bytes) / static_cast<double>(size); };
    uint64_t rest = size;
    for (unsigned index = 0; index < format::table_count; index++) {
        const auto table = static_cast<format::Table>(index);
        if (view.rows(table) == 0) continue;
        out.print("{:<16} {:>10} {:>9} {:>10} {:>6.1f}%\n", table_names[index], view.rows(table), view.row_bits(table),
                  view.byte_size(table), share(view.byte_size(table)));
        rest -= view.byte_size(table);
    }
    out.print("{:<37} {:>10} {:>6.1f}%\n", "header and directory", rest, share(rest));
}

} // namespace alvis
