/* Calls a function whose type is known only at run time. Link with -lalvis-call -lalvis -lffi. */
#ifndef ALVIS_CALL_H
#define ALVIS_CALL_H

#include <alvis/alvis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each argument is converted to its parameter as alvis_set_value does. `result` may be NULL; otherwise it must have the
 * function's result type. The function is not called if anything is wrong. */
ALVIS_API alvis_status alvis_call(const alvis_db *db, alvis_symbol function, const alvis_value *arguments, size_t count,
                                  const alvis_value *result, alvis_error *error);
/* The same, for the function that starts at an address in this process. */
ALVIS_API alvis_status alvis_call_address(void (*address)(void), const alvis_value *arguments, size_t count,
                                          const alvis_value *result, alvis_error *error);
/* The same, for the function that a value of pointer type points to. It need not be in any database. */
ALVIS_API alvis_status alvis_call_pointer(alvis_value pointer, const alvis_value *arguments, size_t count,
                                          const alvis_value *result, alvis_error *error);

#ifdef __cplusplus
}
#endif

#endif
