#include "converter/support/globs.hpp"

#include <fnmatch.h>

#include <filesystem>

#include "converter/support/error.hpp"

namespace alvis {

Globs::Globs(std::string option, const std::vector<std::string> &patterns)
    : option_(std::move(option)), globs_(patterns.begin(), patterns.end()) {}

bool Globs::matches(const std::string &text, std::string_view prefix) const {
    bool any = false;
    // A name such as `operator[]` is taken as it stands, too.
    for (const Glob &glob : globs_)
        if (glob.pattern.starts_with(prefix) &&
            (glob.pattern == text || fnmatch(glob.pattern.c_str(), text.c_str(), 0) == 0))
            glob.has_matched = any = true;
    return any;
}

bool Globs::matches_path(const std::string &path) const {
    const std::string normal = std::filesystem::path(path).lexically_normal().string();
    bool any = matches(normal);
    for (std::size_t slash = normal.find('/'); slash != std::string::npos; slash = normal.find('/', slash + 1))
        any |= matches(normal.substr(slash + 1));
    return any;
}

void Globs::require_matches(std::string_view what) const {
    for (const Glob &glob : globs_)
        if (!glob.has_matched)
            fail("{} '{}' matches no {}; correct the pattern or leave it out", option_, glob.pattern, what);
}

} // namespace alvis
