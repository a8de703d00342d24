#include "converter/support/error.hpp"

#include <cerrno>
#include <system_error>

namespace alvis {

FileError::FileError(std::string_view file, std::string_view cause)
    : std::runtime_error(fmt::format("{}: {}", file, cause)) {}

void fail_with_errno(std::string_view file, std::string_view action) {
    throw FileError(file, fmt::format("cannot {}: {}", action, std::generic_category().message(errno)));
}

void rethrow_in_file(std::string_view file) {
    try {
        throw;
    } catch (const FileError &) {
        throw;
    } catch (const std::bad_alloc &) {
        throw FileError(file, "out of memory");
    } catch (const std::exception &error) {
        throw FileError(file, error.what());
    }
}

} // namespace alvis
