// Hands out the units of a compressed .debug_info as it inflates them. One thread inflates while the others read, and
// the section is never in memory whole. So this serves only units that refer to no other.
#pragma once

#include "converter/dwarf/file.hpp"
#include "converter/object/packed_section.hpp"

namespace alvis::dwarf {

class UnitStream {
public:
    // Neighbouring units, and the memory that they lie in. One is filled again and again.
    struct Batch {
        std::size_t number = 0;
        uint64_t start = 0; // in the section
        std::deque<Unit> units;
        ByteVector memory;
    };

    // `file` was opened without its .debug_info.
    UnitStream(const File &file, const PackedSection &info, std::size_t batch_bytes)
        : file_(file), info_(info), batch_bytes_(batch_bytes), left_(info.size()) {}

    // False at the end. Safe from any thread.
    bool next(Batch &batch);
    void stop();

private:
    Bytes inflate_whole_units(ByteVector &memory);

    const File &file_;
    PackedSection::Reader info_;
    std::size_t batch_bytes_;
    std::mutex lock_;
    uint64_t left_;    // to inflate
    ByteVector spill_; // the start of the next unit
    uint64_t start_ = 0;
    std::size_t batches_ = 0;
};

} // namespace alvis::dwarf
