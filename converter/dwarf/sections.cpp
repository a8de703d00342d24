#include "converter/dwarf/sections.hpp"

namespace alvis::dwarf {

LoadedSections::LoadedSections(const ObjectFile &object, const LoadOptions &options) {
    views_.order = object.target().byte_order;
    parallel_for(section_names.size(), jobs_for(object, options.jobs), [&](std::size_t index, unsigned) {
        const auto id = static_cast<SectionId>(index);
        if ((id == SectionId::line && !options.needs_lines) || (id == SectionId::info && options.streams_info)) return;
        const bool has_suffix = options.is_split && id != SectionId::cu_index && id != SectionId::tu_index;
        SectionContents contents = object.contents_using(
            jobs_for(object, options.jobs), std::string(section_names[index]) + (has_suffix ? ".dwo" : ""));
        views_[id] = contents.bytes;
        storage_[index] = std::move(contents.storage);
    });
    // So that any offset into one is a string that ends.
    for (const SectionId id : {SectionId::str, SectionId::line_str})
        if (!views_[id].empty() && views_[id].back() != 0) fail_cut_short(section_names[static_cast<std::size_t>(id)]);
}

} // namespace alvis::dwarf
