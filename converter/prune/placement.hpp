// Decides what is in the final program, and where (spec/pruning.md, rules P1 to P9). DWARF alone cannot tell: it keeps
// what the linker dropped, and loses what the linker folded. The symbol table settles each claim.
#pragma once

#include "converter/input.hpp"
#include "converter/layout.hpp"

namespace alvis {

// A symbol, and how well it is attested. Of two that describe one thing, the earlier kind wins.
struct Candidate {
    enum class Evidence : uint8_t {
        dwarf_address,
        linker_name, // a definition, found by its name
        declaration, // of something that the linker knows
        removed,
        unused_declaration,
    };

    Symbol symbol;
    Evidence evidence = Evidence::removed;
    bool is_merged = false; // into another
};

Candidate::Evidence evidence_of(const Symbol &placed);

class Placer {
public:
    Placer(GraphWriter &writer, const Layouts &layouts) : graph_(writer.graph()), writer_(writer), layouts_(layouts) {}

    // These are given a symbol that has only its description.
    Candidate::Evidence place(Symbol &symbol, const Claim &claim, const UnitFacts &facts, const LinkerView &linker);
    // For a symbol that no unit has a claim for. `linker` is null if addresses are not wanted.
    Candidate::Evidence place_by_name(Symbol &symbol, std::string_view source, const SymbolsByName &by_name,
                                      const LinkerView *linker);

private:
    enum class Verdict : uint8_t { stale, entry, clone };
    struct Found {
        const LinkerSymbol *definition = nullptr; // if there is just one
        bool is_known = false;                    // to the linker at all
    };

    [[nodiscard]] Found look_up(const Description &symbol, std::string_view source, const SymbolsByName &by_name) const;
    [[nodiscard]] Verdict judge_code(const Description &function, Extent range, bool may_be_clone,
                                     const LinkerView &linker) const;
    bool place_code(Symbol &symbol, const Claim &claim, std::span<const Extent> ranges, const LinkerView &linker) const;
    bool place_data(Symbol &symbol, Claim::Form form, uint64_t address, const LinkerView &linker) const;
    void finish(Symbol &symbol, const LinkerView &linker);

    const Graph &graph_;
    GraphWriter &writer_;
    const Layouts &layouts_;
    mutable std::size_t code_hint_ = 0;
    mutable std::size_t data_hint_ = 0;
    std::pair<const Section *, NameId> last_section_{};
};

} // namespace alvis
