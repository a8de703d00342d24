#include "loader/serialize/entry_order.hpp"

#include <algorithm>

#include "loader/operations/hash.hpp"

namespace alvis::runtime {
namespace {

// The first eight bytes after `offset`, as a big-endian number.
uint64_t get_text_rank(Extent text, size_t offset) {
    if (text.count >= offset + 8)
        return host_is_big_endian ? load<uint64_t>(text.data + offset)
                                  : __builtin_bswap64(load<uint64_t>(text.data + offset));
    uint64_t rank = 0;
    for (size_t index = offset; index < text.count; index++)
        rank |= uint64_t{text.data[index]} << (56 - (8 * (index - offset)));
    return rank;
}

Extent get_text(const TypePlan &plan, const Byte *object) {
    Extent text;
    get_extent(plan, object, text);
    return text;
}

// Keys often share a prefix, which says nothing of their order.
void rank_texts(const TypePlan &key, Span<SortedEntry> entries) {
    const Extent first = get_text(key, entries[0].key);
    size_t prefix_size = first.count;
    for (size_t index = 1; index < entries.size && prefix_size != 0; index++) {
        const Extent text = get_text(key, entries[index].key);
        size_t size = 0;
        while (size < min(prefix_size, text.count) && text.data[size] == first.data[size]) size++;
        prefix_size = size;
    }
    for (SortedEntry &entry : entries) entry.rank = get_text_rank(get_text(key, entry.key), prefix_size);
}

[[gnu::noinline]] alvis_status rank_by_hash(const TypePlan &plan, bool uses_element, Span<SortedEntry> entries,
                                            const alvis_allocator &allocator, const TypePlan &root_plan,
                                            alvis_error *error) {
    Hasher hasher(allocator, root_plan, error, false);
    for (SortedEntry &entry : entries)
        if (const alvis_status status =
                hasher.compute_hash({&plan, uses_element ? entry.element : entry.key}, entry.rank))
            return status;
    return ALVIS_OK;
}

} // namespace

alvis_status append_sorted_entries(const TypePlan &plan, const Byte *object, ElementCursor &cursor,
                                   SortedEntries &entries, const alvis_allocator &allocator, const TypePlan &root_plan,
                                   alvis_error *error) {
    if (!entries.reserve_more(cursor.count)) return report_error(error, ALVIS_NO_MEMORY);
    const bool is_map = plan.opcode == Opcode::map;
    const TypePlan &key = is_map ? *plan.key_plan : *plan.element_plan;
    const bool is_text = key.opcode == Opcode::text && key.stride == 1 && !key.is_raw_pointer();
    const bool is_integer = is_integral(key.opcode) && key.number.is_native;
    const Span<SortedEntry> added{entries.end(), cursor.count};
    entries.set_size(entries.size() + cursor.count);
    for (SortedEntry &entry : added) {
        entry.element = advance_cursor(plan, object, cursor);
        entry.key = is_map ? cursor.get_key() : entry.element;
        if (is_integer)
            entry.rank = read_native_bits(key.number, entry.key) ^ (key.number.is_signed ? uint64_t{1} << 63 : 0);
    }
    cursor.index = 0;
    if (added.size < 2) return ALVIS_OK;
    if (is_text) rank_texts(key, added);
    if (!is_text && !is_integer)
        if (const alvis_status status = rank_by_hash(key, false, added, allocator, root_plan, error)) return status;
    const auto is_before = [&](const SortedEntry &left, const SortedEntry &right) {
        if (left.rank != right.rank || !is_text) return left.rank < right.rank;
        const Extent first = get_text(key, left.key);
        const Extent second = get_text(key, right.key);
        return std::lexicographical_compare(first.data, first.data + first.count, second.data,
                                            second.data + second.count);
    };
    std::sort(added.begin(), added.end(), is_before);
    // The values of one key are ordered by their hashes.
    for (SortedEntry *start = added.begin(), *end = start; is_map && plan.has_duplicate_keys && start != added.end();
         start = end) {
        end = std::upper_bound(start, added.end(), *start, is_before);
        if (const alvis_status status = rank_by_hash(
                *plan.element_plan, true, {start, static_cast<size_t>(end - start)}, allocator, root_plan, error))
            return status;
        std::sort(start, end, [](const SortedEntry &left, const SortedEntry &right) { return left.rank < right.rank; });
    }
    return ALVIS_OK;
}

} // namespace alvis::runtime
