// Loaded PE modules. Windows maps a module's headers, so its section table is read in place.
#define WIN32_LEAN_AND_MEAN
// gcc 12 takes the read through a segment register in NtCurrentTeb for one through a null pointer.
#pragma GCC diagnostic ignored "-Warray-bounds"
#include <windows.h>

#include "loader/core/platform.hpp"

namespace alvis::loader {
namespace {

const IMAGE_NT_HEADERS &headers_of(const unsigned char *module) {
    return *reinterpret_cast<const IMAGE_NT_HEADERS *>(module +
                                                       reinterpret_cast<const IMAGE_DOS_HEADER *>(module)->e_lfanew);
}

} // namespace

LoadedModule inspect_module(const void *module) {
    const auto *start = static_cast<const unsigned char *>(module);
    const IMAGE_NT_HEADERS &headers = headers_of(start);
    LoadedModule loaded;
    loaded.load_bias = reinterpret_cast<uintptr_t>(module);
    loaded.end = loaded.load_bias + headers.OptionalHeader.SizeOfImage;
    const IMAGE_SECTION_HEADER *sections = IMAGE_FIRST_SECTION(&headers);
    for (unsigned index = 0; index < headers.FileHeader.NumberOfSections; index++)
        if (const IMAGE_SECTION_HEADER &section = sections[index];
            __builtin_memcmp(section.Name, ".alvis", sizeof ".alvis") == 0)
            loaded.data = {start + section.VirtualAddress, section.Misc.VirtualSize};
    return loaded;
}

const void *module_holding(const void *address) {
    HMODULE module = nullptr;
    // A null address would mean the program.
    if (address != nullptr)
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                           static_cast<const wchar_t *>(address), &module);
    return module;
}

bool is_read_only_data(const void *address) {
    MEMORY_BASIC_INFORMATION region;
    return module_holding(address) != nullptr && VirtualQuery(address, &region, sizeof region) != 0 &&
           (region.Protect & (PAGE_READONLY | PAGE_EXECUTE_READ)) != 0;
}

void *thread_local_address(const void *module, uintptr_t offset) {
    const auto *start = static_cast<const unsigned char *>(module);
    const DWORD directory = headers_of(start).OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_TLS].VirtualAddress;
    if (directory == 0) return nullptr;
    const DWORD index = *reinterpret_cast<const DWORD *>(
        reinterpret_cast<const IMAGE_TLS_DIRECTORY *>(start + directory)->AddressOfIndex);
    // Where compiled code finds each module's block: the twelfth word of the thread's own record.
    constexpr unsigned blocks_word = 11;
    return reinterpret_cast<unsigned char ***>(NtCurrentTeb())[blocks_word][index] + offset;
}

} // namespace alvis::loader
