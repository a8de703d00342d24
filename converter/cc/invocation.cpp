#include "converter/cc/invocation.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "converter/cc/response_files.hpp"
#include "converter/support/error.hpp"

namespace alvis::cc {
namespace {

// A list is words between spaces. One that ends in `*` stands for all that start so.
bool is_in(std::string_view list, std::string_view word) {
    return std::ranges::any_of(list | std::views::split(' '), [&](auto part) {
        const std::string_view entry(part.begin(), part.end());
        return entry.ends_with('*') ? word.starts_with(entry.substr(0, entry.size() - 1)) : word == entry;
    });
}

constexpr std::string_view launchers = "ccache sccache distcc icecc zig";
constexpr std::string_view takes_next_word =
    "-o -x -I -L -l -D -U -A -B -F -G -T -R -e -h -u -z -MF -MT -MQ -MJ -Tbss -Tdata -Ttext -include -include-pch "
    "-imacros -isystem -idirafter -iquote -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -iframework "
    "-ivfsoverlay -cxx-isystem -Xlinker -Xassembler -Xpreprocessor -Xclang -Xanalyzer -Xarch_* -mllvm -target -arch "
    "-specs -wrapper -aux-info -dumpbase -dumpbase-ext -dumpdir -resource-dir -framework -weak_framework -rpath "
    "-install_name -current_version -compatibility_version -undefined -bundle_loader -exported_symbols_list "
    "-unexported_symbols_list --param --sysroot --output --language --config --serialize-diagnostics";
constexpr std::string_view asks_for_information =
    "--version --help* --target-help -### -dumpmachine -dumpversion -dumpfullversion -dumpspecs -print-* --print-*";
constexpr std::string_view chooses_target = "-m* -target --target=* -arch --sysroot* -isysroot* -specs* --specs* -B* "
                                            "--gcc-toolchain=* --gcc-install-dir=* -fuse-ld=* -EB -EL";
constexpr std::string_view spoils_preprocessing = "-o* --output* -M* -Wp,-M* -Wl,* -Xlinker -l* -L* -save-temps* -v";

std::optional<unsigned> debug_level_of(std::string_view flag) {
    if (is_in("-g -ggdb -glldb -gsce -gdwarf -gdwarf-2 -gdwarf-3 -gdwarf-4 -gdwarf-5 -gfull -gused --debug", flag))
        return 2;
    if (is_in("-gline-tables-only -gline-directives-only -gmlt", flag)) return 1;
    if (is_in("-g0 -g1 -g2 -g3 -ggdb0 -ggdb1 -ggdb2 -ggdb3", flag)) return flag.back() - '0';
    return std::nullopt;
}

std::string_view language_of(std::string_view file) {
    const std::string_view suffix = file.substr(std::min(file.rfind('.'), file.size()));
    if (is_in(".c .m", suffix)) return "c";
    if (is_in(".cc .cp .cxx .cpp .CPP .c++ .C .mm .M .cppm .ixx", suffix)) return "c++";
    if (suffix == ".h") return "c-header";
    if (is_in(".hh .H .hp .hxx .hpp .HPP .h++ .tcc", suffix)) return "c++-header";
    if (is_in(".i .mi", suffix)) return "cpp-output";
    return is_in(".ii .mii", suffix) ? "c++-cpp-output" : "other";
}

class Parser {
public:
    explicit Parser(Invocation &result) : result_(result) {}

    void run() {
        const Words &words = result_.given;
        for (auto word = words.begin(); word != words.end(); ++word) {
            if (*word == "-" || !word->starts_with('-')) {
                input(*word);
            } else if (!is_in(takes_next_word, *word)) {
                option({*word});
            } else if (word + 1 != words.end()) {
                option({word[0], word[1]});
                ++word;
            } else {
                // Whatever we added would become its value.
                result_.passed.push_back(*word);
                reach(Goal::information);
            }
        }
        if (!has_linkable_input_) reach(result_.has_source ? Goal::compile : Goal::information);
    }

private:
    void reach(Goal goal) { result_.goal = std::max(result_.goal, goal); }

    void input(const std::string &file) {
        std::string_view language = language_ == "none" ? language_of(file) : language_;
        if (file == "-" && language_ == "none") language = "c"; // only -E takes it so
        const bool is_source = is_in("c c-header cpp-output c++* objective-c*", language);
        result_.passed.push_back(file);
        (is_source ? result_.preprocessing : result_.link_inputs).push_back(file);
        result_.has_source |= is_source;
        result_.has_cxx_source |= is_source && (language.find("c++") != std::string_view::npos ||
                                                result_.compiler.back().find("++") != std::string::npos);
        result_.reads_headers |= is_source && !language.ends_with("cpp-output");
        result_.reads_standard_input |= is_source && is_in("- /dev/stdin /dev/fd/*", file);
        has_linkable_input_ |= !language.ends_with("-header");
    }

    // Returns whether it is left for us to do after the link.
    bool takes_linker_option(std::string_view word) {
        if (std::exchange(is_linker_output_next_, word == "-o")) result_.output = word;
        if (is_in("-r -i -Ur --relocatable", word)) reach(Goal::partial_link);
        const Stripping asked = is_in("-s --strip-all -strip-all", word)       ? Stripping::all
                                : is_in("-S --strip-debug -strip-debug", word) ? Stripping::debug
                                                                               : Stripping::none;
        result_.stripping = std::max(result_.stripping, asked);
        return asked != Stripping::none;
    }

    std::string without_stripping(std::string_view list) {
        std::string kept;
        for (const auto part : list | std::views::split(','))
            if (const std::string_view word(part.begin(), part.end()); !takes_linker_option(word))
                (kept += ',') += word;
        return kept;
    }

    bool takes_prune_option(const std::string &flag) {
        if (!is_in("-fprune -fno-prune -fprune=*", flag)) return false;
        if (!is_in("-fprune -fno-prune -fprune=0 -fprune=1", flag))
            throw WrongUsage(flag + " is no prune level; give -fprune=0 or -fprune=1");
        result_.prune = is_in("-fno-prune -fprune=0", flag) ? PruneLevel::source : PruneLevel::final_program;
        return true;
    }

    void option(Words words) {
        std::string &flag = words[0];
        const auto value_of = [&](std::string_view brief, std::string_view full = {}) -> std::optional<std::string> {
            if (flag == brief || flag == full) return words.back();
            if (!full.empty() && flag.starts_with(std::string(full) + '=')) return flag.substr(full.size() + 1);
            return flag.starts_with(brief) ? std::optional(flag.substr(brief.size())) : std::nullopt;
        };
        if (takes_prune_option(flag) || value_of("-l") == "alvis") return;
        if ((flag == "-s" || flag == "-r" || flag == "-Xlinker") && takes_linker_option(words.back())) return;
        if (flag.starts_with("-Wl,") && (flag = "-Wl" + without_stripping(flag.substr(4))) == "-Wl") return;

        if (const auto output = value_of("-o", "--output"); output && !flag.starts_with("-obj"))
            result_.output = output;
        if (const auto language = value_of("-x", "--language")) language_ = *language;
        if (const auto folder = value_of("-L")) result_.library_folders.push_back(*folder);
        if (const auto library = value_of("-l")) result_.libraries.push_back(*library);
        if (const auto level = debug_level_of(flag)) result_.debug_level = level;
        has_linkable_input_ |= is_in("-l* -Wl,* -Xlinker", flag);
        if (flag.starts_with("-Wl,"))
            for (const auto part : flag | std::views::split(','))
                result_.link_inputs.emplace_back(part.begin(), part.end());
        if (is_in("-c -S --compile --assemble --precompile", flag)) reach(Goal::compile);
        if (is_in("-E -M -MM -fsyntax-only --preprocess --analyze", flag)) reach(Goal::preprocess);
        if (is_in(asks_for_information, flag)) reach(Goal::information);

        if (is_in(chooses_target, flag) && !is_in("-mllvm -municode -mwindows -mconsole -mdll", flag))
            std::ranges::copy(words, std::back_inserter(result_.target_flags));
        if (!is_in(spoils_preprocessing, flag)) std::ranges::copy(words, std::back_inserter(result_.preprocessing));
        std::ranges::move(words, std::back_inserter(result_.passed));
    }

    Invocation &result_;
    std::string language_ = "none";
    bool has_linkable_input_ = false;
    bool is_linker_output_next_ = false;
};

} // namespace

Invocation::Invocation(const Words &command) {
    auto arguments = command.begin() + 1;
    while (arguments != command.end() && !arguments->starts_with('-') &&
           is_in(launchers, std::filesystem::path(arguments[-1]).filename().string()))
        ++arguments;
    compiler.assign(command.begin(), arguments);
    given = expand_response_files({arguments, command.end()});
    has_response_file = !std::equal(arguments, command.end(), given.begin(), given.end());
    Parser(*this).run();
    // Where nothing is linked, what strips is the compiler's business again.
    if (goal != Goal::link) {
        passed = given;
        std::erase_if(passed, [](const std::string &word) { return is_in("-fprune -fno-prune -fprune=*", word); });
    }
}

} // namespace alvis::cc
