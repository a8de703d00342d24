#include "converter/support/progress.hpp"

#include <unistd.h>

#include <fmt/format.h>

namespace alvis {

using namespace std::chrono_literals;

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0), next_draw_(std::chrono::steady_clock::now() + 300ms) {}

Progress::~Progress() {
    if (was_drawn_) std::fputs("\r\033[K", stderr);
}

void Progress::advance(uint64_t bytes) {
    if (!is_terminal_) return;
    const std::scoped_lock guard(lock_);
    done_ += bytes;
    const auto now = std::chrono::steady_clock::now();
    if (now < next_draw_) return;
    next_draw_ = now + 100ms;
    was_drawn_ = true;
    fmt::print(stderr, "\ralvis: read {} of {} MB of DWARF\033[K", done_ / 1'000'000, expected_ / 1'000'000);
}

} // namespace alvis
