// The symbols that one thread has read. Units repeat each other's declarations and inline functions, and most repeats
// get the number of the first. Those that do not are merged later, so no thread has to look at another's.
#pragma once

#include "converter/symbol.hpp"

namespace alvis {

enum class DescriptionId : uint32_t { none = 0 };

class DescriptionTable {
public:
    explicit DescriptionTable(Graph &graph) : arena_(&graph.new_arena()) {}

    // `description` lacks its type and details.
    DescriptionId add(Description description, std::span<const NameId> parameter_names,
                      std::span<const Item> annotations);

    // Fetches what adding these linker names will read.
    void prefetch(std::span<const NameId> names);

    [[nodiscard]] Description &operator[](DescriptionId id) { return all_[static_cast<uint32_t>(id)]; }

private:
    DescriptionId &latest_of(NameId linker_name) { return latest_[index_of(linker_name) & (latest_.size() - 1)]; }

    Arena *arena_;
    std::vector<Description> all_{1};
    std::vector<DescriptionId> latest_ = std::vector<DescriptionId>(64); // by name
};

} // namespace alvis
