// `alvis check` bounds columns by a list of its own. The decoder follows references, and so is its judge.
#include <random>

#include "converter/data/decode.hpp"
#include "converter/report/reports.hpp"
#include "format/image_writer.hpp"
#include "format/view.hpp"
#include "tests/unit/catch.hpp"

using namespace alvis;

namespace {

ByteVector sample() {
    const FilePart file = FilePart::open(ALVIS_SOURCE_DIR "/tests/released/1.0/plain.alvis");
    return {file.bytes.begin(), file.bytes.end()};
}

bool passes_check(const ByteVector &data) {
    try {
        check_data(Database(data));
        return true;
    } catch (const std::runtime_error &) {
        return false;
    }
}

} // namespace

TEST_CASE("Data that passes the check can be decoded") {
    const ByteVector whole = sample();
    std::mt19937_64 random(1);
    unsigned passed = 0;
    constexpr unsigned rounds = 4000;
    for (unsigned round = 0; round < rounds; round++) {
        ByteVector data = whole;
        data[format::header::directory + (random() % (data.size() - format::header::directory))] =
            static_cast<uint8_t>(random());
        if (!passes_check(data)) continue;
        passed++;
        Graph graph;
        REQUIRE_NOTHROW(decode(graph, Database(data)));
    }
    CHECK(passed > rounds / 10);
    CHECK(passed < rounds * 9 / 10);
}

TEST_CASE("The check finds a row that is referred to and missing") {
    using enum format::Table;
    REQUIRE(passes_check(sample()));
    for (const format::Table table : {traits, places, values, scopes, members, enumerators, signatures}) {
        ByteVector data = sample();
        const std::size_t entry =
            format::header::directory + (static_cast<std::size_t>(table) * format::descriptor::size);
        format::store_field(data, entry + format::descriptor::rows, 4, format::View(data.data()).rows(table) - 1);
        INFO("table " << static_cast<unsigned>(table));
        CHECK(!passes_check(data));
    }
}
