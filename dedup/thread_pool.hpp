#pragma once

#include <functional>

namespace alvis {

// Calls `work(0)` on this thread. Until that returns, threads that have nothing to do may join with `work(1)` up to
// `work(workers - 1)`; they are waited for. `work` must not throw, and may share work in turn.
void share_work(unsigned workers, const std::function<void(unsigned)> &work);

} // namespace alvis
