#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace alvis::cc {

using Words = std::vector<std::string>;

Words operator+(Words words, const Words &more);

// Becomes the command, so that its signals and its exit status are the caller's own.
[[noreturn]] void become(const Words &command);
// The exit status, as a shell reports it.
int run_command(const Words &command);

struct Captured {
    int status;
    std::string text; // standard output and standard error
};
Captured capture(const Words &command);

class TemporaryFile {
public:
    explicit TemporaryFile(std::string_view contents);
    TemporaryFile(const TemporaryFile &) = delete;
    TemporaryFile &operator=(const TemporaryFile &) = delete;
    ~TemporaryFile();

    [[nodiscard]] const std::string &path() const { return path_; }

private:
    std::string path_;
};

} // namespace alvis::cc
