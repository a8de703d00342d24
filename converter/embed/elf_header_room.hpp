// One more segment needs one more program header, and the table must grow where it is: moved to the end of the file, it
// makes GNU strip and eu-strip write programs that crash. So what follows the table has to give way.
#pragma once

#include "converter/object/elf_file.hpp"

namespace alvis {

struct FileRange {
    uint64_t begin = 0;
    uint64_t end = 0;

    [[nodiscard]] uint64_t size() const { return end - begin; }
    [[nodiscard]] bool contains(uint64_t offset) const { return offset >= begin && offset < end; }
};

inline FileRange range_of(const Elf64_Phdr &segment) { return {segment.p_offset, segment.p_offset + segment.p_filesz}; }

struct HeaderRoom {
    FileRange slid; // moves up by `shift`, over what is shrunk or evicted
    uint64_t shift = 0;
    std::optional<FileRange> placeholder; // the loader's note, which loses its first `shift` bytes
    FileRange evicted;                    // moves into the new segment
    std::optional<std::size_t> reused_header;
};

// Whether only headers refer to this section, so that it can be moved.
bool is_movable(const ElfFile &file, const Elf64_Shdr &section);

// `first_segment` is the one that loads the headers. Throws if there is no way.
HeaderRoom find_header_room(const ElfFile &file, FileRange first_segment);

} // namespace alvis
