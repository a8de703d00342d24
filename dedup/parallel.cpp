#include "dedup/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

#include "dedup/thread_pool.hpp"

namespace alvis {

// Each worker starts on a stretch of its own, and then helps with the others'. Neighbouring tasks have much in common,
// which then stays in one processor's cache.
void parallel_for(std::size_t count, Jobs jobs, const std::function<void(std::size_t, unsigned)> &task,
                  std::span<const std::size_t> lengthy) {
    struct alignas(64) Stretch {
        bool take(std::size_t &index) { return next < end && (index = next++) < end; }

        std::atomic<std::size_t> next;
        std::size_t end;
    };
    const auto workers = static_cast<unsigned>(std::min<std::size_t>(static_cast<unsigned>(jobs), count));
    std::vector<Stretch> stretches(workers);
    for (std::size_t worker = 0; worker < workers; worker++) {
        stretches[worker].next = count * worker / workers;
        stretches[worker].end = count * (worker + 1) / workers;
    }
    std::mutex failure_lock;
    std::exception_ptr failure;
    std::atomic<std::size_t> failed_index = count;
    const auto run = [&](std::size_t index, unsigned worker) {
        try {
            if (index < failed_index) task(index, worker);
        } catch (...) {
            const std::scoped_lock guard(failure_lock);
            if (index > failed_index) return;
            failed_index = index;
            failure = std::current_exception();
        }
    };
    Stretch first{0, lengthy.size()};
    share_work(workers, [&](unsigned worker) {
        for (std::size_t at = 0; first.take(at);) run(lengthy[at], worker);
        for (unsigned turn = 0; turn < workers; turn++)
            for (std::size_t index = 0; stretches[(worker + turn) % workers].take(index);)
                if (!std::ranges::binary_search(lengthy, index)) run(index, worker);
    });
    if (failure) std::rethrow_exception(failure);
}

void parallel_slices(std::size_t count, Jobs jobs, const std::function<void(std::size_t, std::size_t)> &task) {
    constexpr std::size_t slice = 4096;
    parallel_for((count + slice - 1) / slice, jobs,
                 [&](std::size_t index, unsigned) { task(index * slice, std::min(count, (index + 1) * slice)); });
}

void parallel_invoke(Jobs jobs, std::initializer_list<std::function<void()>> tasks) {
    parallel_for(tasks.size(), jobs, [&](std::size_t index, unsigned) { std::data(tasks)[index](); });
}

void with_spare_time(Jobs jobs, const std::function<void()> &task, const std::function<bool()> &chore) {
    std::atomic<bool> is_done = false;
    const auto do_task = [&] {
        try {
            task();
        } catch (...) {
            is_done = true;
            throw;
        }
        is_done = true;
    };
    const auto do_chores = [&] {
        while (!is_done && chore()) {
        }
    };
    parallel_invoke(jobs, {do_task, do_chores});
}

} // namespace alvis
