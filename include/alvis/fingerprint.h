/* Layout fingerprints, by which a host refuses a plugin or a peer that was built from other headers. */
#ifndef ALVIS_FINGERPRINT_H
#define ALVIS_FINGERPRINT_H

#include <alvis/alvis.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum alvis_reach {
    /* Also every struct and union that pointers and signatures lead to. Both sides must define the same ones. */
    ALVIS_THROUGH_POINTERS = 0,
    /* A named struct or union behind a pointer counts by its name alone, as an opaque handle must. */
    ALVIS_BY_VALUE = 1
} alvis_reach;

/* A hash of a type's names, offsets, sizes, encodings, enumerators and signatures, and of the target's byte order.
 * Typedefs, qualifiers, the compiler, the prune level and the rest of the program do not change it. It is never 0,
 * which is what a failure leaves. A type that is only declared, or holds one that is, gives ALVIS_WRONG_KIND.
 * It uses the heap, and gives ALVIS_TOO_DEEP if there is not enough. */
ALVIS_API alvis_status alvis_type_fingerprint(alvis_type type, alvis_reach reach, uint64_t *fingerprint);

#ifdef __cplusplus
}
#endif

#endif
