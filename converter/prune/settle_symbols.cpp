// The mentions of one name are placed and merged together, when the one that defines it has its turn. Definitions come
// in the order of their addresses, so the symbol table is read in order too.
#include "converter/prune/settle_symbols.hpp"

#include <algorithm>

#include "converter/prune/merge_symbols.hpp"

namespace alvis {
namespace {

struct Context {
    const Program &program;
    std::span<const ReadUnit> units;
    std::span<const Mention> mentions;
    const SymbolsByName &by_name; // of all inputs
    const Input *sole;            // with several inputs, a name's address may be from any of them
    const Input *located;
};

class Settler : Context {
public:
    Settler(const Context &context, GraphWriter &writer) : Context(context), placer_(writer, program.layouts) {}

    std::vector<Symbol> settle(std::span<const Mention> some) {
        std::vector<Symbol> symbols;
        symbols.reserve(static_cast<std::size_t>(std::ranges::count(some, true, &Mention::is_first)) * 9 / 8);
        for (std::size_t at = 0; at < some.size(); at++) {
            constexpr std::size_t ahead = 12;
            if (at + (2 * ahead) < some.size()) {
                program.graph->prefetch(some[at + (2 * ahead)].description.linker_name());
                if (const Mention *other = next(some[at + ahead])) __builtin_prefetch(other);
            }
            if (some[at].is_first) settle_name(some[at], symbols);
        }
        return symbols;
    }

private:
    [[nodiscard]] const Mention *next(const Mention &mention) const {
        return mention.next != Mention::last ? &mentions[mention.next] : nullptr;
    }

    [[nodiscard]] Candidate place(const Mention &mention) {
        const ReadUnit &unit = units[mention.unit];
        const Input *from = mention.source == Mention::Source::name ? sole : unit.input;
        const LinkerView *linker = from != nullptr ? from->linker.get() : nullptr;
        Candidate candidate{{mention.description}};
        Symbol &symbol = candidate.symbol;
        if (mention.source == Mention::Source::claim) {
            candidate.evidence = placer_.place(symbol, unit.facts->claims[mention.fact], *unit.facts, *linker);
        } else if (mention.source == Mention::Source::name) {
            candidate.evidence = placer_.place_by_name(symbol, "", by_name, linker);
        } else {
            symbol = unit.facts->symbols[mention.fact].second;
            symbol.type = mention.description.type;
            candidate.evidence = evidence_of(symbol);
        }
        if (from != located || from == nullptr) symbol.placement = {};
        if (from != located || from == nullptr || !from->has_addresses) {
            symbol.entry.reset();
            symbol.other_code.clear();
        }
        return candidate;
    }

    // Nearly every name has one definition, and at most some declarations of it.
    [[nodiscard]] bool says_all(const Mention &first, const Candidate &placed) const {
        const Description &known = first.description;
        const bool is_global = placed.evidence == Candidate::Evidence::dwarf_address && !known.has(ALVIS_SYMBOL_STATIC);
        for (const Mention *other = next(first); other != nullptr; other = next(*other)) {
            const Description &said = other->description;
            const bool declares_it =
                is_global && !said.has(ALVIS_SYMBOL_STATIC) && linkage_of(said) == linkage_of(known);
            if (other->source != Mention::Source::name || other->is_from_chosen_source ||
                !(declares_it || said == known))
                return false;
        }
        return !first.is_from_chosen_source;
    }

    void settle_name(const Mention &first, std::vector<Symbol> &symbols) {
        Candidate placed = place(first);
        if (says_all(first, placed)) return symbols.push_back(std::move(placed.symbol));
        group_.clear();
        for (const Mention *each = &first; each != nullptr; each = next(*each)) group_.push_back(each);
        std::ranges::sort(group_, {}, [](const Mention *each) { return std::tie(each->description, each->source); });
        candidates_.clear();
        for (auto run = group_.begin(), end = run; run != group_.end(); run = end) {
            end = std::find_if(run, group_.end(),
                               [&](const Mention *each) { return each->description != (*run)->description; });
            const bool is_chosen = std::ranges::any_of(run, end, &Mention::is_from_chosen_source);
            for (auto each = run; each != end && (each == run || (*each)->source != Mention::Source::name); ++each)
                candidates_.emplace_back(*each == &first ? placed : place(**each)).symbol.is_from_chosen_source =
                    is_chosen;
        }
        merge_symbols(*program.graph, program.keys, candidates_, symbols);
    }

    Placer placer_;
    std::vector<const Mention *> group_;
    std::vector<Candidate> candidates_;
};

} // namespace

void settle_symbols(Program &program, std::span<const Mention> mentions, std::span<const ReadUnit> units,
                    std::span<const Input> inputs, const Input *located, Jobs jobs) {
    std::vector<std::span<const LinkerSymbol>> tables;
    const Input *sole = inputs.size() == 1 ? inputs.data() : nullptr;
    for (const Input &input : inputs)
        if (input.linker && sole == nullptr) tables.push_back(input.linker->symbols());
    const SymbolsByName merged(tables);
    const Context context{program, units,  mentions, sole != nullptr && sole->linker ? sole->linker->by_name() : merged,
                          sole,    located};

    constexpr std::size_t part_size = 1024;
    program.symbols.resize((mentions.size() + part_size - 1) / part_size);
    std::vector<std::optional<GraphWriter>> writers(static_cast<unsigned>(jobs));
    parallel_for(program.symbols.size(), jobs, [&](std::size_t part, unsigned worker) {
        if (!writers[worker]) writers[worker].emplace(*program.graph);
        const std::span<const Mention> rest = mentions.subspan(part * part_size);
        program.symbols[part] = Settler(context, *writers[worker]).settle(rest.first(std::min(rest.size(), part_size)));
    });
}

} // namespace alvis
