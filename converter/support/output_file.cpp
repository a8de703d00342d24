#include "converter/support/output_file.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>

#include "converter/support/error.hpp"
#include "converter/support/mapped_file.hpp"

namespace alvis {

namespace fs = std::filesystem;

void FileImage::append(Bytes bytes) {
    if (!bytes.empty()) pieces_.push_back(bytes);
    size_ += bytes.size();
}

void FileImage::append(FileImage other) {
    for (const Bytes piece : other.pieces_) append(piece);
    std::ranges::move(other.owned_, std::back_inserter(owned_));
}

void FileImage::pad_to(uint64_t size) {
    constexpr uint64_t max_padding = uint64_t{1} << 28;
    if (size < size_ || size - size_ > max_padding) fail("damaged: its parts overlap or lie far apart; build it again");
    append(ByteVector(size - size_));
}

void FileImage::overwrite(uint64_t offset, ByteVector bytes) {
    if (bytes.empty()) return;
    if (offset > size_ || bytes.size() > size_ - offset) fail_cut_short("a table that its headers point to");
    const uint64_t end = offset + bytes.size();
    std::vector<Bytes> before;
    std::vector<Bytes> after;
    uint64_t start = 0;
    for (const Bytes piece : pieces_) {
        if (start < offset) before.push_back(piece.first(std::min<uint64_t>(piece.size(), offset - start)));
        start += piece.size();
        if (start > end) after.push_back(piece.last(std::min<uint64_t>(piece.size(), start - end)));
    }
    before.emplace_back(owned_.emplace_back(std::move(bytes)));
    before.insert(before.end(), after.begin(), after.end());
    pieces_ = std::move(before);
}

namespace {

void write_all(const FileDescriptor &file, const FileImage &image, const fs::path &path) {
    for (Bytes piece : image.pieces()) {
        map_in_at_once(piece);
        while (!piece.empty()) {
            const ssize_t written = write(file.get(), piece.data(), piece.size());
            if (written < 0) fail_with_errno(path.string(), "write it");
            piece = piece.subspan(static_cast<std::size_t>(written));
        }
    }
}

void copy_attributes(const fs::path &model, const FileDescriptor &file) {
    fremovexattr(file.get(), "system.posix_acl_access"); // what a new file inherits from its folder
    if (listxattr(model.c_str(), nullptr, 0) <= 0) return;
    std::vector<char> names(XATTR_LIST_MAX + 1);
    std::vector<char> value(XATTR_SIZE_MAX);
    listxattr(model.c_str(), names.data(), XATTR_LIST_MAX);
    for (const char *name = names.data(); *name != 0; name += std::strlen(name) + 1) {
        // Setting one takes the right to write, which an access list among them may have taken away.
        fchmod(file.get(), S_IRUSR | S_IWUSR);
        if (const ssize_t size = getxattr(model.c_str(), name, value.data(), value.size()); size >= 0)
            fsetxattr(file.get(), name, value.data(), static_cast<std::size_t>(size), 0);
    }
}

// As far as this user may set it, as `cp -a` does. A change of owner clears capabilities, so it comes first.
void copy_metadata(const fs::path &model, const FileDescriptor &file, const fs::path &path) {
    struct stat about{};
    if (stat(model.c_str(), &about) != 0) fail_with_errno(model.string(), "read its mode");
    // A set-ID bit must not pass to another group or owner.
    if (fchown(file.get(), static_cast<uid_t>(-1), about.st_gid) != 0) about.st_mode &= ~static_cast<mode_t>(S_ISGID);
    if (fchown(file.get(), about.st_uid, static_cast<gid_t>(-1)) != 0) about.st_mode &= ~static_cast<mode_t>(S_ISUID);
    copy_attributes(model, file);
    if (fchmod(file.get(), about.st_mode & ALLPERMS) != 0) fail_with_errno(path.string(), "set its mode");
}

// Where the links lead. Empty for a device, a pipe or a descriptor such as /dev/stdout, which no rename may replace.
std::optional<fs::path> file_to_replace(const fs::path &path) {
    struct stat about{};
    const bool exists = stat(path.c_str(), &about) == 0;
    if (!exists && (errno != ENOENT || path.empty())) fail_with_errno(path.string(), "write it");
    if (exists && !S_ISREG(about.st_mode)) return std::nullopt;
    fs::path target = fs::absolute(path);
    for (; fs::is_symlink(target); target = target.parent_path() / fs::read_symlink(target))
        if (fs::equivalent(target.parent_path(), "/proc/self/fd")) return std::nullopt;
    return target;
}

// An interrupt waits until the temporary file is renamed or removed.
class DeferredSignals {
public:
    DeferredSignals() {
        sigset_t stopping;
        sigemptyset(&stopping);
        for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&stopping, number);
        pthread_sigmask(SIG_BLOCK, &stopping, &before_);
        on_size_limit_ = std::signal(SIGXFSZ, SIG_IGN); // then the write fails, as on a full disk
    }
    DeferredSignals(const DeferredSignals &) = delete;
    DeferredSignals &operator=(const DeferredSignals &) = delete;
    ~DeferredSignals() {
        std::signal(SIGXFSZ, on_size_limit_);
        pthread_sigmask(SIG_SETMASK, &before_, nullptr);
    }

private:
    sigset_t before_{};
    void (*on_size_limit_)(int);
};

// Removed again unless it is renamed.
class TemporaryName {
public:
    explicit TemporaryName(const fs::path &beside)
        : path_(beside.parent_path() / fmt::format(".alvis-{:08x}", std::random_device()())) {}
    TemporaryName(const TemporaryName &) = delete;
    TemporaryName &operator=(const TemporaryName &) = delete;
    ~TemporaryName() { unlink(path_.c_str()); }

    [[nodiscard]] const char *c_str() const { return path_.c_str(); }

private:
    fs::path path_;
};

} // namespace

void write_file(const fs::path &path, const FileImage &image, std::optional<fs::path> model) {
    const std::optional<fs::path> replaced = file_to_replace(path);
    if (!replaced) {
        const FileDescriptor stream(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
        if (stream.get() < 0) fail_with_errno(path.string(), "write it");
        return write_all(stream, image, path);
    }
    const fs::path &target = *replaced;
    if (!model && fs::exists(target)) model = target;
    const DeferredSignals signals;
    const TemporaryName temporary(target);
    const FileDescriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, model ? 0600 : 0666));
    if (file.get() < 0) fail_with_errno(path.string(), "create a file in its folder");
    write_all(file, image, path);
    if (model) copy_metadata(*model, file, path);
    // A network file system reports a full disk only on close.
    if (close(dup(file.get())) != 0) fail_with_errno(path.string(), "write it");
    if (rename(temporary.c_str(), target.c_str()) != 0) fail_with_errno(path.string(), "replace it");
}

} // namespace alvis
