#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>

namespace alvis {

// A line on stderr that appears only on a terminal, once the work has taken a while, and is erased at the end.
class Progress {
public:
    Progress();
    Progress(const Progress &) = delete;
    Progress &operator=(const Progress &) = delete;
    ~Progress();

    // From any thread.
    void expect(uint64_t bytes) { expected_ += bytes; }
    void advance(uint64_t bytes);

private:
    bool is_terminal_;
    std::atomic<uint64_t> expected_ = 0;
    std::mutex lock_;
    uint64_t done_ = 0;
    std::chrono::steady_clock::time_point next_draw_;
    bool was_drawn_ = false;
};

} // namespace alvis
