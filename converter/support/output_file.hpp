#pragma once

#include <filesystem>
#include <optional>

#include "converter/support/bytes.hpp"

namespace alvis {

// The contents of a file, as pieces of its input and of new bytes. Nothing large is copied in memory.
class FileImage {
public:
    // A copy's pieces would point into the original.
    FileImage() = default;
    FileImage(FileImage &&) = default;
    FileImage &operator=(FileImage &&) = default;
    ~FileImage() = default;

    // The bytes must outlive the image.
    void append(Bytes bytes);
    void append(ByteVector bytes) { append(Bytes(owned_.emplace_back(std::move(bytes)))); }
    void append(FileImage other);
    // Appends zeros.
    void pad_to(uint64_t size);
    // Replaces bytes that were appended before.
    void overwrite(uint64_t offset, ByteVector bytes);

    [[nodiscard]] uint64_t size() const { return size_; }
    [[nodiscard]] std::span<const Bytes> pieces() const { return pieces_; }

private:
    std::vector<Bytes> pieces_;
    std::vector<ByteVector> owned_;
    uint64_t size_ = 0;
};

// Writes beside `path` and renames, so that the file is always the old one or the new one, whole. Symbolic links are
// followed. The file takes its mode, owner and extended attributes from `model`, or else from the file that it
// replaces.
void write_file(const std::filesystem::path &path, const FileImage &image,
                std::optional<std::filesystem::path> model = {});

} // namespace alvis
