// Apple's linkers leave DWARF in the objects. They note in the symbol table which objects went in, and where each of
// their functions and variables ended up: the debug map.
#pragma once

#include <map>
#include <unordered_map>

#include "converter/object/macho_file.hpp"

namespace alvis {

class DebugMap {
public:
    // The binary must outlive the map and the objects that it opens.
    explicit DebugMap(const MachOFile &binary);

    [[nodiscard]] std::size_t size() const { return objects_.size(); }
    // Finds every object, or throws if one is gone or has changed since the link.
    void find_objects();
    // The object, with the linked program's addresses in its DWARF. What the linker dropped has address 0.
    [[nodiscard]] std::shared_ptr<const ObjectFile> open(std::size_t index) const;

    using Addresses = std::unordered_map<std::string_view, uint64_t>;

private:
    struct Object {
        std::string_view name; // a path, or `archive(member)`
        uint64_t time;         // when it was written; 0 in a reproducible build
        Addresses addresses;
        FilePart part;
    };

    [[nodiscard]] FilePart open_file(std::string_view name, uint64_t time) const;
    [[nodiscard]] FilePart find(const Object &object);

    const MachOFile &binary_;
    std::vector<Object> objects_;
    std::map<std::string_view, std::vector<FilePart>> archives_;
};

} // namespace alvis
