#include "converter/support/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "converter/support/error.hpp"

namespace alvis {

FileDescriptor::~FileDescriptor() {
    if (descriptor_ >= 0) close(descriptor_);
}

MappedFile::MappedFile(const std::filesystem::path &path) {
    // Without O_NONBLOCK, opening a FIFO would wait for a writer.
    const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat about{};
    if (file.get() < 0 || fstat(file.get(), &about) != 0) fail_with_errno(path.string(), "open it");
    if (!S_ISREG(about.st_mode)) throw FileError(path.string(), "not a regular file; give the path of a binary");
    const auto size = static_cast<std::size_t>(about.st_size);
    if (size == 0) return;
    void *memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (memory != MAP_FAILED) {
        bytes_ = {static_cast<const uint8_t *>(memory), size};
        return;
    }
    // The running kernel's BTF, in /sys, can only be read.
    if (errno == ENOMEM) fail_with_errno(path.string(), "map it");
    std::ifstream stream(path, std::ios::binary);
    copy_.assign(std::istreambuf_iterator<char>(stream), {});
    bytes_ = copy_;
}

MappedFile::~MappedFile() {
    if (!bytes_.empty() && copy_.empty()) munmap(const_cast<uint8_t *>(bytes_.data()), bytes_.size());
}

void MappedFile::release(Bytes part) const {
    const uint64_t offset = reinterpret_cast<uintptr_t>(part.data()) - reinterpret_cast<uintptr_t>(bytes_.data());
    if (offset >= bytes_.size() || !copy_.empty()) return;
    const uint64_t into_page = offset % static_cast<uint64_t>(getpagesize());
    madvise(const_cast<uint8_t *>(part.data()) - into_page, part.size() + into_page, MADV_DONTNEED);
}

void map_in_at_once(Bytes bytes) {
    if (constexpr std::size_t worth_a_call = 1 << 20; bytes.size() < worth_a_call) return;
    const uint64_t into_page = reinterpret_cast<uintptr_t>(bytes.data()) % static_cast<uint64_t>(getpagesize());
    madvise(const_cast<uint8_t *>(bytes.data()) - into_page, bytes.size() + into_page, MADV_POPULATE_READ);
}

FilePart FilePart::open(const std::filesystem::path &path) {
    auto file = std::make_shared<const MappedFile>(path);
    const Bytes bytes = file->bytes();
    return {path, path.string(), std::move(file), bytes};
}

} // namespace alvis
