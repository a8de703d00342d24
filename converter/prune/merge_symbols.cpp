#include "converter/prune/merge_symbols.hpp"

#include <algorithm>
#include <map>
#include <memory_resource>
#include <ranges>
#include <set>

namespace alvis {
namespace {

using Evidence = Candidate::Evidence;

// The candidates of one name.
class NameGroup {
public:
    NameGroup(const Graph &graph, const NodeMap<uint64_t> &keys) : graph_(graph), keys_(keys) {}

    void merge(std::span<Candidate> group) {
        std::pmr::vector<std::pair<Preference, Candidate *>> sorted(&memory_);
        sorted.reserve(group.size());
        for (Candidate &candidate : group) sorted.emplace_back(preference(candidate), &candidate);
        std::ranges::sort(sorted);
        find_disputes(group);
        for (Candidate *candidate : sorted | std::views::values) {
            Symbol &symbol = candidate->symbol;
            Symbol *same = same_as(*candidate);
            if (same == nullptr) {
                remember(symbol);
                continue;
            }
            same->other_code.insert(same->other_code.end(), symbol.other_code.begin(), symbol.other_code.end());
            same->is_from_chosen_source |= symbol.is_from_chosen_source && candidate->evidence != Evidence::declaration;
            candidate->is_merged = true;
        }
    }

private:
    using Identity = std::tuple<NodeId, bool>; // a type, and whether it is static
    using Location = std::tuple<uint64_t, uint64_t, uint64_t>;
    using Preference = std::tuple<Evidence, bool, bool, bool, bool, Location, uint16_t, uint64_t, uint64_t>;

    [[nodiscard]] Preference preference(const Candidate &candidate) const {
        const Symbol &symbol = candidate.symbol;
        const std::span<const NameId> names = symbol.details.parameter_names();
        const bool is_vague = (graph_[symbol.type].flags & (ALVIS_TYPE_UNPROTOTYPED | ALVIS_TYPE_UNBOUNDED)) != 0;
        const bool lacks_names = !names.empty() && names.front() == NameId::none;
        return {candidate.evidence,
                !is_located(symbol),
                !symbol.is_from_chosen_source,
                is_vague,
                lacks_names,
                location(symbol),
                symbol.flags,
                key_of(symbol, graph_, keys_),
                std::max(symbol.entry.value_or(Extent{}).size, symbol.placement.size)};
    }

    static bool is_located(const Symbol &symbol) { return symbol.entry || symbol.placement.section != NameId::none; }
    [[nodiscard]] Location location(const Symbol &symbol) const {
        return {symbol.entry.value_or(Extent{}).start, graph_.hash(symbol.placement.section), symbol.placement.offset};
    }
    static Identity identity(const Symbol &symbol) { return {symbol.type, symbol.has(ALVIS_SYMBOL_STATIC)}; }

    // A name says nothing of parameters. If it leads two statics of different types to one address, neither gets it.
    void find_disputes(std::span<Candidate> group) {
        std::pmr::map<Location, Identity> claimed(&memory_);
        for (const Candidate &candidate : group)
            if (const Symbol &symbol = candidate.symbol; candidate.evidence == Evidence::linker_name && symbol.entry &&
                                                         (symbol.flags & ALVIS_SYMBOL_STATIC) != 0)
                if (claimed.emplace(location(symbol), identity(symbol)).first->second != identity(symbol))
                    taken_.insert(location(symbol));
    }

    Symbol *same_as(Candidate &candidate) {
        Symbol &symbol = candidate.symbol;
        const bool is_static = (symbol.flags & ALVIS_SYMBOL_STATIC) != 0;
        if (candidate.evidence != Evidence::dwarf_address && !is_static)
            if (const auto found = externals_.find(linkage_of(symbol)); found != externals_.end()) return found->second;
        if (is_located(symbol)) {
            if (const auto found = located_.find({location(symbol), identity(symbol)}); found != located_.end())
                return found->second;
            if (candidate.evidence == Evidence::dwarf_address || !taken_.contains(location(symbol))) return nullptr;
            // The name led to another static, so this one is gone.
            symbol = {symbol, {}, {}, {}, symbol.is_from_chosen_source};
            symbol.flags |= ALVIS_SYMBOL_REMOVED;
        }
        const auto found = by_identity_.find(identity(symbol));
        return found != by_identity_.end() ? found->second : nullptr;
    }

    void remember(Symbol &symbol) {
        if ((symbol.flags & ALVIS_SYMBOL_STATIC) == 0) externals_.emplace(linkage_of(symbol), &symbol);
        by_identity_.emplace(identity(symbol), &symbol);
        if (!is_located(symbol)) return;
        located_.emplace(std::pair(location(symbol), identity(symbol)), &symbol);
        taken_.insert(location(symbol));
    }

    const Graph &graph_;
    const NodeMap<uint64_t> &keys_;
    // Nearly every group is a definition and a few declarations.
    std::array<std::byte, 2048> buffer_;
    std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size()};
    std::pmr::map<Linkage, Symbol *> externals_{&memory_};
    std::pmr::map<Identity, Symbol *> by_identity_{&memory_};
    std::pmr::map<std::pair<Location, Identity>, Symbol *> located_{&memory_};
    std::pmr::set<Location> taken_{&memory_};
};

} // namespace

void merge_symbols(const Graph &graph, const NodeMap<uint64_t> &keys, std::span<Candidate> candidates,
                   std::vector<Symbol> &symbols) {
    if (candidates.size() > 1) NameGroup(graph, keys).merge(candidates);
    for (Candidate &candidate : candidates)
        if (!candidate.is_merged) symbols.push_back(std::move(candidate.symbol));
}

} // namespace alvis
