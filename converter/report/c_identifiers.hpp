// Makes any text a C identifier, and one that is not yet taken.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

namespace alvis {

// A keyword, or a macro that compilers define unasked.
bool is_reserved(std::string_view name);
// Returns `name` if it is an identifier, and otherwise makes one in `changed`.
std::string_view c_identifier(std::string_view name, std::string &changed);

// One of C's name spaces. A name that is taken gets `___2`, `___3` and so on, as libbpf's headers have it.
class NameSpace {
public:
    explicit NameSpace(std::size_t expected);
    // Anything that is no C identifier becomes one. The result lasts as long as `name`, or until the next call.
    std::string_view claim(std::string_view name);

private:
    // Both by hash: a collision would only add a suffix.
    tsl::robin_set<uint64_t> taken_;
    tsl::robin_map<uint64_t, unsigned> repeats_;
    std::string changed_;
};

} // namespace alvis
