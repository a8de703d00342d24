// What the table writers store, the view reads back.
#include <algorithm>
#include <random>
#include <string>

#include "format/key_sort.hpp"
#include "format/text_order.hpp"
#include "format/text_tables.hpp"
#include "format/view.hpp"
#include "tests/unit/catch.hpp"

using namespace alvis::format;

namespace {

std::vector<std::string> random_texts(std::mt19937_64 &random) {
    std::vector<std::string> texts(random() % 600);
    for (std::string &text : texts)
        for (auto length = random() % 22; length != 0; length--) text += random() % 9 == 0 ? '\xe9' : 'a';
    return texts;
}

} // namespace

TEST_CASE("Cells of every width come back as they were written") {
    std::mt19937_64 random(1);
    for (unsigned round = 0; round < 500; round++) {
        std::vector<std::array<uint64_t, 3>> rows(1 + (random() % 40));
        const std::array widths{random() % 65, random() % 65, random() % 65};
        ImageWriter image;
        for (auto &row : rows) {
            std::ranges::transform(widths, row.begin(),
                                   [&](uint64_t width) { return width == 0 ? 0 : random() >> (64 - width); });
            image.add_row(Table::members, row);
        }
        const std::vector<uint8_t> data = image.finish({});
        const View view(data.data());
        REQUIRE(view.directory_is_sound(data.size()));
        for (size_t row = 0; row < rows.size(); row++)
            REQUIRE(rows[row] == std::array{view.cell(members::name, row), view.cell(members::type, row),
                                            view.cell(members::place, row)});
        REQUIRE(view.cell(members::name, rows.size()) == 0);
        REQUIRE_FALSE(view.directory_is_sound(data.size() - 1));
    }
}

TEST_CASE("Keys whose bytes repeat each other sort as std::stable_sort sorts them") {
    std::mt19937_64 random(3);
    for (unsigned round = 0; round < 200; round++) {
        const uint64_t repeated = random(); // a bit for each byte that is the same as the one above
        std::vector<Keyed> items(128 + (random() % 300));
        for (uint32_t index = 0; index < items.size(); index++) {
            uint64_t key = 0;
            for (unsigned byte = 0; byte < 8; byte++)
                key = key << 8 | ((repeated >> byte & 1) != 0 ? key & 0xff : random() % 3 * 127);
            items[index] = {key, index};
        }
        std::vector<Keyed> expected = items;
        std::ranges::stable_sort(expected, {}, &Keyed::key);
        std::vector<Keyed> scratch;
        sort_by_key(items, scratch);
        REQUIRE(std::ranges::equal(items, expected, {}, &Keyed::index, &Keyed::index));
    }
}

TEST_CASE("Texts sort as std::sort sorts them, and come back from the pool") {
    std::mt19937_64 random(2);
    for (unsigned round = 0; round < 100; round++) {
        const std::vector<std::string> texts = random_texts(random);
        const std::vector<std::string_view> views(texts.begin(), texts.end());
        REQUIRE(std::ranges::is_sorted(text_order(views, Direction::forwards).indexes, {},
                                       [&](uint32_t index) { return views[index]; }));
        REQUIRE(std::ranges::is_sorted(text_order(views, Direction::backwards).indexes, {}, [&](uint32_t index) {
            return std::string(views[index].rbegin(), views[index].rend());
        }));

        ImageWriter image;
        const std::vector<uint32_t> offsets = write_strings(image, views);
        const std::vector<uint8_t> data = image.finish({});
        REQUIRE(std::ranges::equal(offsets, views, [&](uint32_t offset, std::string_view text) {
            return View(data.data()).string(offset) == text;
        }));
    }
}
