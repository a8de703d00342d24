#include "converter/dwarf/string_names.hpp"

#include <algorithm>

#include "format/text.hpp"

namespace alvis::dwarf {

struct StringNameTables {
    mutable std::vector<std::atomic<uint32_t>> slots;
    mutable std::vector<std::atomic<bool>> is_block_done;
};

bool may_need_normal_form(std::string_view name) {
    if (name.starts_with(whole_typedef)) return true;
    constexpr std::string_view keyword = "operator";
    if (!name.starts_with(keyword) || name.size() == keyword.size() || format::is_word(name[keyword.size()]))
        return name.find('<') != std::string_view::npos;
    // An operator's brackets are no template's, and only one that has words can be spelled in two ways.
    name.remove_prefix(keyword.size());
    return name.size() > 1 && name[0] == ' ' && format::is_word(name[1]);
}

StringNames::StringNames(const File &file) : strings_(as_text(file.sections()[SectionId::str])) {
    constexpr std::size_t most_slots = 1 << 22;
    // Until a full link merges them, each unit has strings of its own, and those of earlier units can be forgotten.
    const bool is_merged = !file.object().is_relocatable() || strings_.size() < 1 << 18;
    const std::size_t slots = std::min(std::bit_ceil((strings_.size() / (is_merged ? 4 : 32)) + 1), most_slots);
    strings_ = strings_.substr(0, slots * 32);
    slot_mask_ = slots - 1;
    lap_shift_ = static_cast<unsigned>(std::countr_zero(slots * 4));
    const StringNameTables &tables = file.string_names().get([&] {
        return std::make_shared<StringNameTables>(
            StringNameTables{std::vector<std::atomic<uint32_t>>(std::min(slots, (strings_.size() / 4) + 1)),
                             std::vector<std::atomic<bool>>((strings_.size() / bytes_per_block) + 1)});
    });
    slots_ = tables.slots.data();
    is_block_done_ = tables.is_block_done.data();
}

NameId StringNames::remember(const char *text, NameId name) const {
    slot_at(offset_of(text)).store(tag_of(offset_of(text)) | index_of(name), std::memory_order_release);
    return name;
}

void StringNames::intern_all(std::span<const std::string_view> leaves, GraphWriter &writer) const {
    std::array<NameId, most_at_once> names;
    writer.name_all(leaves, names);
    for (std::size_t i = 0; i < leaves.size(); i++) remember(std::to_address(leaves[i].begin()), names[i]);
}

void StringNames::intern_neighbours(const char *text, GraphWriter &writer) const {
    const std::size_t block = offset_of(text) / bytes_per_block;
    if (is_block_done_[block].load(std::memory_order_relaxed)) return;
    is_block_done_[block].store(true, std::memory_order_relaxed);
    const std::string_view bytes = strings_.substr(block * bytes_per_block, bytes_per_block);
    for (std::size_t line = 0; line < bytes.size(); line += 64) __builtin_prefetch(&bytes[line]);
    const bool has_brackets = bytes.find('<') != std::string_view::npos;
    std::array<std::string_view, most_at_once> leaves;
    std::size_t count = 0;
    // Those that start and end in the block.
    std::size_t start = 0;
    for (std::size_t end = 0; count < leaves.size() && (end = bytes.find('\0', start)) != std::string_view::npos;
         start = end + 1) {
        const std::string_view leaf = bytes.substr(start, end - start);
        if (!leaf.empty() && (start != 0 || block == 0) &&
            !((has_brackets || leaf[0] == 'o' || leaf[0] == 't') && may_need_normal_form(leaf)))
            leaves[count++] = leaf;
    }
    intern_all(std::span(leaves).first(count), writer);
}

} // namespace alvis::dwarf
