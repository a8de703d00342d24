#include "loader/core/data.hpp"

using namespace alvis::loader;
namespace annotations = alvis::format::annotations;

namespace {

// `handle` is a type's or a symbol's: they fail alike.
[[gnu::noinline]] alvis_status annotation_at(alvis_type handle, uint32_t index, alvis_annotation *annotation,
                                             uint64_t owner) {
    const void *data = handle.data;
    uint64_t row = uint64_t{first_above(data, annotations::owner, owner - 1)} + index;
    const bool is_there = row < rows(data, Table::annotations) && cell(data, annotations::owner, row) == owner;
    if (!is_there) row = UINT64_MAX; // its cells read as 0
    annotation->text = string_cell(data, annotations::text, row);
    annotation->component = static_cast<int32_t>(cell(data, annotations::component, row) - 1);
    annotation->type = type_cell(data, annotations::type, row);
    if (data == nullptr) return alvis_type_status(handle);
    return is_there ? ALVIS_OK : ALVIS_OUT_OF_RANGE;
}

} // namespace

alvis_status alvis_type_annotation_at(alvis_type type, uint32_t index, alvis_annotation *annotation) {
    return annotation_at(type, index, annotation, annotations::of_type(type.id));
}

alvis_status alvis_symbol_annotation_at(alvis_symbol symbol, uint32_t index, alvis_annotation *annotation) {
    return annotation_at({symbol.data, symbol.id}, index, annotation, annotations::of_symbol(symbol.id));
}
