#pragma once

#include <array>

#include "converter/object/object_file.hpp"
#include "dedup/parallel.hpp"

namespace alvis::dwarf {

// Only those that types and symbols need: location lists and the like are never inflated.
enum class SectionId : uint8_t {
    info,
    types,
    abbrev,
    str,
    line_str,
    str_offsets,
    addr,
    ranges,
    rnglists,
    cu_index,
    tu_index,
    line,
};
constexpr std::array<std::string_view, 12> section_names = {
    ".debug_info", ".debug_types",  ".debug_abbrev",   ".debug_str",      ".debug_line_str", ".debug_str_offsets",
    ".debug_addr", ".debug_ranges", ".debug_rnglists", ".debug_cu_index", ".debug_tu_index", ".debug_line"};

// Views of a file's sections, or of one unit's share of them in a package.
struct Sections {
    Bytes &operator[](SectionId id) { return bytes[static_cast<std::size_t>(id)]; }
    Bytes operator[](SectionId id) const { return bytes[static_cast<std::size_t>(id)]; }

    std::array<Bytes, section_names.size()> bytes;
    std::endian order = std::endian::little;
};

struct LoadOptions {
    bool is_split = false; // the sections' names end in .dwo
    bool needs_lines = false;
    bool streams_info = false; // .debug_info is left to a UnitStream
    Jobs jobs{1};
};

// A small file is opened sooner than a thread starts.
inline Jobs jobs_for(const ObjectFile &object, Jobs jobs) {
    constexpr std::size_t worth_threads = 256 << 10;
    return object.part().bytes.size() >= worth_threads ? jobs : Jobs{1};
}

class LoadedSections {
public:
    LoadedSections(const ObjectFile &object, const LoadOptions &options);

    [[nodiscard]] const Sections &views() const { return views_; }

private:
    Sections views_;
    std::array<Block, section_names.size()> storage_;
};

} // namespace alvis::dwarf
