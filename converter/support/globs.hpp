#pragma once

#include <atomic>
#include <deque>
#include <string>
#include <vector>

namespace alvis {

// The patterns given to one option. It remembers which have matched, from any thread.
class Globs {
public:
    Globs(std::string option, const std::vector<std::string> &patterns);

    [[nodiscard]] bool empty() const { return globs_.empty(); }
    // Only the patterns that start with `prefix` are tried.
    [[nodiscard]] bool matches(const std::string &text, std::string_view prefix = {}) const;
    // A path matches if all of it does, or its end from any slash on.
    [[nodiscard]] bool matches_path(const std::string &path) const;
    // Throws unless every pattern has matched some `what`.
    void require_matches(std::string_view what) const;

private:
    struct Glob {
        explicit Glob(std::string text) : pattern(std::move(text)) {}

        std::string pattern;
        mutable std::atomic<bool> has_matched = false;
    };

    std::string option_;
    std::deque<Glob> globs_;
};

} // namespace alvis
