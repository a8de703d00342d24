// The one view that the converter has of a binary, whatever its format.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "converter/support/mapped_file.hpp"
#include "converter/target.hpp"
#include "dedup/arena.hpp"
#include "dedup/parallel.hpp"

namespace alvis {

// Addresses here are the linker's. In a relocatable object they are made up, but agree with each other and the DWARF.
struct Section {
    std::string_view name;
    uint64_t address = 0;
    uint64_t size = 0;
    Bytes contents; // empty if the file holds none
    bool is_code = false;
    bool is_writable = false;
};

struct LinkerSymbol {
    enum class Kind : uint8_t {
        ordinary,
        thread_local_data,
        indirect, // its address is that of a resolver
        undefined,
    };

    std::string_view name; // without a version or the platform's leading underscore
    std::string_view file; // the source file of a local symbol, if known
    uint64_t address = 0;
    uint64_t size = 0; // 0 if unknown
    Kind kind = Kind::ordinary;
    bool is_local = false;
    bool is_hidden = false; // a global that the linker has made local
    bool is_old_version = false;
};

// A section's contents as a reader wants them: inflated, relocated, and joined with others of its name.
struct SectionContents {
    Bytes bytes;
    Block storage; // empty if `bytes` lie in the file
};

class ObjectFile {
public:
    explicit ObjectFile(FilePart part) : part_(std::move(part)) {}
    ObjectFile(const ObjectFile &) = delete;
    ObjectFile &operator=(const ObjectFile &) = delete;
    virtual ~ObjectFile() = default;

    [[nodiscard]] const FilePart &part() const { return part_; }
    [[nodiscard]] const std::string &name() const { return part_.name; }

    [[nodiscard]] virtual Target target() const = 0;
    [[nodiscard]] virtual bool is_relocatable() const = 0;
    // A separate debug file repeats the program's headers, without the code.
    [[nodiscard]] virtual bool is_debug_file() const;
    // What is taken off the linker's addresses to make them relative to the module.
    [[nodiscard]] virtual uint64_t image_base() const { return 0; }
    // The same for thread-locals, where the linker gives them addresses.
    [[nodiscard]] virtual uint64_t thread_local_base() const { return 0; }
    [[nodiscard]] virtual Bytes build_id() const = 0;
    // Those that are part of the running program, but for thread-locals.
    [[nodiscard]] virtual std::vector<Section> sections() const = 0;
    [[nodiscard]] virtual std::vector<LinkerSymbol> symbols() const = 0;
    [[nodiscard]] virtual std::vector<Redirection> redirections() const { return {}; }

    // Sections are asked for by their ELF names. `contents` may be called from several threads.
    [[nodiscard]] virtual bool has_section(std::string_view name) const = 0;
    [[nodiscard]] virtual SectionContents contents(std::string_view name) const = 0;
    // The same, where threads can help.
    [[nodiscard]] virtual SectionContents contents_using(Jobs, std::string_view name) const { return contents(name); }
    // Whether it holds gcc's intermediate code.
    [[nodiscard]] virtual bool is_lto_object() const { return has_section(".gnu.debuglto_.debug_info"); }
    // Why there is no DWARF, and what to do about it.
    [[nodiscard]] virtual std::string missing_dwarf_advice() const;

    [[nodiscard]] bool has_dwarf() const { return has_section(".debug_info") || has_section(".debug_info.dwo"); }

protected:
    // Sections that share their bytes would multiply what a small file can inflate to.
    void require_no_overlap(uint64_t size_of_sections) const;

private:
    FilePart part_;
};

// The second form is the wrapper that Apple's targets put around it.
inline bool is_llvm_bitcode(Bytes bytes) {
    return as_text(bytes).starts_with("BC\xc0\xde") || as_text(bytes).starts_with("\xde\xc0\x17\x0b");
}

// Null if the bytes are of no known format. Of a universal file, this opens the default slice.
std::unique_ptr<ObjectFile> try_open_object(const FilePart &part);
std::unique_ptr<ObjectFile> open_object(const FilePart &part);

// The build ID, or else a hash of what embedding and stripping leave alone. Empty if it has no section headers either.
ByteVector build_identity(const ObjectFile &object);
// Throws if the identity is empty, so that another file cannot be held to it.
void require_identity(const ObjectFile &binary);
bool is_same_build(Bytes identity, Bytes other);

// Where the ALVIS_TYPE_OF markers lie, found by their magic words.
std::vector<uint64_t> marker_addresses(const ObjectFile &binary);

} // namespace alvis
