// Finds the files that hold a binary's DWARF. Only the local disk is searched.
#pragma once

#include "converter/object/object_file.hpp"

namespace alvis {

struct DebugSearch {
    std::optional<std::filesystem::path> debug_file;
    std::vector<std::filesystem::path> folders{"/usr/lib/debug"};
};

// A dSYM is a folder. The file in it keeps the name that the binary had when it was linked. Empty for any other path.
std::vector<std::filesystem::path> files_in_dsym(const std::filesystem::path &bundle);

// The separate debug file that was named, or that the build ID or the debug link leads to, or the dSYM. Null if the
// binary has its own DWARF, or none is found. Throws if the file belongs to another build.
std::unique_ptr<ObjectFile> find_debug_file(const ObjectFile &binary, const DebugSearch &search);

// The file that dwz moved shared DWARF to. Null if there is no link to one; throws if it is missing.
std::unique_ptr<ObjectFile> find_alternate_file(const ObjectFile &debug_file, const DebugSearch &search);

} // namespace alvis
