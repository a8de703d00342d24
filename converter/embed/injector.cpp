#include "converter/embed/injector.hpp"

#include "converter/object/elf_file.hpp"
#include "converter/object/macho_file.hpp"
#include "converter/object/pe_file.hpp"

namespace alvis {

FileImage inject(const ObjectFile &binary, const Injection &injection) {
    if (binary.is_relocatable()) fail("it is an object file; embed in the linked program, or use `alvis convert`");
    if (binary.is_debug_file())
        fail("it is a debug file with no code; embed in the program, and name this file with --debug-file");
    if (const auto *pe = dynamic_cast<const PeFile *>(&binary)) return inject_into_pe(*pe, injection);
    if (const auto *mach_o = dynamic_cast<const MachOFile *>(&binary)) return inject_into_mach_o(*mach_o, injection);
    return inject_into_elf(dynamic_cast<const ElfFile &>(binary), injection);
}

} // namespace alvis
