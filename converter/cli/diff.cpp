#include "converter/cli/diff.hpp"

#include "converter/data/encode.hpp"
#include "converter/report/diff.hpp"
#include "converter/support/error.hpp"

namespace alvis {
namespace {

// Unlike `dump`, it prunes as `embed` would, so that a build compares equal to its own stripped copy.
std::unique_ptr<Database> open_as_embedded(const std::filesystem::path &path, ConvertOptions options) {
    const FilePart file = open_input(path, options.architecture);
    if (std::unique_ptr<Database> database = Database::try_open(file)) return database;
    options.selection.allows_unmatched = true;
    return std::make_unique<Database>(encode(convert({&file, 1}, options).program, options.jobs));
}

} // namespace

ExitStatus run(const DiffCommand &command) {
    const std::unique_ptr<Database> before = open_as_embedded(command.old_file, command.conversion);
    const std::unique_ptr<Database> after = open_as_embedded(command.new_file, command.conversion);
    const auto outline = [&](const std::filesystem::path &path, const Database &database, const Database &other) {
        return in_file(path.string(), [&] {
            if (command.names.empty()) return Outline(path.string(), database, nullptr);
            // A name that only the other build has was added or removed.
            std::vector<std::string> names = command.names;
            std::erase_if(names,
                          [&](const std::string &name) { return !has_name(database, name) && has_name(other, name); });
            const NameMatches roots = find_all(database, names);
            return Outline(path.string(), database, &roots);
        });
    };
    Outline new_outline = outline(command.new_file, *after, *before);
    Outline old_outline = outline(command.old_file, *before, *after);
    const std::vector<Change> changes = compare(old_outline, new_outline);
    Output out;
    command.writes_json ? write_changes_as_json(out, changes) : write_changes(out, changes);
    out.flush();
    return changes.empty() ? done : failed;
}

} // namespace alvis
