#include "converter/cc/object_notes.hpp"

#include <cstdlib>
#include <ranges>
#include <set>

#include "converter/object/archive.hpp"
#include "converter/object/object_file.hpp"

namespace alvis::cc {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view added_debug_note = "alvis-added-debug";
constexpr std::string_view all_types_note = "alvis-all-types";

bool is_file(const fs::path &path) {
    std::error_code absent;
    return fs::is_regular_file(path, absent);
}

// Starting clang only to ask its name would cost as much as compiling a small file.
bool is_clang(const Words &compiler) {
    fs::path program = compiler.back();
    const char *search_path = std::getenv("PATH");
    if (!program.has_parent_path() && search_path != nullptr)
        for (const auto folder : std::string_view(search_path) | std::views::split(':'))
            if (const fs::path found = fs::path(folder.begin(), folder.end()) / program; is_file(found)) {
                program = found;
                break;
            }
    std::error_code absent;
    const std::string name = fs::canonical(program, absent).filename();
    if (name.find("clang") != std::string::npos) return true;
    if (name.find("-gcc") != std::string::npos || name.find("-g++") != std::string::npos) return false;
    return capture(compiler + Words{"--version"}).text.find("clang") != std::string::npos;
}

void read_object(const FilePart &part, ObjectNotes &notes) {
    const std::unique_ptr<ObjectFile> object = try_open_object(part);
    if (object ? !object->is_relocatable() : !is_llvm_bitcode(part.bytes)) return;
    // -gz hides the strings.
    const SectionContents strings = object ? object->contents(".debug_str") : SectionContents{};
    const auto says = [&](std::string_view text) {
        return mentions(strings.bytes, text) || mentions(part.bytes, text);
    };
    const bool has_dwarf = object ? object->has_dwarf() || object->has_section(".gnu.debuglto_.debug_info")
                                  : says("Debug Info Version") && says("Dwarf Version");
    if (has_dwarf) (says(added_debug_note) ? notes.has_added_debug : notes.has_wanted_debug) = true;
    notes.wants_all_types |= has_dwarf && says(all_types_note);
    notes.mentions_loader |= says("alvis_");
}

// Libraries in the system's folders are not the user's compilations.
std::set<fs::path> files_of(const Invocation &link) {
    std::set<fs::path> files;
    for (const fs::path file : link.link_inputs)
        if (is_file(file)) files.insert(file);
    for (const std::string &library : link.libraries)
        for (const fs::path folder : link.library_folders)
            if (const fs::path file = folder / (library.starts_with(':') ? library.substr(1) : "lib" + library + ".a");
                is_file(file)) {
                files.insert(file);
                break;
            }
    return files;
}

} // namespace

Words debug_flags(const Invocation &invocation, std::optional<PruneLevel> prune) {
    const unsigned level = invocation.debug_level.value_or(0);
    const bool keeps_all = prune == PruneLevel::source;
    // At the link of an LTO build, -g0 would still discard the types.
    if (!invocation.has_source) return invocation.debug_level && level < 2 ? Words{"-g2"} : Words{};
    if (level >= 2 && !keeps_all && !invocation.has_cxx_source) return {};

    Words flags;
    Words notes;
    if (level < 2) flags = {"-g2"};
    if (level == 0) {
        flags = flags + Words{"-gno-split-dwarf", "-gno-column-info"};
        notes.emplace_back(added_debug_note);
    }
    if (keeps_all) {
        flags.emplace_back("-fno-eliminate-unused-debug-types");
        notes.emplace_back(all_types_note);
    }
    if (is_clang(invocation.compiler)) {
        if (invocation.has_cxx_source) flags.emplace_back("-fstandalone-debug");
        if (notes.empty()) return flags;
        return flags + Words{"-Xclang", "-dwarf-debug-flags", "-Xclang",
                             notes.size() == 1 ? notes[0] : notes[0] + " " + notes[1]};
    }
    if (invocation.has_cxx_source) flags.emplace_back("-femit-class-debug-always");
    // Most of what -g costs gcc goes into following locals through optimized code, which types do not need.
    if (level == 0)
        flags = flags + Words{"-fno-var-tracking", "-fno-var-tracking-assignments", "-gno-statement-frontiers"};
    // gcc records its -f options, and ignores this one for a function that it does not know.
    if (!notes.empty()) flags.emplace_back("-grecord-gcc-switches");
    for (const std::string &note : notes) flags.push_back("-fno-builtin-" + note);
    return flags;
}

ObjectNotes read_notes(const Invocation &link) {
    const bool asks_for_debug = link.debug_level.value_or(0) != 0;
    ObjectNotes notes{.has_added_debug = link.has_source && !asks_for_debug, .has_wanted_debug = asks_for_debug};
    for (const fs::path &path : files_of(link)) {
        try {
            const FilePart file = FilePart::open(path);
            for (const FilePart &part : is_archive(file.bytes) ? archive_members(file) : std::vector{file})
                read_object(part, notes);
        } catch (const std::runtime_error &) {
            continue; // whether it can be linked is for the linker to say
        }
    }
    return notes;
}

} // namespace alvis::cc
