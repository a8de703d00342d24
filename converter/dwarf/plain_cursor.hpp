// Steps over plain entries (abbreviations.hpp). It holds copies of all that it needs, so that a loop which calls
// nothing keeps them in registers.
#pragma once

#include "converter/dwarf/unit_index.hpp"

namespace alvis::dwarf {

class PlainCursor {
public:
    explicit PlainCursor(const UnitIndex &unit)
        : briefs_(unit.view().briefs), end_(unit.view().end), view_(&unit.view()), ranks_(unit.ranks()) {}

    // False unless a plain entry of that tag starts there, well before the unit's end.
    [[gnu::always_inline]] bool move_to(const uint8_t *position, unsigned tag) {
        if (end_ - position <= PlainLayout::max_size) return false;
        layout_ = &briefs_[*position].plain;
        if (layout_->tag != tag) return false;
        next_ = position + layout_->size;
        if (layout_->name_form != PlainLayout::Name::text) [[likely]]
            return true;
        const std::size_t size = short_string_size(position + 1);
        next_ += size;
        characters_ = format::load<uint64_t>(position + 1) & ~(~uint64_t{0} << ((8 * size - 8) & 63));
        return size != 0;
    }

    [[nodiscard]] const uint8_t *next() const { return next_; }
    [[nodiscard]] uint64_t number() const { return read(layout_->number) | layout_->implicit_number; }

    [[nodiscard]] bool has_type() const { return layout_->type.shift == 0; }
    // UnitIndex::none if it is not indexed.
    [[nodiscard]] uint32_t type_row() const {
        return UnitIndex::row_at(ranks_, format::load<uint32_t>(next_ - layout_->type.back));
    }

    [[nodiscard]] PlainLayout::Name name_form() const { return layout_->name_form; }
    // Of a name in place, the first lowest.
    [[nodiscard]] uint64_t characters() const { return characters_; }
    // Of any other name, in the section of strings. Beyond 2^32 if its index is damaged.
    [[nodiscard, gnu::always_inline]] uint64_t name_offset() const {
        if (layout_->name_form == PlainLayout::Name::offset) return format::load<uint32_t>(next_ - layout_->name.back);
        const uint64_t index = read(layout_->name);
        const Bytes offsets = view_->string_offsets;
        return index < offsets.size() / 4 ? format::load<uint32_t>(&offsets[index * 4]) : uint64_t{1} << 32;
    }
    [[nodiscard]] uintptr_t name_address() const {
        return reinterpret_cast<uintptr_t>(view_->strings.data()) + name_offset();
    }

private:
    [[nodiscard]] uint64_t read(ShortField field) const {
        return uint64_t{format::load<uint32_t>(next_ - field.back)} >> field.shift;
    }

    const Brief *briefs_;
    const uint8_t *end_;
    const UnitView *view_;
    std::span<const UnitIndex::Rank> ranks_;
    const PlainLayout *layout_ = nullptr;
    const uint8_t *next_ = nullptr;
    uint64_t characters_ = 0;
};

} // namespace alvis::dwarf
