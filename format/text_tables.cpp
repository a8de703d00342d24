#include "format/text_tables.hpp"

#include <algorithm>

#include "format/text_order.hpp"

namespace alvis::format {
namespace {

void append_string(std::vector<uint8_t> &bytes, std::string_view text) {
    bytes.insert(bytes.end(), text.begin(), text.end());
    bytes.push_back(0);
}

} // namespace

std::vector<uint32_t> write_strings(ImageWriter &image, std::span<const std::string_view> texts) {
    // Read backwards, a text sorts just before those that it ends.
    const std::vector<uint32_t> order = text_order(texts, Direction::backwards).indexes;
    std::vector<uint32_t> hosts(texts.size());
    for (size_t at = order.size(); at-- > 0;) {
        const bool is_ending = at + 1 < order.size() && texts[order[at + 1]].ends_with(texts[order[at]]);
        hosts[order[at]] = is_ending ? hosts[order[at + 1]] : order[at];
    }
    std::vector<uint8_t> pool(1);
    std::vector<uint32_t> host_ends(texts.size());
    std::vector<uint32_t> offsets(texts.size());
    for (size_t index = 0; index < texts.size(); index++) {
        if (texts[index].empty()) continue;
        uint32_t &end = host_ends[hosts[index]];
        if (end == 0) {
            append_string(pool, texts[hosts[index]]);
            end = static_cast<uint32_t>(pool.size() - 1);
        }
        offsets[index] = end - static_cast<uint32_t>(texts[index].size());
    }
    image.set_bytes(Table::strings, std::move(pool));
    return offsets;
}

void write_name_index(ImageWriter &image, std::span<const std::string_view> leaves) {
    std::vector<uint32_t> firsts;
    for (uint32_t index = 0; index < leaves.size(); index++)
        if (index == 0 || leaves[index] != leaves[index - 1]) firsts.push_back(index);
    if (firsts.empty()) return;
    std::vector<uint32_t> slots(name_index::slots_for(firsts.size()));
    for (const uint32_t index : firsts) {
        size_t slot = first_slot(leaves[index].data(), leaves[index].size(), static_cast<uint32_t>(slots.size()));
        while (slots[slot] != 0) slot = (slot + 1) % slots.size();
        slots[slot] = index + 1;
    }
    for (const uint32_t type : slots) image.add_row(Table::name_index, {type});
}

void write_symbol_names(ImageWriter &image, std::span<const std::string_view> names) {
    std::vector<uint8_t> bytes;
    for (size_t index = 0; index < names.size(); index++) {
        if (constexpr size_t ahead = 16; index + ahead < names.size()) __builtin_prefetch(names[index + ahead].data());
        size_t shared = 0;
        if (index % name_blocks::names_per_block == 0) {
            image.add_row(Table::name_blocks, {bytes.size()});
        } else {
            const std::string_view start = names[index].substr(0, name_blocks::max_shared);
            shared = static_cast<size_t>(std::ranges::mismatch(start, names[index - 1]).in1 - start.begin());
        }
        bytes.push_back(static_cast<uint8_t>(shared));
        append_string(bytes, names[index].substr(shared));
    }
    image.set_bytes(Table::symbol_names, std::move(bytes));
}

} // namespace alvis::format
