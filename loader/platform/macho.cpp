// Loaded Mach-O modules. The load commands are mapped with the code, so they are read in place.
#include <dlfcn.h>

#include "loader/core/platform.hpp"

namespace alvis::loader {
namespace {

struct Header {
    uint32_t magic, cpu, cpu_subtype, file_type, command_count, commands_size, flags, reserved;
};

// Only `kind` and `command_size` are in every command.
struct Segment {
    uint32_t kind, command_size;
    char name[16];
    uintptr_t address, size, file_offset, file_size;

    template <size_t Size>
    [[nodiscard]] bool is_called(const char (&wanted)[Size]) const {
        return __builtin_memcmp(name, wanted, Size) == 0;
    }
};
constexpr uint32_t segment_command = 0x19;

// Its function returns the variable's address in the calling thread.
struct ThreadLocalDescriptor {
    void *(*find)(const ThreadLocalDescriptor *);
};

} // namespace

LoadedModule inspect_module(const void *module) {
    const auto *header = static_cast<const Header *>(module);
    LoadedModule loaded;
    loaded.load_bias = reinterpret_cast<uintptr_t>(module);
    uintptr_t slide = 0;
    auto next = reinterpret_cast<uintptr_t>(header + 1);
    for (uint32_t left = header->command_count; left != 0; left--) {
        const auto &segment = *reinterpret_cast<const Segment *>(next);
        next += segment.command_size;
        if (segment.kind != segment_command) continue;
        // Segments are in address order, and __TEXT starts with the header.
        if (segment.is_called("__TEXT")) slide = loaded.load_bias - segment.address;
        if (segment.is_called("__TEXT")) loaded.text_size = segment.size;
        if (segment.is_called("__ALVIS"))
            loaded.data = {reinterpret_cast<const unsigned char *>(segment.address + slide), segment.file_size};
        loaded.end = segment.address + slide + segment.size;
    }
    return loaded;
}

const void *module_holding(const void *address) {
    Dl_info found;
    return dladdr(address, &found) != 0 ? found.dli_fbase : nullptr;
}

// String literals are in __TEXT.
bool is_read_only_data(const void *address) {
    const void *module = module_holding(address);
    return module != nullptr && reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(module) <
                                    inspect_module(module).text_size;
}

void *thread_local_address(const void *module, uintptr_t offset) {
    const auto *descriptor =
        reinterpret_cast<const ThreadLocalDescriptor *>(static_cast<const char *>(module) + offset);
    return descriptor->find(descriptor);
}

} // namespace alvis::loader
