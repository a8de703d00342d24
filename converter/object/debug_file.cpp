#include "converter/object/debug_file.hpp"

#include <isa-l/crc.h>

#include <algorithm>

#include "converter/object/macho_file.hpp"
#include "converter/object/universal.hpp"
#include "converter/support/error.hpp"

namespace alvis {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> paths_by_build_id(Bytes id, const DebugSearch &search) {
    std::string digits;
    for (const uint8_t byte : id) digits += fmt::format("{:02x}", byte);
    std::vector<fs::path> paths;
    if (id.size() < 2) return paths;
    paths.reserve(search.folders.size());
    for (const fs::path &folder : search.folders)
        paths.push_back(folder / ".build-id" / digits.substr(0, 2) / (digits.substr(2) + ".debug"));
    return paths;
}

// Beside the binary, or beside the application or framework that holds it.
std::vector<fs::path> paths_in_dsyms(const fs::path &binary, const DebugSearch &search) {
    std::vector<fs::path> owners{binary, fs::canonical(binary)};
    for (fs::path folder = owners.back().parent_path(); folder.has_relative_path(); folder = folder.parent_path())
        if (folder.has_extension()) owners.push_back(folder);
    for (const fs::path &folder : search.folders) owners.push_back(folder / binary.filename());
    std::vector<fs::path> paths;
    for (const fs::path &owner : owners)
        std::ranges::move(files_in_dsym(owner.string() + ".dSYM"), std::back_inserter(paths));
    return paths;
}

// The first candidate that belongs. If there are only others, the first of those is the error.
std::unique_ptr<ObjectFile> first_that_belongs(const ObjectFile &owner, std::span<const fs::path> candidates,
                                               const std::function<bool(const ObjectFile &)> &belongs) {
    std::optional<fs::path> stranger;
    for (const fs::path &path : candidates) {
        std::error_code unreadable;
        if (!fs::is_regular_file(path, unreadable) || fs::equivalent(path, owner.part().path, unreadable)) continue;
        for (const Slice &slice : slices_of(FilePart::open(path)))
            if (std::unique_ptr<ObjectFile> found = open_object(slice.part); belongs(*found)) return found;
        if (!stranger) stranger = path;
    }
    if (stranger)
        throw FileError(
            stranger->string(),
            fmt::format("it belongs to another build than {}; use the debug file of this build", owner.name()));
    return nullptr;
}

struct DebugLink {
    std::string name;
    uint32_t crc;
};

std::optional<DebugLink> debug_link_of(const ObjectFile &binary) {
    const SectionContents link = binary.contents(".gnu_debuglink");
    if (link.bytes.empty()) return std::nullopt;
    const std::string_view name = string_at(link.bytes, 0, "the debug link");
    const Bytes crc = slice(link.bytes, align_up(name.size() + 1, 4), 4, "the debug link");
    return DebugLink{std::string(name), static_cast<uint32_t>(load_number(crc, binary.target().byte_order))};
}

} // namespace

std::vector<fs::path> files_in_dsym(const fs::path &bundle) {
    std::error_code absent;
    std::vector<fs::path> files(fs::directory_iterator(bundle / "Contents/Resources/DWARF", absent), {});
    std::erase_if(files, [](const fs::path &file) { return file.filename().string().starts_with('.'); });
    std::ranges::sort(files);
    return files;
}

std::unique_ptr<ObjectFile> find_debug_file(const ObjectFile &binary, const DebugSearch &search) {
    if (!search.debug_file && binary.has_dwarf()) return nullptr;
    const std::optional<DebugLink> link = debug_link_of(binary);
    const auto belongs = [&](const ObjectFile &debug) {
        const Bytes bytes = debug.part().bytes;
        if (binary.build_id().empty() && link) return crc32_gzip_refl(0, bytes.data(), bytes.size()) == link->crc;
        return binary.is_relocatable() ? std::ranges::equal(binary.build_id(), debug.build_id())
                                       : is_same_build(build_identity(binary), build_identity(debug));
    };
    if (search.debug_file) {
        require_identity(binary);
        if (const std::vector<fs::path> files = files_in_dsym(*search.debug_file); !files.empty())
            return first_that_belongs(binary, files, belongs);
        FilePart::open(*search.debug_file); // says why, if it cannot be read
        return first_that_belongs(binary, {&*search.debug_file, 1}, belongs);
    }
    if (MachOFile::recognizes(binary.part().bytes) && !binary.is_relocatable())
        return first_that_belongs(binary, paths_in_dsyms(binary.part().path, search), belongs);
    std::vector<fs::path> candidates = paths_by_build_id(binary.build_id(), search);
    if (link) {
        const fs::path folder = fs::canonical(binary.part().path).parent_path();
        candidates.insert(candidates.end(), {folder / link->name, folder / ".debug" / link->name});
        for (const fs::path &root : search.folders) candidates.push_back(root / folder.relative_path() / link->name);
    }
    return first_that_belongs(binary, candidates, belongs);
}

std::unique_ptr<ObjectFile> find_alternate_file(const ObjectFile &debug_file, const DebugSearch &search) {
    // DWARF 5's form of the link has a version and a role before the name, and a length before the ID.
    const auto read_link = [](const ObjectFile &file, const SectionContents &section, bool is_standard) {
        ByteReader reader(section.bytes, file.target().byte_order, "the link to the alternate debug file");
        if (is_standard) reader.take(3);
        const std::string name(reader.string());
        const Bytes id = is_standard ? reader.take(reader.uleb()) : reader.rest();
        return std::pair(name, ByteVector(id.begin(), id.end()));
    };
    const bool is_standard = debug_file.has_section(".debug_sup");
    const SectionContents section = debug_file.contents(is_standard ? ".debug_sup" : ".gnu_debugaltlink");
    if (section.bytes.empty()) return nullptr;
    const auto link = read_link(debug_file, section, is_standard);
    if (link.first.empty()) return nullptr; // this is the alternate file

    const fs::path folder = fs::canonical(debug_file.part().path).parent_path();
    const fs::path name = link.first;
    std::vector<fs::path> candidates = paths_by_build_id(link.second, search);
    candidates.insert(candidates.begin(), {folder / name, folder / name.filename()});
    // A package that is unpacked elsewhere still links to /usr/lib/debug.
    for (const fs::path &root : search.folders) candidates.push_back(root / name.lexically_relative("/usr/lib/debug"));
    candidates.push_back(folder / "../.." / name.lexically_relative("/usr/lib/debug"));
    std::unique_ptr<ObjectFile> found = first_that_belongs(debug_file, candidates, [&](const ObjectFile &alternate) {
        if (!is_standard) return std::ranges::equal(alternate.build_id(), link.second);
        return read_link(alternate, alternate.contents(".debug_sup"), true).second == link.second;
    });
    if (!found)
        fail("its alternate debug file {} is missing; install it, or name its folder with --debug-dir", link.first);
    return found;
}

} // namespace alvis
