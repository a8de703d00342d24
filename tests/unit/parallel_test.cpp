#include <atomic>
#include <stdexcept>
#include <string>
#include <vector>

#include "dedup/parallel.hpp"
#include "tests/unit/catch.hpp"

using namespace alvis;

TEST_CASE("Lengthy tasks start first, and every task runs once") {
    const std::vector<std::size_t> lengthy{3, 97};
    std::vector<std::size_t> order;
    parallel_for(5, Jobs{1}, [&](std::size_t index, unsigned) { order.push_back(index); }, {lengthy.data(), 1});
    CHECK(order == std::vector<std::size_t>{3, 0, 1, 2, 4});

    std::vector<std::atomic<unsigned>> runs(100);
    parallel_for(runs.size(), Jobs{5}, [&](std::size_t index, unsigned) { runs[index]++; }, lengthy);
    for (const std::atomic<unsigned> &count : runs) CHECK(count == 1);
}

TEST_CASE("The lowest failure comes out, though a lengthy task fails before it") {
    const auto fail_from_40 = [](std::size_t index, unsigned) {
        if (index >= 40) throw std::runtime_error(std::to_string(index));
    };
    for (const Jobs jobs : {Jobs{1}, Jobs{4}}) {
        std::string failure;
        try {
            parallel_for(100, jobs, fail_from_40, std::vector<std::size_t>{97});
        } catch (const std::runtime_error &error) {
            failure = error.what();
        }
        CHECK(failure == "40");
    }
}

TEST_CASE("An endless chore stops with its task") {
    bool has_run = false;
    with_spare_time(Jobs{2}, [&] { has_run = true; }, [] { return true; });
    CHECK(has_run);
    CHECK_THROWS(with_spare_time(Jobs{2}, [] { throw std::runtime_error("failed"); }, [] { return true; }));
}
