// One function for each parser. None may crash, hang, leak or read out of bounds; throwing is how the converter
// refuses.
#pragma once

#include "converter/support/bytes.hpp"

namespace alvis::fuzz {

void loader(Bytes bytes);  // every query, on data whose checksum nobody has looked at
void printer(Bytes bytes); // every operation on a view that such data describes
void json(Bytes bytes);    // JSON and text into C and C++ objects, then the deep operations on them
void names(Bytes bytes);   // type names and member paths
void reports(Bytes bytes); // dump, info, check and merging, on data with a right checksum
void inject(Bytes bytes);  // the reader and the injector of whichever format it is
void convert(Bytes bytes); // DWARF, BTF or an archive, to Alvis data and to BTF

// The contents of the file that ALVIS_FUZZ_DATA names.
Bytes sample_data();

} // namespace alvis::fuzz
