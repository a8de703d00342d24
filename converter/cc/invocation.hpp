// What a command line of gcc or clang asks for.
#pragma once

#include <optional>

#include "converter/cc/process.hpp"
#include "converter/prune/prune.hpp"

namespace alvis::cc {

// In the order in which one overrides another.
enum class Goal : uint8_t { link, partial_link, compile, preprocess, information };
enum class Stripping : uint8_t { none, debug, all };

struct Invocation {
    explicit Invocation(const Words &command);

    Words compiler; // with a launcher such as ccache in front
    Words given;    // response files expanded
    Words passed;   // without -fprune, -lalvis and what strips
    bool has_response_file = false;

    Goal goal = Goal::link;
    std::optional<std::string> output;
    std::optional<unsigned> debug_level;
    std::optional<PruneLevel> prune;
    Stripping stripping = Stripping::none;

    bool has_source = false; // in C, C++ or Objective-C
    bool has_cxx_source = false;
    bool reads_headers = false;
    bool reads_standard_input = false;
    Words preprocessing; // the arguments under which -E writes the sources to standard output, and nothing else
    Words link_inputs;
    Words libraries;
    Words library_folders;
    Words target_flags; // those that choose the machine, the ABI or the C library
};

} // namespace alvis::cc
