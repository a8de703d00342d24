#include "loader/serialize/suggestion.hpp"

namespace alvis::runtime {

// Levenshtein's distance, in which case does not count.
void Suggestion::add_candidate(Text name) {
    constexpr size_t max_size = 64;
    if (name.size() > max_size || misspelt_.size() > max_size) return;
    uint8_t row[max_size + 1];
    for (size_t column = 0; column <= name.size(); column++) row[column] = static_cast<uint8_t>(column);
    for (const char *character = misspelt_.begin; character != misspelt_.end; character++) {
        int diagonal = row[0]++;
        for (size_t column = 1; column <= name.size(); column++) {
            const int replacement = diagonal + ((*character | 0x20) == (name.begin[column - 1] | 0x20) ? 0 : 1);
            diagonal = row[column];
            row[column] = static_cast<uint8_t>(min(replacement, min<int>(diagonal, row[column - 1]) + 1));
        }
    }
    if (row[name.size()] >= min(best_distance_, name.size())) return;
    best_distance_ = row[name.size()];
    best_ = name;
}

} // namespace alvis::runtime
