// The entries that one compile unit can reach: its own, and those of the type units, partial units and other units
// that it refers to. Each has a key, and a qualified name.
#pragma once

#include "converter/dwarf/string_names.hpp"
#include "converter/dwarf/unit_index.hpp"
#include "dedup/unit.hpp"

namespace alvis::dwarf {

class Session : public UnitReader {
public:
    static constexpr Key no_key{0xffff'ffff};

    explicit Session(Graph &graph) : UnitReader(graph) {}

    // `unit` has been scanned. Its keys are its row numbers.
    void begin(const UnitIndex &unit, Language language);
    // Names are cached by the address of their text, so call this whenever another file is to be read.
    void use_strings_of(const File &file);

    [[nodiscard]] AbbreviationCompiler &compiler() { return compiler_; }
    [[nodiscard]] const StringNames &string_names() const { return string_names_; }
    [[nodiscard]] Language language() const { return language_; }
    [[nodiscard]] const UnitIndex &index_of(Key key) const { return *loaded_for(key).index; }
    [[nodiscard]] const UnitIndex::Row &row(Key key) const {
        const Loaded &loaded = loaded_for(key);
        return loaded.index->rows()[static_cast<uint32_t>(key) - loaded.first_key];
    }
    [[nodiscard, gnu::always_inline]] Entry entry(Key key) const {
        const Loaded &loaded = loaded_for(key);
        return loaded.index->entry(static_cast<uint32_t>(key) - loaded.first_key);
    }
    [[nodiscard]] Key parent(Key key) const;

    // What a reference leads to; `no_key` for an entry of a kind that is not indexed.
    [[gnu::always_inline]] Key follow(const Entry &from, Attribute reference) {
        const Value value = from.value(reference);
        if (value.form == DW_FORM_ref4 && &from.view() == &own_->view()) [[likely]]
            if (const uint32_t found = own_->row_at(value.number); found != UnitIndex::none) [[likely]]
                return Key{found};
        return follow_far(from, reference);
    }
    // The same, for any kind of entry.
    Entry follow_anywhere(const Entry &from, Attribute reference);
    // The entry that holds a type's name and scope: its declaration, or the type that a stub stands for.
    Key naming_entry(Key key);

    struct Target {
        const Unit *unit;
        uint64_t offset;
    };
    static Target target_of(const Entry &from, const Value &reference);
    // Returns the unit's first key.
    uint32_t load(const Unit &unit);
    [[nodiscard]] const UnitIndex &shared_index(const Unit &unit);

    // The entry's own DW_AT_name, in the given scope.
    [[gnu::always_inline]] NameId name(const Entry &entry, NameId scope = NameId::none) {
        return entry.has(Attribute::name) ? name(entry, Attribute::name, scope) : NameId::none;
    }
    [[gnu::always_inline]] NameId name(const Entry &entry, Attribute attribute, NameId scope) {
        const char *text = entry.string(attribute);
        if (scope == NameId::none)
            if (const NameId known = string_names_.find(reinterpret_cast<uintptr_t>(text)); known != NameId::none)
                [[likely]]
                return known;
        return look_up_name(text, scope);
    }
    static constexpr std::size_t names_at_once = 32;
    // Gives the global names that are known, or else `none`, and interns most others, quicker than one by one.
    void name_all(std::span<const char *const> texts, std::span<NameId> names);
    // Of a type, a namespace or a symbol. Template arguments that the compiler left out are put back.
    NameId qualified_name(Key key);
    NameId qualified_name(Key key, const Entry &entry) {
        const bool is_plain =
            language_ == Language::c && row(key).parent == UnitIndex::none && entry.has(Attribute::name);
        return is_plain ? name(entry, Attribute::name, NameId::none) : qualified_name(key);
    }
    NameId scope_around(Key key);
    // Interns a name as a compiler spells it, in normal form.
    NameId normal_name(std::string_view text, NameId scope);

protected:
    struct Loaded {
        const UnitIndex *index;
        uint32_t first_key;
    };

    [[nodiscard]] const Loaded &loaded_for(Key key) const {
        return static_cast<uint32_t>(key) < own_rows_ ? loaded_.front() : foreign_for(key);
    }
    // Whether equal names have equal offsets there, in this unit and in all that this session will read.
    [[nodiscard]] bool has_merged_strings(const UnitView &view) const { return view.strings.data() == merged_strings_; }
    [[nodiscard]] NameId known_short_name(uint64_t characters) const {
        const uint64_t key = short_name_key(characters);
        const CachedName &cached = cached_names_[cache_row(key, NameId::none)];
        return cached.text == key && cached.scope == NameId::none ? cached.name : NameId::none;
    }

private:
    struct CachedName {
        uint64_t text = 0; // an address, or a short string itself
        NameId scope{};
        NameId name{};
    };

    // Of up to seven characters, the first lowest. No address has the top bit.
    static uint64_t short_name_key(uint64_t characters) { return characters | uint64_t{1} << 63; }
    [[nodiscard]] std::size_t cache_row(uint64_t key, NameId scope) const {
        return ((key ^ uint64_t{alvis::index_of(scope)} << 24) * 0x9e37'79b9'7f4a'7c15 >> 40) & cache_mask_;
    }
    NameId look_up_name(const char *text, NameId scope);
    NameId intern_name(std::string_view text, NameId scope);

    [[nodiscard]] const Loaded &foreign_for(Key key) const;
    Key follow_far(Entry from, Attribute reference);
    NameId find_qualified_name(Key key);

    AbbreviationCompiler compiler_;
    const UnitIndex *own_ = nullptr;
    uint32_t own_rows_ = 0;
    Language language_ = Language::c;
    std::vector<Loaded> loaded_;
    tsl::robin_map<const Unit *, Loaded, MixHash> loaded_by_unit_;
    std::vector<NameId> qualified_names_; // by key
    unsigned name_depth_ = 0;
    StringNames string_names_;
    std::optional<const uint8_t *> merged_strings_;
    std::vector<CachedName> cached_names_;
    std::size_t cache_mask_ = 0;
    std::string scratch_;
};

} // namespace alvis::dwarf
