// The way of the data: read, deduplicate, prune.
#pragma once

#include "converter/object/debug_file.hpp"
#include "converter/prune/prune.hpp"

namespace alvis {

enum class SourceFormat : uint8_t { any, dwarf, alvis, btf };

struct ConvertOptions {
    SourceFormat from = SourceFormat::any; // `any` tries them in this order
    DebugSearch search;
    std::string architecture; // the slice of a universal file
    std::optional<std::filesystem::path> btf_base;
    Selection selection;
    Jobs jobs{1};
};

struct Conversion {
    Program program;
    std::vector<std::string> warnings;
};

Conversion convert(std::span<const FilePart> files, const ConvertOptions &options);

} // namespace alvis
