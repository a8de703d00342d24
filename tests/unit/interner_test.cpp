#include <set>
#include <string>

#include "dedup/graph_writer.hpp"
#include "dedup/parallel.hpp"
#include "tests/unit/catch.hpp"

using namespace alvis;

TEST_CASE("Threads that race to add the same names, while the tables grow, agree on their numbers") {
    constexpr std::size_t count = 50'000;
    Graph graph;
    std::vector<std::vector<NameId>> seen(6);
    parallel_for(seen.size(), Jobs{6}, [&](std::size_t thread, unsigned) {
        GraphWriter writer(graph);
        for (std::size_t index = 0; index < count; index++) seen[thread].push_back(writer.name(std::to_string(index)));
    });
    for (const std::vector<NameId> &names : seen) CHECK(names == seen[0]);
    const std::set<NameId> given(seen[0].begin(), seen[0].end());
    CHECK(given.size() == count);
    std::size_t wrong = 0;
    for (std::size_t index = 0; index < count; index++)
        wrong += graph.leaf(seen[0][index]) != std::to_string(index) ? 1 : 0;
    for (uint32_t index = 0; index < graph.name_count(); index++)
        wrong += !given.contains(NameId{index}) && !graph.leaf(NameId{index}).empty() ? 1 : 0;
    CHECK(wrong == 0);
}
