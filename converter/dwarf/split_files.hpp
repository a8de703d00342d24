// Split DWARF: the binary has a skeleton for each unit, and the rest is in a .dwo file or in one .dwp package.
#pragma once

#include "converter/dwarf/unit_index.hpp"

namespace alvis::dwarf {

class SplitFiles {
public:
    // `neighbours` are the binary and its debug file: a package lies beside one of them, and .dwo files may.
    SplitFiles(std::vector<std::filesystem::path> neighbours, bool needs_lines)
        : neighbours_(std::move(neighbours)), needs_lines_(needs_lines) {}

    static bool is_skeleton(const UnitIndex &unit) { return unit.root().has(Attribute::dwo_name); }

    // Opens the skeleton's other half into `split`. Returns the .dwo file, or null if the unit is in the package.
    std::unique_ptr<File> open(const UnitIndex &skeleton, UnitIndex &split, AbbreviationCompiler &compiler) const;
    // Null unless a unit has been looked for there.
    [[nodiscard]] const File *package_in_use() const { return package_.is_built() ? package().get() : nullptr; }

private:
    [[nodiscard]] std::unique_ptr<File> open_split_file(const std::filesystem::path &path) const;
    [[nodiscard]] const std::unique_ptr<File> &package() const;

    std::vector<std::filesystem::path> neighbours_;
    bool needs_lines_;
    Shared<std::unique_ptr<File>> package_;
};

} // namespace alvis::dwarf
