#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <span>

namespace alvis {

// How many threads a stage may use.
enum class Jobs : unsigned {};

// Calls `task(index, worker)` for each index; `worker` is below `jobs`. If tasks throw, the
// exception of the lowest index comes out, so that errors do not depend on timing.
// The `lengthy` ones, which must be in order, are started first, so that no thread is left alone with one at the end.
void parallel_for(std::size_t count, Jobs jobs, const std::function<void(std::size_t, unsigned)> &task,
                  std::span<const std::size_t> lengthy = {});

// Calls `task(begin, end)` for slices of [0, count), each large enough to be worth a thread.
void parallel_slices(std::size_t count, Jobs jobs, const std::function<void(std::size_t, std::size_t)> &task);

void parallel_invoke(Jobs jobs, std::initializer_list<std::function<void()>> tasks);

// While `task` runs, a thread with nothing else to do calls `chore`, until that returns false.
void with_spare_time(Jobs jobs, const std::function<void()> &task, const std::function<bool()> &chore);

} // namespace alvis
