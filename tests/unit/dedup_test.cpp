// Holds dedup to spec/equivalence.md on seeded random graphs, against comparisons that are slow and plainly right.
#include <algorithm>
#include <map>
#include <random>
#include <utility>

#include "dedup/deduplicate.hpp"
#include "dedup/flat_unit.hpp"
#include "dedup/graph_writer.hpp"
#include "tests/unit/catch.hpp"

using namespace alvis;

namespace {

// A graph as plain data. Edges are positions in it.
struct Vertex {
    Kind kind;
    int name; // 0 for none
    uint64_t size;
    std::vector<uint32_t> edges;
};
using Plain = std::vector<Vertex>;

bool same_label(const Vertex &a, const Vertex &b) {
    return a.kind == b.kind && a.name == b.name && a.size == b.size && a.edges.size() == b.edges.size();
}

using Relation = std::vector<std::vector<bool>>;

// The largest relation in which related vertices have equal labels and related edges, or are `exempt`.
template <class Exempt>
Relation largest_relation(const Plain &left, const Plain &right, Exempt exempt) {
    Relation related(left.size(), std::vector<bool>(right.size(), true));
    for (bool changed = true; std::exchange(changed, false);)
        for (std::size_t a = 0; a < left.size(); a++)
            for (std::size_t b = 0; b < right.size(); b++) {
                if (!related[a][b] || exempt(left[a], right[b])) continue;
                if (same_label(left[a], right[b]) &&
                    std::ranges::equal(left[a].edges, right[b].edges,
                                       [&](uint32_t x, uint32_t y) { return related[x][y]; }))
                    continue;
                related[a][b] = false;
                changed = true;
            }
    return related;
}

Relation equality(const Plain &left, const Plain &right) {
    return largest_relation(left, right, [](const Vertex &, const Vertex &) { return false; });
}

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    uint32_t below(std::size_t limit) { return static_cast<uint32_t>(random_() % limit); }

    // Few labels, so that many vertices look alike. With `unique_names`, each struct has a name of its own.
    Plain graph(bool unique_names) {
        const uint32_t size = 3 + below(14);
        Plain plain{{Kind::void_type, 0, 0, {}}};
        for (uint32_t position = 1; position < size; position++) {
            const auto name = static_cast<int>(unique_names ? position : below(4));
            if (below(2) == 0)
                plain.push_back({Kind::pointer, 0, 8, {below(size)}});
            else
                plain.push_back({Kind::structure, name, below(8) == 0 ? 2U : 1U, {below(size), below(size)}});
        }
        return plain;
    }

    Plain changed(Plain plain) {
        if (Vertex &vertex = plain[1 + below(plain.size() - 1)]; below(2) == 0)
            vertex.size++;
        else
            vertex.edges[0] = below(plain.size());
        return plain;
    }

    Plain partly_declared(Plain plain) {
        for (Vertex &vertex : plain)
            if (vertex.name != 0 && below(3) == 0) vertex = {Kind::forward, vertex.name, 0, {}};
        return plain;
    }

private:
    std::mt19937 random_;
};

struct Outcome {
    Plain graph;                                 // in the order of the canonical keys
    std::vector<std::vector<uint32_t>> meanings; // of each position of each unit
};

Unit read(Graph &graph, const Plain &plain) {
    GraphWriter writer(graph);
    FlatUnit unit;
    for (const Vertex &vertex : std::span(plain).subspan(1)) {
        Node node{.kind = vertex.kind,
                  .name = writer.name(vertex.name != 0 ? std::to_string(vertex.name) : ""),
                  .size = vertex.size};
        std::vector<Item> members;
        for (const uint32_t edge : vertex.edges) members.push_back({.type = NodeId{edge}});
        if (vertex.kind == Kind::pointer) node.type = std::exchange(members, {}).front().type;
        unit.add(node, members);
    }
    return unit.read_into(graph);
}

Outcome deduplicated(const std::vector<Plain> &inputs) {
    Graph graph;
    std::vector<Unit> units(inputs.size());
    parallel_for(inputs.size(), Jobs{2},
                 [&](std::size_t index, unsigned) { units[index] = read(graph, inputs[index]); });
    Minimized result = deduplicate(graph, units, Jobs{1});
    std::ranges::sort(result.nodes, {}, [&](NodeId id) { return result.keys[id]; });
    std::map<NodeId, uint32_t> positions;
    for (const NodeId id : result.nodes) positions.emplace(id, positions.size());
    Outcome outcome;
    for (const NodeId id : result.nodes) {
        const Node &node = graph[id];
        Vertex vertex{
            node.kind, node.name != NameId::none ? std::stoi(std::string(graph.leaf(node.name))) : 0, node.size, {}};
        if (node.kind == Kind::pointer) vertex.edges.push_back(positions.at(node.type));
        for (const Item &item : graph.items(id)) vertex.edges.push_back(positions.at(item.type));
        outcome.graph.push_back(vertex);
    }
    for (std::size_t index = 0; index < inputs.size(); index++) {
        outcome.meanings.emplace_back();
        for (const NodeId root : units[index].roots)
            outcome.meanings.back().push_back(positions.at(result.meanings[root]));
    }
    return outcome;
}

bool is_minimal(const Plain &plain) {
    const Relation equal = equality(plain, plain);
    return std::ranges::all_of(equal, [](const std::vector<bool> &row) { return std::ranges::count(row, true) == 1; });
}

bool is_preserved(const Relation &related, const std::vector<uint32_t> &meanings) {
    for (std::size_t position = 0; position < meanings.size(); position++)
        if (!related[position][meanings[position]]) return false;
    return true;
}

std::ptrdiff_t count_named(const Plain &plain, Kind kind, int name) {
    return std::ranges::count_if(plain,
                                 [&](const Vertex &vertex) { return vertex.kind == kind && vertex.name == name; });
}

constexpr unsigned seeds = 1500;

} // namespace

TEST_CASE("E1 to E3: types merge exactly when they are equal all the way down") {
    for (unsigned seed = 0; seed < seeds; seed++) {
        INFO("seed " << seed);
        Generator generator(seed);
        const Plain base = generator.graph(seed % 2 == 0);
        const std::vector<Plain> inputs{base, generator.changed(base), generator.changed(base), base,
                                        generator.graph(false)};
        const Outcome outcome = deduplicated(inputs);
        REQUIRE(is_minimal(outcome.graph));
        for (std::size_t unit = 0; unit < inputs.size(); unit++)
            REQUIRE(is_preserved(equality(inputs[unit], outcome.graph), outcome.meanings[unit]));
    }
}

TEST_CASE("E4: a cycle of which each unit defines a part becomes whole") {
    for (unsigned seed = 0; seed < seeds; seed++) {
        INFO("seed " << seed);
        Generator generator(seed);
        const Plain whole = generator.graph(true);
        std::vector<Plain> inputs;
        const auto is_defined_somewhere = [&](const Vertex &vertex) {
            return vertex.name == 0 || std::ranges::any_of(inputs, [&](const Plain &input) {
                       return count_named(input, Kind::structure, vertex.name) != 0;
                   });
        };
        while (inputs.empty() || !std::ranges::all_of(whole, is_defined_somewhere))
            inputs.push_back(generator.partly_declared(whole));
        const Outcome outcome = deduplicated(inputs);
        REQUIRE(is_minimal(outcome.graph));
        for (const std::vector<uint32_t> &meanings : outcome.meanings)
            REQUIRE(is_preserved(equality(whole, outcome.graph), meanings));
    }
}

TEST_CASE("E4, E5, E9: with rival definitions and declarations, nothing is lost, and order does not matter") {
    const auto declares = [](const Vertex &input, const Vertex &output) {
        return input.kind == Kind::forward && input.name == output.name;
    };
    for (unsigned seed = 0; seed < seeds; seed++) {
        INFO("seed " << seed);
        Generator generator(seed);
        const Plain base = generator.graph(seed % 4 != 0);
        std::vector<Plain> inputs;
        for (int unit = 0; unit < 6; unit++)
            inputs.push_back(generator.partly_declared(unit % 3 == 0 ? generator.changed(base) : base));
        const Outcome outcome = deduplicated(inputs);
        REQUIRE(is_minimal(outcome.graph));
        for (std::size_t unit = 0; unit < inputs.size(); unit++)
            REQUIRE(is_preserved(largest_relation(inputs[unit], outcome.graph, declares), outcome.meanings[unit]));
        for (const Vertex &vertex : outcome.graph)
            if (vertex.kind == Kind::forward) REQUIRE(count_named(outcome.graph, Kind::structure, vertex.name) != 1);

        std::ranges::reverse(inputs);
        REQUIRE(std::ranges::equal(outcome.graph, deduplicated(inputs).graph, [](const Vertex &a, const Vertex &b) {
            return same_label(a, b) && a.edges == b.edges;
        }));
    }
}

TEST_CASE("E5: one ambiguous name does not multiply the structs above it") {
    // 1 holds a pointer to 2, which holds one to 3. Two units define 3, each in its own way, and only one of them
    // has 1.
    const auto with_third = [](Vertex third) {
        return Plain{{Kind::void_type, 0, 0, {}},  {Kind::structure, 1, 8, {2}}, {Kind::pointer, 0, 8, {3}},
                     {Kind::structure, 2, 8, {4}}, {Kind::pointer, 0, 8, {5}},   std::move(third)};
    };
    const Plain rival{{Kind::void_type, 0, 0, {}}, {Kind::structure, 3, 99, {}}};
    const Outcome outcome =
        deduplicated({with_third({Kind::structure, 3, 1, {}}), with_third({Kind::forward, 3, 0, {}}), rival});
    CHECK(count_named(outcome.graph, Kind::structure, 1) == 1);
    CHECK(count_named(outcome.graph, Kind::structure, 2) == 1);
    CHECK(count_named(outcome.graph, Kind::structure, 3) == 2);
    CHECK(outcome.graph[outcome.meanings[1][5]].kind == Kind::forward);
}

TEST_CASE("Chains and cycles far deeper than the stack are merged") {
    constexpr uint32_t length = 100'000;
    for (const bool refers_forwards : {false, true}) {
        Plain chain{{Kind::void_type, 0, 0, {}}, {Kind::structure, 1, 1, {refers_forwards ? 2 : length + 1}}};
        for (uint32_t position = 2; position < length + 2; position++)
            chain.push_back(
                {Kind::pointer, 0, 8, {refers_forwards ? (position == length + 1 ? 1 : position + 1) : position - 1}});
        Plain other = chain;
        other[1].size = 2;
        CHECK(deduplicated({chain, other, chain}).graph.size() == 1 + (2 * (length + 1)));
    }
}
