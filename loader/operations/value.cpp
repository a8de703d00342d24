// Makes values.
#define ALVIS_C_NAMES_
#include "loader/operations/access.hpp"

using namespace alvis::runtime;

alvis_value alvis_value_view(alvis_type type, const void *bytes, size_t size) {
    alvis_value value = alvis_value_of(type, bytes);
    if (value.type.data != nullptr && alvis_type_size(type) > size) return make_failed_value(ALVIS_OUT_OF_RANGE);
    value.flags = ALVIS_VALUE_VIEW | ALVIS_VALUE_CONST;
    value.end_ = add_offset(bytes, size);
    return value;
}

alvis_value alvis_symbol_value(const alvis_db *db, alvis_symbol variable) {
    void *address = nullptr;
    if (const alvis_status status = alvis_symbol_pointer(db, variable, &address)) return make_failed_value(status);
    if ((alvis_symbol_flags(variable) & ALVIS_SYMBOL_FUNCTION) != 0) return make_failed_value(ALVIS_WRONG_KIND);
    return apply_symbol_annotations(alvis_value_of(alvis_symbol_type(variable), address), variable, -1);
}

alvis_status alvis_value_status(alvis_value value) { return alvis_type_status(value.type); }

alvis_value alvis_value_holder(alvis_value member) {
    if (member.holder_ == nullptr || member.type.data == nullptr) return make_failed_value(ALVIS_NOT_FOUND);
    alvis_value holder = alvis_value_of({member.type.data, member.holder_type_}, member.holder_);
    holder.flags = member.flags & (ALVIS_VALUE_CONST | ALVIS_VALUE_VIEW | ALVIS_VALUE_REDACTED | ALVIS_VALUE_UNCERTAIN |
                                   value_flag::key);
    holder.end_ = member.end_;
    return holder;
}

alvis_value alvis_value_unlock(alvis_value value) {
    value.flags |= ALVIS_VALUE_UNLOCKED;
    return value;
}
