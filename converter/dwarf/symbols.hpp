// Turns DWARF's functions and variables into descriptions, claims and marks.
#pragma once

#include "converter/dwarf/type_reader.hpp"

namespace alvis::dwarf {

class SymbolReader {
public:
    explicit SymbolReader(TypeReader &types)
        : types_(types), descriptions_(std::make_shared<DescriptionTable>(types.writer().graph())) {}

    [[nodiscard]] const std::shared_ptr<DescriptionTable> &descriptions() const { return descriptions_; }

    // Reading a symbol waits for memory four times in a row. This asks for each step of several symbols at once.
    static constexpr std::size_t prefetched_at_once = Session::names_at_once;
    void prefetch(std::span<const Session::Key> keys);

    // Return whether they added a symbol.
    bool read_function(Session::Key key, UnitFacts &facts);
    bool read_variable(Session::Key key, UnitFacts &facts);

private:
    // An entry, the abstract one that it is an instance of, and the declaration that that one completes.
    class Lineage {
    public:
        Lineage(Session &session, Session::Key key);

        // The first entry that has the attribute, or else the last.
        [[nodiscard]] const Entry &with(Attribute attribute) const;
        [[nodiscard]] bool flag(Attribute attribute) const { return with(attribute).flag(attribute); }
        [[nodiscard]] const Entry &own() const { return entries_[0]; }
        // It lists every parameter, even those that an instance has lost.
        [[nodiscard]] const Entry &abstract() const { return entries_[abstract_]; }
        [[nodiscard]] Session::Key abstract_key() const { return abstract_key_; }
        [[nodiscard]] const Entry &last() const { return entries_[size_ - 1]; }
        [[nodiscard]] Session::Key last_key() const { return last_key_; }

    private:
        union {
            std::array<Entry, 5> entries_; // not cleared
        };
        std::size_t size_ = 1;
        std::size_t abstract_ = 0;
        Session::Key abstract_key_;
        Session::Key last_key_;
    };

    // What the start of a name says.
    enum class Prefix : uint8_t { unknown, none, mangled, builtin, note, type_of_marker, keep_marker };
    // Remembered, since the text of a name that was met in an earlier unit has left the cache.
    Prefix prefix_of(NameId name, const Entry &entry, Attribute attribute);

    [[nodiscard]] uint16_t flags_of(const Lineage &lineage) const;
    void describe(uint32_t root, Description &symbol, const Lineage &lineage, const TypeReader::Parameters &parameters,
                  UnitFacts &facts);
    void read_marker(const Lineage &lineage, std::optional<uint64_t> address, UnitFacts &facts);

    TypeReader &types_;
    std::shared_ptr<DescriptionTable> descriptions_;
    TypeReader::Parameters parameters_;
    std::vector<Prefix> prefixes_; // by name
};

} // namespace alvis::dwarf
