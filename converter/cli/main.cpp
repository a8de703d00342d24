// The command line: its options, and what becomes of errors.
#include <sched.h>

#include <CLI/CLI.hpp>

#include "converter/cli/cc.hpp"
#include "converter/cli/diff.hpp"
#include "converter/support/error.hpp"
#include "converter/support/heap.hpp"
#include "converter/support/safe_text.hpp"

namespace alvis {
namespace {

namespace fs = std::filesystem;

unsigned available_cores() {
    cpu_set_t cores{};
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<unsigned>(CPU_COUNT(&cores)) : 1;
}

// The compilers' spellings, which CLI11 would take for a row of one-letter flags.
std::string with_two_dashes(const std::string &argument) {
    if (argument == "-fprune") return "--prune=1";
    if (argument == "-fno-prune") return "--prune=0";
    return argument.starts_with("-fprune=") ? "--" + argument.substr(2) : argument;
}

// CLI11 takes `[a,b]` for a list and `++` for the end of a command, and forgets `--` once a command has all the
// arguments that it needs. So such words reach it behind a mark.
constexpr char literal_mark = '\1';

std::vector<std::string> words_for_parser(std::span<char *> arguments) {
    std::vector<std::string> words;
    for (bool are_options_over = false; const std::string word : arguments) {
        if (word == "--" && !std::exchange(are_options_over, true)) continue;
        const bool is_literal =
            are_options_over || word.starts_with('[') || word.starts_with(literal_mark) || word == "++";
        // The command's own name may follow `--` too.
        words.push_back(is_literal && !words.empty() ? literal_mark + word : with_two_dashes(word));
    }
    return words;
}

std::string unmarked(const std::string &word) { return word.substr(word.starts_with(literal_mark) ? 1 : 0); }

template <class Value>
CLI::Option *add_choice(CLI::App &app, const std::string &name, Value &value,
                        const std::map<std::string, Value> &choices, const std::string &help) {
    std::vector<std::string> words;
    for (const auto &choice : choices) words.push_back(choice.first);
    return app
        .add_option_function<std::string>(
            name, [&value, choices](const std::string &word) { value = choices.at(word); }, help)
        ->check(CLI::IsMember(words))
        ->type_name("")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

template <class Path>
CLI::Option *add_path(CLI::App &app, const std::string &name, Path &path, const std::string &help) {
    return app
        .add_option_function<std::string>(
            name, [&path](const std::string &text) { path = unmarked(text); }, help)
        ->type_name("FILE");
}

// The words go in front of what the list holds. An option takes one each time that it is given.
template <class Item>
CLI::Option *add_list(CLI::App &app, const std::string &name, std::vector<Item> &list, const std::string &help) {
    const auto take = [&list](std::vector<std::string> words) {
        std::ranges::transform(words, words.begin(), unmarked);
        list.insert(list.begin(), words.begin(), words.end());
    };
    return app.add_option_function<std::vector<std::string>>(name, take, help)
        ->allow_extra_args(!name.starts_with('-'));
}

void add_jobs_option(CLI::App &app, ConvertOptions &options) {
    constexpr unsigned max_jobs = 1024;
    options.jobs = Jobs{available_cores()};
    app.add_option_function<unsigned>(
           "-j,--jobs", [&](unsigned jobs) { options.jobs = Jobs{jobs}; }, "Threads (default: all cores)")
        ->check(CLI::Range(1U, max_jobs))
        ->type_name("N");
}

void add_architecture(CLI::App &app, std::string &architecture) {
    app.add_option("--arch", architecture, "Of a universal file, take only this slice")->type_name("NAME");
}

void add_reading_options(CLI::App &app, ConvertOptions &options) {
    add_jobs_option(app, options);
    add_architecture(app, options.architecture);
    add_path(app, "--debug-file", options.search.debug_file, "Read the DWARF from this separate debug file");
    add_list(app, "--debug-dir", options.search.folders, "Look for debug files here, before /usr/lib/debug")
        ->type_name("DIR");
}

void add_format_options(CLI::App &app, ConvertOptions &options) {
    add_choice(app, "--from", options.from,
               {{"dwarf", SourceFormat::dwarf}, {"alvis", SourceFormat::alvis}, {"btf", SourceFormat::btf}},
               "What to read from a file that has several");
    add_path(app, "--btf-base", options.btf_base, "The BTF that split BTF builds on");
}

CLI::App *add_selection_options(CLI::App &app, Selection &selection) {
    CLI::App &group = *app.add_option_group("Selection");
    const auto add_globs = [&](const std::string &name, std::vector<std::string> &globs, const std::string &help) {
        add_list(group, name, globs, help)->type_name("GLOB");
    };
    add_choice(group, "--prune", selection.level, {{"0", PruneLevel::source}, {"1", PruneLevel::final_program}},
               "0: all of the source; 1 (default): the final program. Also -fprune=0|1, -fprune, -fno-prune");
    add_globs("--keep", selection.keep, "Also keep what has this name");
    add_globs("--only", selection.only, "Keep only what has this name, and what it needs");
    add_globs("--only-source", selection.only_sources, "Keep only what this source file declares, and what it needs");
    add_globs("--exclude", selection.exclude, "Leave out what has this name");
    group.add_flag("--only-marked", selection.only_marked, "Keep only what ALVIS_KEEP and ALVIS_TYPE_OF mark");
    add_choice(group, "--pointees", selection.pointees, {{"full", Pointees::full}, {"forward", Pointees::forward}},
               "forward: only declare the structs that members point to (default for BPF)");
    return &group;
}

void add_embedding_options(CLI::App &app, EmbedCommand &command) {
    app.add_flag("--strip", command.strip, "Also drop the debug information and the symbols");
    app.add_flag("--strip-debug", command.strip_debug, "Also drop the debug information, and keep the symbols");
    app.add_flag("--compress", command.compress, "Compress the data; a program that reads it needs <alvis/zstd.h>");
}

class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", "alvis " ALVIS_VERSION);
        app_.require_subcommand(1);
        app_.failure_message([](const CLI::App *, const CLI::Error &error) {
            std::string message = error.what();
            std::erase(message, literal_mark);
            return "alvis: " + printable(message) + "; see alvis --help\n";
        });
    }

    int run(std::span<char *> arguments) {
        const std::string_view first = arguments.empty() ? "" : arguments[0];
        add_commands(first);
        if (first == "cc") arguments = take_compiler_command(arguments);
        const std::vector<std::string> words = words_for_parser(arguments);
        try {
            app_.parse(std::vector(words.rbegin(), words.rend()));
        } catch (const CLI::ParseError &error) {
            return app_.exit(error) == 0 ? done : wrong_usage;
        }
        return action_();
    }

private:
    // Describing them all would be a quarter of the work of a short run, such as each `alvis cc` of a build.
    void add_commands(std::string_view first_word) {
        using Command = std::pair<std::string_view, void (CommandLine::*)()>;
        constexpr std::array commands{
            Command{"embed", &CommandLine::add_embed}, Command{"convert", &CommandLine::add_convert},
            Command{"cc", &CommandLine::add_cc},       Command{"dump", &CommandLine::add_dump},
            Command{"info", &CommandLine::add_info},   Command{"check", &CommandLine::add_check},
            Command{"diff", &CommandLine::add_diff}};
        const bool is_named = std::ranges::count(commands, first_word, &Command::first) != 0;
        if (!is_named && !first_word.empty() && !first_word.starts_with('-'))
            throw WrongUsage(std::string(first_word) + " is not a command; see alvis --help");
        for (const auto &[name, add] : commands)
            if (!is_named || name == first_word) (this->*add)();
    }

    // All that follows the compiler's name is the compiler's, whatever it looks like. Returns what is left to parse.
    std::span<char *> take_compiler_command(std::span<char *> arguments) {
        const CLI::App &app = *app_.get_subcommand("cc");
        std::size_t compiler = 1;
        while (compiler < arguments.size() && arguments[compiler][0] == '-') {
            const CLI::Option *option = app.get_option_no_throw(arguments[compiler]);
            compiler += option != nullptr && option->get_items_expected_max() != 0 ? 2 : 1;
        }
        if (compiler >= arguments.size()) return arguments;
        cc_.compiler_command.assign(arguments.begin() + static_cast<std::ptrdiff_t>(compiler), arguments.end());
        return arguments.first(compiler + 1);
    }

    template <class Command>
    CLI::App &add_command(const std::string &name, const Command &command, const std::string &help) {
        return *app_.add_subcommand(name, help)->callback([this, &command] {
            action_ = [&command] { return alvis::run(command); };
        });
    }

    void add_embed() {
        CLI::App &app = add_command("embed", embed_, "Add a binary's types to it, as a section that stripping keeps");
        add_path(app, "BINARY", embed_.binary, "A program or shared library built with -g")->required();
        add_path(app, "-o,--output", embed_.output, "Write here, and leave the binary as it is");
        add_embedding_options(app, embed_);
        CLI::Option *data = add_path(app, "--data", embed_.data, "Embed this .alvis file");
        CLI::Option *remove = app.add_flag("--remove", embed_.remove, "Take the data out")->excludes(data);
        add_reading_options(app, embed_.conversion);
        for (CLI::Option *option : add_selection_options(app, embed_.conversion.selection)->get_options())
            if (option->get_name() != "--help") option->excludes(data)->excludes(remove);
    }

    void add_convert() {
        CLI::App &app = add_command("convert", convert_, "Write the types of one or more inputs to a file");
        add_list(app, "INPUT", convert_.inputs, "Binaries, objects, archives, .alvis files or BTF")
            ->required()
            ->type_name("FILE");
        add_path(app, "-o,--output", convert_.output, "The file to write")->required();
        add_choice(app, "--format", convert_.writes_btf, {{"alvis", false}, {"btf", true}},
                   "What to write (default: alvis)");
        app.add_flag("--compress", convert_.compress, "Compress Alvis data");
        app.parse_complete_callback([this] {
            if (convert_.compress && convert_.writes_btf)
                throw CLI::ValidationError("--compress", "BTF is never compressed");
        });
        add_format_options(app, convert_.conversion);
        add_reading_options(app, convert_.conversion);
        add_selection_options(app, convert_.conversion.selection);
    }

    void add_cc() {
        CLI::App &app = add_command("cc", cc_, "Run a compiler with what reflection needs, and embed in what it links");
        app.add_option("COMPILER", "gcc, clang or a cross compiler, and then its arguments")->required();
        add_embedding_options(app, cc_.embed);
        app.add_flag("--print-loader", cc_.prints_loader,
                     "Only print the path of the loader for the compiler's target");
        add_jobs_option(app, cc_.embed.conversion);
        add_selection_options(app, cc_.embed.conversion.selection)
            ->get_option("--prune")
            ->each([this](const std::string &) { cc_.has_prune_level = true; });
    }

    void add_diff() {
        CLI::App &app = add_command("diff", diff_, "Show how layouts, enumerators and signatures changed");
        add_path(app, "OLD", diff_.old_file, "An .alvis file, a binary or BTF")->required();
        add_path(app, "NEW", diff_.new_file, "The same, of another build")->required();
        add_list(app, "NAME", diff_.names, "Compare only these, and all that they reach");
        add_choice(app, "--format", diff_.writes_json, {{"text", false}, {"json", true}},
                   "What to write (default: text)");
        add_jobs_option(app, diff_.conversion);
        add_architecture(app, diff_.conversion.architecture);
        add_selection_options(app, diff_.conversion.selection)->description("For a file with no Alvis data");
    }

    void add_dump() {
        CLI::App &dump = add_command("dump", dump_, "Show layouts, or write all types as a C header or as JSON");
        add_path(dump, "FILE", dump_.file, "An .alvis file, a binary or BTF")->required();
        add_list(dump, "NAME", dump_.names, "Types, functions or variables, spelled as in source");
        add_choice(dump, "--format", dump_.writes_json, {{"c", false}, {"json", true}}, "What to write (default: c)");
        add_format_options(dump, dump_.conversion);
        add_reading_options(dump, dump_.conversion);
    }

    void add_info() {
        CLI::App &info = add_command("info", info_, "Show what the data holds, and where its bytes go");
        add_path(info, "FILE", info_.file, "An .alvis file or a binary")->required();
        add_architecture(info, info_.architecture);
        add_list(info, "--why", info_.why, "Show the chain from a root to this type")->type_name("NAME");
    }

    void add_check() {
        CLI::App &check = add_command("check", check_, "Verify the data, and that it belongs to its binary");
        add_path(check, "FILE", check_.file, "An .alvis file or a binary")->required();
    }

    CLI::App app_{"Reflection for C and C++, from what the compiler already knows.", "alvis"};
    std::function<int()> action_;
    EmbedCommand embed_;
    ConvertCommand convert_;
    CcCommand cc_;
    DiffCommand diff_;
    DumpCommand dump_;
    InfoCommand info_;
    CheckCommand check_;
};

} // namespace
} // namespace alvis

int main(int count, char **arguments) {
    alvis::keep_freed_memory();
    try {
        return alvis::CommandLine().run(std::span(arguments, static_cast<std::size_t>(count)).subspan(1));
    } catch (const alvis::WrongUsage &error) {
        alvis::report(error.what());
        return alvis::wrong_usage;
    } catch (const std::exception &error) {
        alvis::report(error.what());
        return alvis::failed;
    }
}
