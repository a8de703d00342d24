#include <alvis/alvis.h>

alvis_output alvis_to_file(FILE *file) {
    const auto write = [](void *context, const char *bytes, size_t size) {
        return fwrite(bytes, 1, size, static_cast<FILE *>(context)) == size ? 0 : 1;
    };
    return alvis_to_callback(write, file);
}
