/* Lets this module read data from `alvis embed --compress`. Include it in one source file, and link with
 * -lalvis-zstd -lalvis -lzstd. Opening then allocates: a loaded module's data is unpacked once and kept for the life of
 * the process, and a file's until alvis_close. */
#ifndef ALVIS_ZSTD_H
#define ALVIS_ZSTD_H

#include <alvis/alvis.h>

#ifdef __cplusplus
extern "C" {
#endif

const char *alvis_start_zstd_(void);

#ifdef __cplusplus
}
#endif

/* Before the constructors of the program, which may already ask for types. */
__attribute__((constructor(101))) static void alvis_link_zstd_(void) { alvis_start_zstd_(); }

#endif
