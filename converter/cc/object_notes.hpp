// A build compiles in one command and links in another, often with other flags. What the link must know of the
// compilations travels in the objects, as words in the DWARF's producer string.
#pragma once

#include "converter/cc/invocation.hpp"

namespace alvis::cc {

// The flags that give a compilation the DWARF that Alvis needs, and leave the notes.
Words debug_flags(const Invocation &invocation, std::optional<PruneLevel> prune);

struct ObjectNotes {
    bool has_added_debug = false;
    bool has_wanted_debug = false;
    bool wants_all_types = false;
    bool mentions_loader = false;
};

// Of the objects and archives that a link names, and of its own sources.
ObjectNotes read_notes(const Invocation &link);

} // namespace alvis::cc
