// What `alvis diff` compares: each named type, function and variable, flattened to facts about paths. The facts name
// no type by its number, so they mean the same in any build.
#pragma once

#include "converter/data/texts.hpp"
#include "converter/report/matches.hpp"

namespace alvis {

struct Fact {
    std::string_view property;
    std::string value;
    bool is_number = false;

    auto operator<=>(const Fact &) const = default;
};

// A whole type or symbol, or one of its members, bases or enumerators.
struct Part {
    std::string path; // from the whole: "", ".net.port", ".slots[].key" or "->next"
    std::string_view what;
    std::vector<Fact> facts;

    auto operator<=>(const Part &) const = default;
};

struct Entity {
    std::vector<Part> parts; // the whole comes first, and each part before its own parts
    // Such as a static function, which the optimizer may drop. It is compared only if both builds have it.
    bool is_incidental = false;
};

// "struct point", "size_t", "area" or "config". Overloads and statics share one.
struct Heading {
    std::string name;
    bool is_symbol = false;

    auto operator<=>(const Heading &) const = default;
};

// The headings of one build. Entities are described only when asked for, since all of them would fill much memory.
class Outline {
public:
    struct Entry {
        enum class Source : uint8_t { declaration, type, enumerator, symbol };

        Heading heading;
        Source source;
        bool is_incidental;
        uint32_t id;        // of the type or symbol
        uint32_t index = 0; // of the enumerator
    };

    // With `roots`, only those and all that they reach, through pointers too. `file` is for errors.
    Outline(std::string file, const Database &database, const NameMatches *roots);

    // By heading.
    [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
    // A declaration gives none.
    std::vector<Entity> describe(std::span<const Entry> entries);

private:
    void add_all(const Database &database);
    void add_reached(const Database &database, const NameMatches &roots);
    void add_type(alvis_type type, bool is_incidental);
    void add_symbol(alvis_symbol symbol, bool is_asked_for);

    std::string file_;
    const void *data_;
    std::vector<Entry> entries_;
    std::vector<std::string> spellings_; // by type, once needed
    Texts texts_;
};

} // namespace alvis
