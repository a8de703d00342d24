// Puts data into a binary so that the system maps it and stripping keeps it. spec/embedding.md has the layouts.
#pragma once

#include "converter/object/object_file.hpp"
#include "converter/support/output_file.hpp"

namespace alvis {

struct Injection {
    Bytes data; // replaces what is there; if empty, that is just removed
    bool strip = false;
    bool strip_debug = false; // drops the debug information, and keeps the symbols
};

// The result refers to the binary's bytes and to the data.
FileImage inject(const ObjectFile &binary, const Injection &injection);

class ElfFile;
class PeFile;
class MachOFile;
FileImage inject_into_elf(const ElfFile &binary, const Injection &injection);
FileImage inject_into_pe(const PeFile &binary, const Injection &injection);
FileImage inject_into_mach_o(const MachOFile &binary, const Injection &injection);

} // namespace alvis
