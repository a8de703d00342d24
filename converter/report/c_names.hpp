// Gives each type a spelling that a C compiler takes, and that no other type has.
#pragma once

#include "converter/data/texts.hpp"
#include "converter/report/c_identifiers.hpp"

namespace alvis {

class CNames {
public:
    explicit CNames(const Database &database);

    // "struct point", "size_t" or "int". Empty for an unnamed type that is written out where it is used.
    [[nodiscard]] std::string_view of(alvis_type type) const {
        return {text_.data() + places_[type.id].start, places_[type.id].size};
    }
    std::string_view claim_enumerator(std::string_view name) { return ordinary_.claim(name); }

private:
    struct Place {
        uint32_t start;
        uint32_t size;
    };

    void choose(alvis_type type, bool is_used_once);
    void set(alvis_type type, std::string_view first, std::string_view second = "");

    std::string text_;
    std::vector<Place> places_;
    NameSpace tags_;
    NameSpace ordinary_;
    Texts texts_;
};

// Whether it has to be written as a struct of bytes.
bool is_inexpressible_in_c(alvis_type type);

} // namespace alvis
