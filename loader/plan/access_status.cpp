#include "loader/plan/access_error.hpp"

namespace alvis::runtime {

// Apart from the messages, so that get and set do not link those.
alvis_status get_status(AccessError access_error) {
    switch (access_error) {
    case AccessError::none: return ALVIS_WRONG_KIND;
    case AccessError::invalid_count:
    case AccessError::out_of_bounds: return ALVIS_OUT_OF_RANGE;
    case AccessError::foreign_pointer: return ALVIS_NO_ADDRESS;
    case AccessError::too_deep: return ALVIS_TOO_DEEP;
    case AccessError::no_memory: return ALVIS_NO_MEMORY;
    default: return access_error <= AccessError::opaque_bytes ? ALVIS_NEEDS_ANNOTATION : ALVIS_UNSAFE;
    }
}

} // namespace alvis::runtime
