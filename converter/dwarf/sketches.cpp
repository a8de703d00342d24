#include "converter/dwarf/sketches.hpp"

#include "dedup/hash.hpp"

namespace alvis::dwarf {
namespace {

uint64_t hash_of(Sketch sketch) { return XXH3_64bits(sketch.data(), sketch.size_bytes()); }

} // namespace

bool SketchCache::holds(const Seen *seen, Sketch sketch) {
    if (seen == nullptr || seen->size != sketch.size()) return false;
    // Word by word, as they were just stored: memcmp's wider loads would wait for the stores to finish.
    const auto *known = reinterpret_cast<const SketchRow *>(seen + 1);
    for (const SketchRow &row : sketch) {
        if (row.name_and_type != known->name_and_type || row.numbers != known->numbers) return false;
        known++;
    }
    return true;
}

NodeId SketchCache::step_to(Seen &seen) {
    if (latest_ != nullptr) latest_->next = &seen;
    latest_ = &seen;
    for (std::size_t offset = 0; offset < 256; offset += 64)
        __builtin_prefetch(reinterpret_cast<char *>(seen.next) + offset);
    return seen.type;
}

NodeId SketchCache::find(Sketch sketch) {
    if (latest_ != nullptr && holds(latest_->next, sketch)) return step_to(*latest_->next);
    const auto found = by_hash_.find(hash_of(sketch));
    return found != by_hash_.end() && holds(found->second, sketch) ? step_to(*found->second) : NodeId::void_type;
}

void SketchCache::add(Sketch sketch, NodeId type) {
    auto *seen = new (arena_.allocate(sizeof(Seen) + sketch.size_bytes()))
        Seen{nullptr, type, static_cast<uint32_t>(sketch.size())};
    seen->next = seen;
    std::uninitialized_copy(sketch.begin(), sketch.end(), reinterpret_cast<SketchRow *>(seen + 1));
    by_hash_.insert_or_assign(hash_of(sketch), seen);
    step_to(*seen);
}

} // namespace alvis::dwarf
