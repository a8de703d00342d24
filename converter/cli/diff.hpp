#pragma once

#include "converter/cli/commands.hpp"

namespace alvis {

struct DiffCommand {
    std::filesystem::path old_file;
    std::filesystem::path new_file;
    std::vector<std::string> names;
    bool writes_json = false;
    ConvertOptions conversion; // for a file with no Alvis data
};

ExitStatus run(const DiffCommand &command);

} // namespace alvis
