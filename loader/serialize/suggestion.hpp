#pragma once

#include "loader/support/error.hpp"

namespace alvis::runtime {

// Finds the name that a misspelt one is nearest to.
class Suggestion {
public:
    explicit Suggestion(Text misspelt) : misspelt_(misspelt), best_distance_(max<size_t>(misspelt.size() / 3, 2) + 1) {}

    void add_candidate(Text name);
    // Appends nothing unless a candidate is near.
    void append_hint(alvis_error *error) const {
        if (best_.begin != nullptr) append_message(error, {"; did you mean \"", best_, "\"?"});
    }

private:
    Text misspelt_;
    Text best_;
    size_t best_distance_;
};

// At most the start of a text from the input, for a message.
inline Text abbreviate(Text text) { return {text.begin, text.begin + min<size_t>(text.size(), 64)}; }

} // namespace alvis::runtime
