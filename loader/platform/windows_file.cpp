#define WIN32_LEAN_AND_MEAN
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include "loader/core/platform.hpp"

namespace alvis::loader {

bool map_file(const char *path, Region &file) {
    // Through the C runtime, so that a path means what it does to fopen, and errno is set.
    const int descriptor = _open(path, _O_RDONLY | _O_BINARY | _O_NOINHERIT);
    if (descriptor < 0) return false;
    const long long size = _filelengthi64(descriptor);
    file = {};
    if (size > 0)
        if (HANDLE mapping = CreateFileMappingW(reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)), nullptr,
                                                PAGE_READONLY, 0, 0, nullptr)) {
            file = {static_cast<const unsigned char *>(MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0)),
                    static_cast<size_t>(size)};
            CloseHandle(mapping);
        }
    _close(descriptor);
    if (size == 0 || file.begin != nullptr) return true;
    if (size > 0) errno = ENOMEM;
    return false;
}

void unmap_file(Region file) {
    if (file.size != 0) UnmapViewOfFile(file.begin);
}

} // namespace alvis::loader
