#include "converter/dwarf/split_files.hpp"

#include "converter/support/error.hpp"

namespace alvis::dwarf {
namespace {

namespace fs = std::filesystem;

uint64_t pairing_id(const UnitIndex &unit) { return unit.root().number(Attribute::dwo_id, unit.unit().id); }

} // namespace

std::unique_ptr<File> SplitFiles::open_split_file(const fs::path &path) const {
    return in_file(path.string(), [&] {
        std::shared_ptr<const ObjectFile> object = open_object(FilePart::open(path));
        // clang's -gmodules points a skeleton at a module or a precompiled header, whose sections have the usual names.
        const LoadOptions options{.is_split = object->has_section(".debug_info.dwo"), .needs_lines = needs_lines_};
        return std::make_unique<File>(std::move(object), options);
    });
}

const std::unique_ptr<File> &SplitFiles::package() const {
    return package_.get([&] {
        for (fs::path path : neighbours_)
            if (fs::exists(path += ".dwp")) return std::make_shared<std::unique_ptr<File>>(open_split_file(path));
        return std::make_shared<std::unique_ptr<File>>();
    });
}

std::unique_ptr<File> SplitFiles::open(const UnitIndex &skeleton, UnitIndex &split,
                                       AbbreviationCompiler &compiler) const {
    const uint64_t id = pairing_id(skeleton);
    if (const Unit *packed = package() ? package()->split_unit(id) : nullptr) {
        split.open(*packed, compiler, &skeleton);
        return nullptr;
    }
    const fs::path name = skeleton.root().text(Attribute::dwo_name);
    std::vector<fs::path> candidates{skeleton.root().text(Attribute::comp_dir) / name};
    for (const fs::path &neighbour : neighbours_)
        candidates.insert(candidates.end(),
                          {neighbour.parent_path() / name, neighbour.parent_path() / name.filename()});
    std::optional<fs::path> stranger;
    for (const fs::path &path : candidates) {
        if (std::error_code unreadable; !fs::is_regular_file(path, unreadable)) continue;
        std::unique_ptr<File> file = open_split_file(path);
        for (const Unit &unit : file->units()) {
            if (unit.unit_type == DW_UT_type) continue;
            in_file(path.string(), [&] { split.open(unit, compiler, &skeleton); });
            if (pairing_id(split) == id) return file;
        }
        if (!stranger) stranger = path;
    }
    if (stranger) fail("its split DWARF file {} belongs to another build; compile and link again", stranger->string());
    fail("its split DWARF file {} is missing; put it back, or put a .dwp package beside the binary",
         candidates.front().string());
}

} // namespace alvis::dwarf
