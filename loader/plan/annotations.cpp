#include "loader/plan/annotations.hpp"

#include "loader/plan/value_cursor.hpp"

namespace alvis::runtime {

namespace columns = format::annotations;

AnnotationCursor::AnnotationCursor(alvis_type owner, uint32_t component)
    : owner_(owner), component_(component),
      next_row_(loader::first_above(owner.data, columns::owner, columns::of_type(owner.id) - 1)) {}

bool AnnotationCursor::advance() {
    while (next_row_ < loader::rows(owner_.data, columns::owner.table) &&
           loader::cell(owner_.data, columns::owner, next_row_) == columns::of_type(owner_.id)) {
        next_row_++;
        if (component_ != any_component && get_component() != component_) continue;
        annotation_ = format::parse_annotation(loader::string_cell(owner_.data, columns::text, next_row_ - 1));
        return true;
    }
    return false;
}

bool AnnotationCursor::find(AnnotationKind kind) {
    while (advance())
        if (annotation_.kind == kind) return true;
    return false;
}

uint32_t AnnotationCursor::get_component() const {
    return static_cast<uint32_t>(loader::cell(owner_.data, columns::component, next_row_ - 1) - 1);
}

alvis_type AnnotationCursor::get_type() const { return loader::type_cell(owner_.data, columns::type, next_row_ - 1); }

unsigned get_value_flag(AnnotationKind kind) {
    static_assert(ALVIS_VALUE_REDACTED << static_cast<unsigned>(AnnotationKind::string) == ALVIS_VALUE_STRING);
    if (kind <= AnnotationKind::string) return unsigned{ALVIS_VALUE_REDACTED} << static_cast<unsigned>(kind);
    return kind == AnnotationKind::owned ? value_flag::owned : 0;
}

} // namespace alvis::runtime
