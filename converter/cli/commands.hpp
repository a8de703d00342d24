// One function for each command. Each returns the exit status, or throws.
#pragma once

#include "converter/convert.hpp"

namespace alvis {

enum ExitStatus : uint8_t { done = 0, failed = 1, wrong_usage = 2 };

struct EmbedCommand {
    std::filesystem::path binary;
    std::optional<std::filesystem::path> output;
    std::optional<std::filesystem::path> data;
    bool strip = false;
    bool strip_debug = false;
    bool remove = false;
    bool compress = false;
    ConvertOptions conversion;
};

struct ConvertCommand {
    std::vector<std::filesystem::path> inputs;
    std::filesystem::path output;
    bool writes_btf = false;
    bool compress = false;
    ConvertOptions conversion;
};

struct DumpCommand {
    std::filesystem::path file;
    std::vector<std::string> names;
    bool writes_json = false;
    ConvertOptions conversion; // for a file with no Alvis data
};

struct InfoCommand {
    std::filesystem::path file;
    std::vector<std::string> why;
    std::string architecture;
};

struct CheckCommand {
    std::filesystem::path file;
};

ExitStatus run(const EmbedCommand &command);
ExitStatus run(const ConvertCommand &command);
ExitStatus run(const DumpCommand &command);
ExitStatus run(const InfoCommand &command);
ExitStatus run(const CheckCommand &command);

// A file to read types from: one slice of a universal file, and the file within a dSYM.
FilePart open_input(const std::filesystem::path &path, const std::string &architecture);

void report(std::string_view message);

} // namespace alvis
