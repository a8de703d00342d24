#include "converter/cc/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "converter/support/error.hpp"
#include "converter/support/mapped_file.hpp"

namespace alvis::cc {
namespace {

std::vector<char *> as_argv(const Words &command) {
    std::vector<char *> argv;
    for (const std::string &word : command) argv.push_back(const_cast<char *>(word.c_str()));
    argv.push_back(nullptr);
    return argv;
}

// With an `output`, the command writes there and reads nothing.
int spawn_and_wait(const Words &command, const FileDescriptor *output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output != nullptr) {
        posix_spawn_file_actions_adddup2(&actions, output->get(), STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output->get(), STDERR_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    pid_t child = 0;
    const int error = posix_spawnp(&child, command[0].c_str(), &actions, nullptr, as_argv(command).data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if ((errno = error) != 0) fail_with_errno(command[0], "run it");
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) fail_with_errno(command[0], "wait for it");
    constexpr int killed = 128;
    return WIFEXITED(status) ? WEXITSTATUS(status) : killed + WTERMSIG(status);
}

} // namespace

Words operator+(Words words, const Words &more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

void become(const Words &command) {
    execvp(command[0].c_str(), as_argv(command).data());
    fail_with_errno(command[0], "run it");
}

int run_command(const Words &command) { return spawn_and_wait(command, nullptr); }

Captured capture(const Words &command) {
    const FileDescriptor output(memfd_create("output", MFD_CLOEXEC));
    if (output.get() < 0) fail_with_errno(command[0], "read its output");
    const int status = spawn_and_wait(command, &output);
    std::string text(static_cast<std::size_t>(lseek(output.get(), 0, SEEK_END)), '\0');
    if (pread(output.get(), text.data(), text.size(), 0) != std::ssize(text))
        fail_with_errno(command[0], "read its output");
    return {status, std::move(text)};
}

TemporaryFile::TemporaryFile(std::string_view contents)
    : path_(std::filesystem::temp_directory_path() / "alvis-XXXXXX") {
    const FileDescriptor file(mkstemp(path_.data()));
    if (file.get() < 0) fail_with_errno(path_, "create it");
    if (write(file.get(), contents.data(), contents.size()) == std::ssize(contents)) return;
    unlink(path_.c_str());
    fail_with_errno(path_, "write it");
}

TemporaryFile::~TemporaryFile() { unlink(path_.c_str()); }

} // namespace alvis::cc
