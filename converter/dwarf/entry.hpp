// The bounds-checked cursor over a unit's entries. An Entry is known to lie within its unit, so its attributes are
// then read with no further checks. tests/unit/cursor_test.cpp holds it to libdw's own walk.
#pragma once

#include <dwarf.h>

#include "converter/dwarf/file.hpp"
#include "format/view.hpp"

namespace alvis::dwarf {

// What it takes to decode a unit's entries.
struct UnitView {
    const Unit *unit = nullptr;
    const uint8_t *begin = nullptr;
    const uint8_t *end = nullptr;
    std::span<const Abbreviation *const> abbreviations;
    const Brief *briefs = nullptr;
    std::endian order = std::endian::little;
    Bytes strings;
    Bytes string_offsets; // from this unit's base on
    Bytes addresses;      // likewise

    [[nodiscard]] ByteReader reader_at(const uint8_t *position) const {
        return {{position, end}, order, "a DWARF entry"};
    }
    [[nodiscard]] uint64_t address_at(uint64_t index) const;
};

struct Value {
    uint64_t number = 0; // a block's size
    const uint8_t *bytes = nullptr;
    uint16_t form = 0;
    Storage storage = Storage::fixed;

    [[nodiscard]] bool is_block() const { return storage >= Storage::block1; }
    [[nodiscard]] Bytes block() const { return {bytes, number}; }
    [[nodiscard]] bool is_signed() const { return form == DW_FORM_sdata || form == DW_FORM_implicit_const; }
    [[nodiscard]] bool is_constant() const {
        constexpr uint64_t constants = 1ULL << DW_FORM_data1 | 1ULL << DW_FORM_data2 | 1ULL << DW_FORM_data4 |
                                       1ULL << DW_FORM_data8 | 1ULL << DW_FORM_sdata | 1ULL << DW_FORM_udata |
                                       1ULL << DW_FORM_implicit_const;
        return form < 64 && (constants >> form & 1) != 0;
    }
};

// Reads a value of any form, and moves `position` past it.
Value read_value(const UnitView &view, const Field &field, const uint8_t *&position);
const uint8_t *skip_variables(const UnitView &view, std::span<const Field> variables, const uint8_t *position);

// With its NUL; 0 if that is not among the eight bytes.
[[gnu::always_inline]] inline std::size_t short_string_size(const uint8_t *position) {
    const auto word = format::load<uint64_t>(position);
    const uint64_t zeros = (word - 0x0101'0101'0101'0101) & ~word & 0x8080'8080'8080'8080;
    return zeros != 0 ? (static_cast<std::size_t>(std::countr_zero(zeros)) / 8) + 1 : 0;
}

class Entry {
public:
    Entry() = default;
    [[gnu::always_inline]] Entry(const UnitView &view, const uint8_t *position) : view_(&view), start_(position) {
        if (position >= view.end) { // the last lists may be left open
            next_ = view.end;
            return;
        }
        uint64_t code = *position++;
        if (code >= 0x80) [[unlikely]]
            std::tie(code, position) = long_code(view, start_);
        fields_ = next_ = position;
        abbreviation_ = view.abbreviations[code];
        if (abbreviation_ == nullptr) {
            if (code != 0) fail_damaged("an entry has no abbreviation");
            return;
        }
        if (abbreviation_->variable_count != 0) {
            const std::size_t name_size =
                abbreviation_->is_fixed_after_name && view.end - position >= 8 ? short_string_size(position) : 0;
            position = name_size != 0
                           ? position + name_size
                           : skip_variables(view, {abbreviation_->variables, abbreviation_->variable_count}, position);
        }
        if (view.end - position < abbreviation_->tail_size) [[unlikely]]
            fail_cut_short("a DWARF entry");
        next_ = position + abbreviation_->tail_size;
    }

    // False for the entry that ends a list of children.
    explicit operator bool() const { return abbreviation_ != nullptr; }
    [[nodiscard]] const UnitView &view() const { return *view_; }
    [[nodiscard]] const Abbreviation &abbreviation() const { return *abbreviation_; }
    [[nodiscard]] unsigned tag() const { return abbreviation_->tag; }
    [[nodiscard]] uint64_t offset() const { return static_cast<uint64_t>(start_ - view_->begin); }
    // Where its first child starts, or else the next entry.
    [[nodiscard]] const uint8_t *next() const { return next_; }

    [[nodiscard, gnu::always_inline]] Entry first_child() const {
        return abbreviation_->has_children ? Entry(*view_, next_) : Entry();
    }
    [[nodiscard, gnu::always_inline]] Entry next_sibling() const {
        return {*view_, abbreviation_->has_children ? after_children() : next_};
    }
    [[nodiscard, gnu::always_inline]] const uint8_t *after_children() const {
        if (has(Attribute::sibling)) {
            const Value sibling = value(Attribute::sibling);
            const bool is_local = sibling.form >= DW_FORM_ref1 && sibling.form <= DW_FORM_ref_udata;
            if (is_local && sibling.number <= static_cast<uint64_t>(view_->end - view_->begin) &&
                view_->begin + sibling.number >= next_)
                return view_->begin + sibling.number;
        }
        return after_list(*view_, next_);
    }

    [[nodiscard]] bool has(Attribute attribute) const { return abbreviation_->has(attribute); }
    template <class... Attributes>
    [[nodiscard]] bool has_any(Attributes... attributes) const {
        return abbreviation_->has_any(attributes...);
    }
    // The entry must have the attribute.
    [[nodiscard, gnu::always_inline]] Value value(Attribute attribute) const {
        const Shortcut &shortcut = abbreviation_->shortcuts[static_cast<std::size_t>(attribute)];
        if (shortcut.form == 0) [[unlikely]]
            return slow_value(*view_, *abbreviation_, attribute, fields_);
        // One load serves every size, with no branch to mispredict.
        const auto word = format::load<uint64_t>((shortcut.end > 0 ? fields_ : next_) + shortcut.end - 8);
        return {word >> shortcut.half_shift >> shortcut.half_shift |
                    static_cast<uint64_t>(int64_t{shortcut.implicit_value}),
                nullptr, shortcut.form};
    }
    [[nodiscard, gnu::always_inline]] uint64_t number(Attribute attribute, uint64_t otherwise = 0) const {
        return has(attribute) ? value(attribute).number : otherwise;
    }
    [[nodiscard, gnu::always_inline]] bool flag(Attribute attribute) const { return number(attribute) != 0; }
    // Empty if it is absent, or only known at run time.
    [[nodiscard, gnu::always_inline]] std::optional<uint64_t> constant(Attribute attribute) const {
        if (!has(attribute)) return std::nullopt;
        const Value found = value(attribute);
        return found.is_constant() ? std::optional(found.number) : std::nullopt;
    }
    // Null if it is absent.
    [[nodiscard, gnu::always_inline]] const char *string(Attribute attribute) const {
        if (!has(attribute)) return nullptr;
        const Value found = value(attribute);
        if (found.form != DW_FORM_strp || found.number >= view_->strings.size()) return string_of(*view_, found);
        return reinterpret_cast<const char *>(view_->strings.data() + found.number);
    }
    [[nodiscard]] std::string_view text(Attribute attribute) const {
        const char *found = string(attribute);
        return found != nullptr ? found : "";
    }

private:
    // None of these takes `this`, so that an entry can live in registers.
    static std::pair<uint64_t, const uint8_t *> long_code(const UnitView &view, const uint8_t *position);
    static Value slow_value(const UnitView &view, const Abbreviation &abbreviation, Attribute attribute,
                            const uint8_t *fields);
    static const char *string_of(const UnitView &view, Value value);
    static const uint8_t *after_list(const UnitView &view, const uint8_t *position);

    const UnitView *view_ = nullptr;
    const Abbreviation *abbreviation_ = nullptr;
    const uint8_t *start_ = nullptr;
    const uint8_t *fields_ = nullptr;
    const uint8_t *next_ = nullptr;
};

// An entry's children, for a range-based for.
class Children {
public:
    struct Iterator {
        const Entry &operator*() const { return entry; }
        [[gnu::always_inline]] void operator++() { entry = entry.next_sibling(); }
        bool operator==(std::default_sentinel_t) const { return !entry; }

        Entry entry;
    };

    explicit Children(const Entry &parent) : parent_(parent) {}
    [[nodiscard]] Iterator begin() const { return {parent_.first_child()}; }
    [[nodiscard]] static std::default_sentinel_t end() { return {}; }

private:
    const Entry &parent_;
};

} // namespace alvis::dwarf
