// A universal file holds one Mach-O file or archive for each architecture.
#pragma once

#include "converter/support/mapped_file.hpp"
#include "converter/support/output_file.hpp"

namespace alvis {

struct Slice {
    FilePart part;
    std::string architecture; // as Apple's tools name it; empty if the file is not universal
};

bool is_universal(Bytes bytes);
// Any other file is its own only slice.
std::vector<Slice> slices_of(const FilePart &file);
// With no architecture, the slice that the loader would open: this machine's, or else the first.
FilePart choose_slice(const FilePart &file, std::string_view architecture);
// The file with new contents for each of its slices.
FileImage join_slices(const FilePart &file, std::vector<FileImage> slices);

} // namespace alvis
