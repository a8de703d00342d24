#include "loader/plan/access_error.hpp"

namespace alvis::runtime {
namespace {

const char *get_cause(AccessError access_error) {
    switch (access_error) {
    case AccessError::unknown_ownership:
        return "the pointer has no annotation, so its owner and the number of its elements are unknown";
    case AccessError::unknown_target:
        return "the type of the pointer's target is unknown; add ALVIS_POINTS_TO, ALVIS_BYTES or ALVIS_BORROWED";
    case AccessError::unknown_length:
        return "the number of elements is unknown; add ALVIS_COUNT, ALVIS_BYTES, ALVIS_STRING or ALVIS_BORROWED";
    case AccessError::unknown_union_member: return "the active member of the union is unknown; add ALVIS_WHEN";
    case AccessError::opaque_bytes:
        return "the class has a destructor or a copy operation, so its byte array may hold an object; add "
               "ALVIS_STRING, ALVIS_BYTES or type operations";
    case AccessError::invalid_count: return "the count is negative, or exceeds the capacity";
    case AccessError::out_of_bounds: return "the value extends past the end of the buffer";
    case AccessError::foreign_pointer: return "a pointer in a view cannot be followed";
    case AccessError::unreadable: return "the memory that it points to is not readable";
    case AccessError::too_deep: return "the type is nested too deeply";
    default: return "out of memory";
    }
}

} // namespace

alvis_status report_access_error(alvis_error *error, AccessError access_error, const TypePlan &subject,
                                 const TypePlan &root, const alvis_allocator &allocator) {
    const alvis_status status = get_status(access_error);
    if (error == nullptr) return status;
    if (access_error == AccessError::incomplete_type)
        return report_error(error, status,
                            {"'", subject.key.type,
                             "' needs a type that the data only declares; compile with -femit-class-debug-always (gcc) "
                             "or -fstandalone-debug (clang)"});
    if (access_error == AccessError::unknown_layout)
        return report_error(
            error, status,
            {"the standard type '", subject.type,
             "' is not supported; add ALVIS_SKIP to the member, or specialise alvis::container_traits"});
    if (access_error == AccessError::unknown_dynamic_type)
        return report_error(error, status,
                            {"the dynamic type of this '", subject.type,
                             "' is not in the data, or its name is ambiguous; add ALVIS_KEEP for the derived class, "
                             "and give it a unique name"});
    report_error(error, status, {get_cause(access_error)});
    if (status == ALVIS_NEEDS_ANNOTATION) append_missing_annotations(error, root, allocator);
    return status;
}

} // namespace alvis::runtime
