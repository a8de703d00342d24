// The canonical order of types and symbols, which depends on nothing but their contents.
#pragma once

#include "converter/program.hpp"
#include "dedup/parallel.hpp"

namespace alvis {

// What most tables need of a symbol. It is gathered before the sort, while symbols are still in memory's order.
struct SymbolRow {
    const Symbol *symbol;
    Details details;
    NameId scope;
    NodeId type;
    uint32_t index; // among all of the program's symbols
    uint16_t flags;
};

struct Numbering {
    // For a loop that reads their details.
    [[nodiscard]] auto prefetching_symbols() const {
        return symbols | std::views::transform([this](const SymbolRow &row) -> const SymbolRow & {
                   if (constexpr std::ptrdiff_t ahead = 16; &symbols.back() - &row >= ahead)
                       (&row)[ahead].details.prefetch();
                   return row;
               });
    }

    // Void, the named types by name, then the unnamed ones in the order of their first use.
    std::vector<NodeId> types;
    std::vector<std::string_view> type_leaves; // of the named ones
    NodeMap<uint32_t> ids;
    // By name.
    std::vector<SymbolRow> symbols;
    std::vector<std::string_view> symbol_leaves;
};

Numbering number(const Program &program, Jobs jobs);

} // namespace alvis
