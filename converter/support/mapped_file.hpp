#pragma once

#include <filesystem>
#include <memory>

#include "converter/support/bytes.hpp"

namespace alvis {

class FileDescriptor {
public:
    explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
    FileDescriptor(const FileDescriptor &) = delete;
    FileDescriptor &operator=(const FileDescriptor &) = delete;
    ~FileDescriptor();

    [[nodiscard]] int get() const { return descriptor_; }

private:
    int descriptor_;
};

class MappedFile {
public:
    explicit MappedFile(const std::filesystem::path &path);
    MappedFile(const MappedFile &) = delete;
    MappedFile &operator=(const MappedFile &) = delete;
    ~MappedFile();

    [[nodiscard]] Bytes bytes() const { return bytes_; }
    // Drops the pages of a part that was read from this process's memory. Other memory is left alone.
    void release(Bytes part) const;

private:
    Bytes bytes_;
    ByteVector copy_; // of a file that cannot be mapped
};

// A hint that all of these bytes are about to be read. One call costs less than a page fault for every few pages.
void map_in_at_once(Bytes bytes);

// Part of a file: all of it, a member of an archive, or a slice of a universal binary.
struct FilePart {
    static FilePart open(const std::filesystem::path &path);

    std::filesystem::path path;
    std::string name; // for messages
    std::shared_ptr<const MappedFile> file;
    Bytes bytes;
};

} // namespace alvis
