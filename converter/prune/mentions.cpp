#include "converter/prune/mentions.hpp"

#include <utility>

namespace alvis {
namespace {

class Mentions {
public:
    Mentions(const Graph &graph, std::span<const ReadUnit> units) : first_(graph.name_count(), Mention::last) {
        std::size_t most = 0;
        for (const ReadUnit &unit : units)
            most += unit.facts->described.size() + unit.facts->symbols.size() + unit.facts->of_chosen_source.size();
        all_.reserve(most);
        for (uint32_t index = 0; index < units.size(); index++) add_unit(units[index], index);
    }

    std::vector<Mention> take() { return std::move(all_); }

private:
    void add(const Description &description, uint32_t unit, uint32_t fact, Mention::Source source) {
        const auto index = static_cast<uint32_t>(all_.size());
        Mention &mention = all_.emplace_back(Mention{description, unit, fact, Mention::last, source});
        uint32_t &first = first_[index_of(description.name)];
        mention.is_first = first == Mention::last || source != Mention::Source::name;
        if (mention.is_first && first != Mention::last) all_[first].is_first = false;
        mention.next = std::exchange(mention.is_first ? first : all_[first].next, index);
    }

    void add_unit(const ReadUnit &unit, uint32_t index) {
        using enum Mention::Source;
        const UnitFacts &facts = *unit.facts;
        for (uint32_t fact = 0; fact < facts.symbols.size(); fact++) {
            Description description = facts.symbols[fact].second;
            description.type = unit.roots[facts.symbols[fact].first];
            add(description, index, fact, data);
        }
        // A description keeps the type that it was last added with, and need not be added with it again.
        const auto add_root = [&](uint32_t root, uint32_t fact, Mention::Source source) {
            Description &description = (*facts.descriptions)[facts.described[root]];
            description.type = unit.roots[root];
            add(description, index, fact, source);
        };
        for (uint32_t fact = 0; fact < facts.claims.size(); fact++) add_root(facts.claims[fact].root, fact, claim);
        for (const uint32_t root : facts.of_chosen_source)
            if (facts.is_of_symbol(root)) {
                add_root(root, 0, name);
                all_.back().is_from_chosen_source = true;
            }
        for (uint32_t root = 0; root < facts.described.size(); root++)
            if (facts.is_of_symbol(root) && (*facts.descriptions)[facts.described[root]].type != unit.roots[root])
                add_root(root, 0, name);
    }

    std::vector<Mention> all_;
    std::vector<uint32_t> first_; // by name
};

} // namespace

std::vector<Mention> find_mentions(const Graph &graph, std::span<const ReadUnit> units) {
    return Mentions(graph, units).take();
}

} // namespace alvis
