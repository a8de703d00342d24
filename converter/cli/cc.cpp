// `alvis cc`: runs a compiler with what reflection needs, and embeds in what it links. docs/builds.md has the rules.
#include "converter/cli/cc.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "converter/cc/object_notes.hpp"
#include "converter/cc/response_files.hpp"
#include "converter/cc/target_loader.hpp"
#include "converter/object/object_file.hpp"
#include "converter/report/output.hpp"
#include "converter/support/error.hpp"

namespace alvis {
namespace {

namespace fs = std::filesystem;
using namespace cc;

// Everything is found from the program's own place, so that a prefix can be moved.
Installation find_installation() {
    const fs::path programs = fs::read_symlink("/proc/self/exe").parent_path();
    const auto find = [&](const fs::path &installed, const fs::path &built, const fs::path &name) {
        return (programs / (fs::exists(programs / installed / name) ? installed : built) / name).lexically_normal();
    };
    return {find(ALVIS_DATA_FROM_PROGRAMS, "../share", "alvis"),
            find(ALVIS_LIBRARIES_FROM_PROGRAMS, "../lib", archive_name), ALVIS_TRIPLE};
}

// A file that a link may write. A linker that only prints its version must not have an older file taken for its work.
class LinkOutput {
public:
    explicit LinkOutput(fs::path path) : path_(std::move(path)), before_(stamp()) {}

    [[nodiscard]] const fs::path &path() const { return path_; }
    [[nodiscard]] bool was_written() const { return stamp() != Stamp{} && stamp() != before_; }

private:
    using Stamp = std::tuple<ino_t, time_t, long, off_t>;

    [[nodiscard]] Stamp stamp() const {
        struct stat status{};
        if (stat(path_.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
        return {status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec, status.st_size};
    }

    fs::path path_;
    Stamp before_;
};

class Wrapper {
public:
    explicit Wrapper(const CcCommand &command) : command_(command), invocation_(command.compiler_command) {
        if (command.has_prune_level) prune_ = command.embed.conversion.selection.level;
        if (invocation_.prune) prune_ = invocation_.prune;
    }

    int run() {
        if (command_.prints_loader) {
            Output out;
            out.print("{}\n", TargetLoader(installation_, invocation_).archive().string());
            out.flush();
            return done;
        }
        if (invocation_.goal == Goal::link) return link();
        Words added;
        if (invocation_.goal != Goal::information) added = include_flags();
        if (invocation_.goal <= Goal::compile) added = added + debug_flags(invocation_, prune_);
        if (!invocation_.has_response_file) become(invocation_.compiler + invocation_.passed + added);
        return run_compiler(invocation_.passed + added);
    }

private:
    [[nodiscard]] Words include_flags() const {
        return invocation_.reads_headers ? Words{"-isystem", installation_.sources / "include"} : Words{};
    }

    // Arguments that came in a response file may be too many for a command line.
    [[nodiscard]] int run_compiler(const Words &arguments) const {
        if (!invocation_.has_response_file) return run_command(invocation_.compiler + arguments);
        const TemporaryFile file(as_response_file(arguments));
        return run_command(invocation_.compiler + Words{"@" + file.path()});
    }

    [[nodiscard]] bool sources_mention_loader() const {
        if (!invocation_.has_source || invocation_.reads_standard_input) return invocation_.has_source;
        return capture(invocation_.compiler + invocation_.preprocessing + include_flags() + Words{"-E"})
                   .text.find("alvis_") != std::string::npos;
    }

    [[nodiscard]] Words loader_flags(const TargetLoader &loader, const ObjectNotes &notes) const {
        // Room for the load command of one more segment.
        Words flags = loader.is_for_apple() ? Words{"-Wl,-headerpad,0x400"} : Words{};
        // An archive adds nothing to a program that does not call it. But building one takes seconds, and a C++
        // compiler, which such a program should not have to wait for or to have.
        if (!loader.is_installed() && !notes.mentions_loader && !sources_mention_loader()) return flags;
        return flags + Words{"-Xlinker", loader.archive()};
    }

    // -lalvis-zstd names a layer beside the loader. It keeps its place, in front of the library that it needs.
    [[nodiscard]] Words with_layers_found(const TargetLoader &loader) const {
        Words words;
        for (const std::string &word : invocation_.passed) {
            const fs::path layer = word.starts_with("-lalvis-")
                                       ? loader.archive().replace_filename("lib" + word.substr(2) + ".a")
                                       : fs::path();
            std::ranges::move(fs::exists(layer) ? Words{"-Xlinker", layer} : Words{word}, std::back_inserter(words));
        }
        return words;
    }

    int link() {
        // MinGW adds the suffix where there is none.
        const std::array outputs{LinkOutput(invocation_.output.value_or("a.out")),
                                 LinkOutput(invocation_.output.value_or("a") + ".exe")};
        const ObjectNotes notes = read_notes(invocation_);
        const TargetLoader loader(installation_, invocation_);
        const int status = run_compiler(with_layers_found(loader) + include_flags() + debug_flags(invocation_, prune_) +
                                        loader_flags(loader, notes));
        const auto output = std::ranges::find_if(outputs, &LinkOutput::was_written);
        if (status != 0 || output == outputs.end()) return status;
        try {
            embed(output->path(), notes, loader.is_for_apple());
        } catch (...) {
            // As a linker does, so that the next `make` does not take it for finished.
            std::error_code kept;
            fs::remove(output->path(), kept);
            throw;
        }
        return done;
    }

    void embed(const fs::path &path, const ObjectNotes &notes, bool is_for_apple) const {
        const std::unique_ptr<ObjectFile> binary = try_open_object(FilePart::open(path));
        if (!binary || binary->is_relocatable()) return;
        EmbedCommand embed = command_.embed;
        embed.binary = path;
        embed.strip |= invocation_.stripping == Stripping::all;
        embed.strip_debug |=
            invocation_.stripping == Stripping::debug || (notes.has_added_debug && !notes.has_wanted_debug);
        Selection &selection = embed.conversion.selection;
        selection.level = prune_.value_or(notes.wants_all_types ? PruneLevel::source : PruneLevel::final_program);
        selection.allows_unmatched = true;
        // Mach-O leaves its DWARF in the objects.
        const bool has_types =
            binary->has_dwarf() || (is_for_apple && (notes.has_added_debug || notes.has_wanted_debug));
        // Assembly alone has no types. That is a fault only in a program that asks for them.
        if (!has_types && !calls_loader(*binary)) {
            if (!embed.strip) return;
            embed.remove = true;
        }
        alvis::run(embed);
    }

    static bool calls_loader(const ObjectFile &binary) {
        return std::ranges::any_of(binary.symbols(), [](const LinkerSymbol &symbol) {
            return symbol.name == "alvis_open_module_" || symbol.name == "alvis_find_marker_";
        });
    }

    const CcCommand &command_;
    Invocation invocation_;
    Installation installation_ = find_installation();
    std::optional<PruneLevel> prune_;
};

} // namespace

int run(const CcCommand &command) { return Wrapper(command).run(); }

} // namespace alvis
