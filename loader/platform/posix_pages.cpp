#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "loader/core/platform.hpp"

namespace alvis::loader {

void *map_pages(size_t size) {
    void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return pages != MAP_FAILED ? pages : nullptr;
}

void unmap_pages(void *pages, size_t size) { munmap(pages, size); }

// The kernel reads the page on our behalf, and reports a fault as EFAULT.
bool is_page_readable(const void *page) {
    if (page == nullptr) return false;
    const int saved_errno = errno;
#ifdef __linux__
    // The signal set is copied in before the invalid first argument is refused.
    syscall(SYS_rt_sigprocmask, -1, page, nullptr, _NSIG / 8);
#else
    if (access(static_cast<const char *>(page), F_OK) == 0) errno = 0;
#endif
    const bool is_readable = errno != EFAULT;
    errno = saved_errno;
    return is_readable;
}

} // namespace alvis::loader
