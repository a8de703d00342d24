#pragma once

#include "converter/support/mapped_file.hpp"

namespace alvis {

bool is_archive(Bytes bytes);
// The members of a GNU, BSD or thin archive, without its indexes.
std::vector<FilePart> archive_members(const FilePart &archive);

} // namespace alvis
