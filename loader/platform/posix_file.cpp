#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/core/platform.hpp"

namespace alvis::loader {

bool map_file(const char *path, Region &file) {
    // Without O_NONBLOCK, opening a FIFO would wait for a writer.
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return false;
    struct stat about{};
    void *bytes = MAP_FAILED;
    if (fstat(descriptor, &about) == 0) {
        const auto size = static_cast<size_t>(about.st_size);
        bytes = size == 0 ? nullptr : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        file = {static_cast<const unsigned char *>(bytes), size};
    }
    close(descriptor);
    return bytes != MAP_FAILED;
}

void unmap_file(Region file) {
    if (file.size != 0) munmap(const_cast<unsigned char *>(file.begin), file.size);
}

} // namespace alvis::loader
