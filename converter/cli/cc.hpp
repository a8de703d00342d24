#pragma once

#include "converter/cli/commands.hpp"

namespace alvis {

struct CcCommand {
    std::vector<std::string> compiler_command;
    EmbedCommand embed; // but for the binary, which the command names
    bool has_prune_level = false;
    bool prints_loader = false;
};

// The compiler's exit status, if it fails.
int run(const CcCommand &command);

} // namespace alvis
