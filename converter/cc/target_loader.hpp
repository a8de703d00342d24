// The loader for the machine that a compiler targets: the installed one, or one built from the installed sources.
#pragma once

#include "converter/cc/invocation.hpp"

namespace alvis::cc {

constexpr char archive_name[] = "libalvis.a";

struct Installation {
    std::filesystem::path sources; // a CMake project that builds the loader alone; its include/ has only our headers
    std::filesystem::path archive;
    std::string triple; // the machine that the archive is for
};

class TargetLoader {
public:
    TargetLoader(const Installation &installation, const Invocation &invocation);

    [[nodiscard]] bool is_installed() const;
    [[nodiscard]] bool is_for_apple() const;
    // Builds it the first time, into the user's cache.
    [[nodiscard]] std::filesystem::path archive() const;

private:
    [[nodiscard]] std::filesystem::path cache_folder() const;
    void build_in(const std::filesystem::path &folder) const;

    const Installation &installation_;
    const Invocation &invocation_;
    std::string triple_;
};

} // namespace alvis::cc
