// Loaded ELF modules. The data is the start of a read-only segment, so it is found with no file and no /proc.
#include <link.h>

#include "format/placeholder.hpp"
#include "loader/core/platform.hpp"

namespace alvis::loader {
namespace {

using Header = ElfW(Ehdr);
using Segment = ElfW(Phdr);

// Linkers put notes just behind the program headers. `embed` shrinks this one to make room for one more header.
struct PlaceholderNote {
    uint32_t name_size;
    uint32_t content_size;
    uint32_t type;
    char name[sizeof format::placeholder::note_name];
    char content[format::placeholder::note_content_size];
};
[[gnu::used, gnu::section(".note.alvis"), gnu::aligned(4)]] const PlaceholderNote placeholder = {
    sizeof "Alvis", sizeof placeholder.content, format::placeholder::note_type, "Alvis", {}};

const void *headers_of(const dl_phdr_info &module) {
    for (unsigned index = 0; index < module.dlpi_phnum; index++)
        if (const Segment &segment = module.dlpi_phdr[index]; segment.p_type == PT_LOAD && segment.p_offset == 0)
            return reinterpret_cast<const void *>(module.dlpi_addr + segment.p_vaddr);
    return nullptr;
}

struct ModuleSearch {
    uintptr_t address;
    const void *module = nullptr;
    void *thread_block = nullptr;
    bool is_read_only = false;
};

ModuleSearch search_modules(const void *address) {
    ModuleSearch search{reinterpret_cast<uintptr_t>(address)};
    const auto visit = [](dl_phdr_info *module, size_t, void *context) {
        auto &wanted = *static_cast<ModuleSearch *>(context);
        for (unsigned index = 0; index < module->dlpi_phnum; index++) {
            const Segment &segment = module->dlpi_phdr[index];
            if (segment.p_type != PT_LOAD || wanted.address - module->dlpi_addr - segment.p_vaddr >= segment.p_memsz)
                continue;
            wanted.module = headers_of(*module);
            wanted.thread_block = module->dlpi_tls_data;
            wanted.is_read_only = (segment.p_flags & PF_W) == 0;
            return 1;
        }
        return 0;
    };
    dl_iterate_phdr(visit, &search);
    return search;
}

} // namespace

LoadedModule inspect_module(const void *module) {
    // patchelf may move a program's headers away from where it was linked.
    if (__builtin_memcmp(module, ELFMAG, SELFMAG) != 0) module = module_holding(module);
    if (module == nullptr) return {};
    const auto start = reinterpret_cast<uintptr_t>(module);
    const auto &header = *static_cast<const Header *>(module);
    const auto *segments = reinterpret_cast<const Segment *>(start + header.e_phoff);
    LoadedModule loaded;
    unsigned flags_so_far = 0;
    for (unsigned index = 0; index < header.e_phnum; index++) {
        const Segment &segment = segments[index];
        if (segment.p_type != PT_LOAD) continue;
        // Segments are in address order, and the first holds the headers.
        if (loaded.end == 0) loaded.load_bias = start - (segment.p_vaddr - segment.p_offset);
        const uintptr_t address = loaded.load_bias + segment.p_vaddr;
        const Region contents{reinterpret_cast<const unsigned char *>(address), segment.p_filesz};
        loaded.end = address + segment.p_memsz;
        // The module's own constants, which may start with an .alvis file, come before its variables.
        flags_so_far |= segment.p_flags;
        if (segment.p_flags == PF_R && (flags_so_far & PF_W) != 0 && starts_with_magic(contents))
            loaded.data = contents;
    }
    return loaded;
}

const void *module_holding(const void *address) { return search_modules(address).module; }

bool is_read_only_data(const void *address) { return search_modules(address).is_read_only; }

void *thread_local_address(const void *module, uintptr_t offset) {
    // Null until this thread first touches the thread-locals of a library that came from dlopen.
    auto *block = static_cast<unsigned char *>(search_modules(module).thread_block);
    return block != nullptr ? block + offset : nullptr;
}

} // namespace alvis::loader
