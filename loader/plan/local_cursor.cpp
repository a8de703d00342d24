#include "loader/plan/element_cursor_impl.hpp"

namespace alvis::runtime {

template AccessError open_cursor(const TypePlan &, const Byte *, ElementCursor &, LocalAddressSpace &, const void *);
template void advance_noncontiguous(const TypePlan &, const Byte *, ElementCursor &, LocalAddressSpace &);

} // namespace alvis::runtime
