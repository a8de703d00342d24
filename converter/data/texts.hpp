// Names and declarations, as the loader writes them.
#pragma once

#include "converter/data/database.hpp"
#include "loader/core/name_cursor.hpp"
#include "loader/spell/speller.hpp"

namespace alvis {

// Keeps its buffer, so a text lasts only until the next is asked for. Symbols are quickest in rising order.
class Texts {
public:
    std::string_view name_of(alvis_type type);
    std::string_view name_of(alvis_symbol symbol);
    std::string_view leaf_of(alvis_symbol symbol);
    // `namer` may be called twice for each name: the first attempt can run out of room.
    std::string_view spell(alvis_type type, const char *name = nullptr,
                           loader::Spelling spelling = loader::Spelling::as_declared,
                           loader::Speller::Namer namer = nullptr, void *context = nullptr);
    std::string_view spell(alvis_symbol symbol);

private:
    template <class Write>
    std::string_view written_by(Write write);
    const loader::NameCursor &seek(alvis_symbol symbol);

    std::string room_ = std::string(256, '\0');
    std::optional<loader::NameCursor> cursor_;
    const void *cursor_data_ = nullptr;
};

inline std::string name_of(auto handle) { return std::string(Texts().name_of(handle)); }
inline std::string spell(auto handle) { return std::string(Texts().spell(handle)); }

} // namespace alvis
