#include "converter/report/output.hpp"

#include "converter/support/error.hpp"
#include "converter/support/safe_text.hpp"

namespace alvis {

void Output::line(std::string_view text) { write(printable(text), "\n"); }

void Output::flush() {
    const auto size = static_cast<std::size_t>(next_ - buffer_.data());
    if (std::fwrite(buffer_.data(), 1, size, stdout) != size || std::fflush(stdout) != 0)
        fail_with_errno("standard output", "write to it");
    next_ = buffer_.data();
}

void Output::make_room(std::size_t size) {
    flush();
    if (size > buffer_.size()) buffer_.resize(size);
    next_ = buffer_.data();
}

} // namespace alvis
