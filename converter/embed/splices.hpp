// Cuts and insertions in a file, stated in its old offsets. Whatever they do not name is kept, in its order.
#pragma once

#include "converter/support/output_file.hpp"

namespace alvis {

class Splices {
public:
    explicit Splices(Bytes file) : file_(file) {}

    void replace(uint64_t offset, uint64_t size, FileImage contents);
    void replace(uint64_t offset, uint64_t size, ByteVector contents);
    void remove(uint64_t offset, uint64_t size) { replace(offset, size, FileImage()); }

    // Where a byte goes. An insertion at its offset comes before it; a replacement starts where the old bytes did.
    [[nodiscard]] uint64_t moved(uint64_t offset) const;
    // Throws if two of them overlap. `moved` keeps working.
    FileImage apply();

private:
    struct Splice {
        uint64_t offset;
        uint64_t old_size;
        uint64_t new_size;
        FileImage contents;
    };

    Bytes file_;
    std::vector<Splice> splices_;
};

// The data, and zeros up to a size.
FileImage padded(Bytes data, uint64_t size);

} // namespace alvis
