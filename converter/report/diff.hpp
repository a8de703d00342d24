#pragma once

#include "converter/report/outline.hpp"
#include "converter/report/output.hpp"

namespace alvis {

struct Change {
    std::string path;
    std::string_view what;
    // One is empty if the part was added or removed. Otherwise these are the facts that differ, in pairs.
    std::optional<std::vector<Fact>> before;
    std::optional<std::vector<Fact>> after;
};

std::vector<Change> compare(Outline &before, Outline &after);

void write_changes(Output &out, std::span<const Change> changes);
void write_changes_as_json(Output &out, std::span<const Change> changes);

} // namespace alvis
