#pragma once

#include "format/annotation_kinds.hpp"
#include "loader/core/data.hpp"

namespace alvis::runtime {

using format::AnnotationKind;

// Steps through the annotations on one member or enumerator of a type, or on the type itself.
class AnnotationCursor {
public:
    static constexpr uint32_t whole_type = UINT32_MAX;
    static constexpr uint32_t any_component = UINT32_MAX - 1;

    AnnotationCursor(alvis_type owner, uint32_t component);

    bool advance();
    // Advances to the next annotation of this kind.
    bool find(AnnotationKind kind);
    [[nodiscard]] AnnotationKind get_kind() const { return annotation_.kind; }
    [[nodiscard]] const char *get_argument() const { return annotation_.argument; }
    [[nodiscard]] uint32_t get_component() const;
    [[nodiscard]] alvis_type get_type() const;

private:
    alvis_type owner_;
    uint32_t component_;
    uint32_t next_row_;
    format::Annotation annotation_{};
};

// The alvis_value_flag that an annotation stands for, or 0.
unsigned get_value_flag(AnnotationKind kind);

} // namespace alvis::runtime
