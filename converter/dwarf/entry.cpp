#include "converter/dwarf/entry.hpp"

namespace alvis::dwarf {

uint64_t UnitView::address_at(uint64_t index) const {
    if (index > addresses.size()) fail_cut_short(".debug_addr");
    return load_number(slice(addresses, index * unit->address_size, unit->address_size, ".debug_addr"), order);
}

Value read_value(const UnitView &view, const Field &field, const uint8_t *&position) {
    ByteReader reader = view.reader_at(position);
    Value value{static_cast<uint64_t>(field.implicit_value), position, field.form, field.storage};
    switch (field.storage) {
    case Storage::implicit: break;
    case Storage::uleb: value.number = reader.uleb(); break;
    case Storage::sleb: value.number = static_cast<uint64_t>(reader.sleb()); break;
    case Storage::string: reader.string(); break;
    case Storage::block1: value.number = reader.number(1); break;
    case Storage::block2: value.number = reader.number(2); break;
    case Storage::block4: value.number = reader.number(4); break;
    case Storage::block: value.number = reader.uleb(); break;
    case Storage::fixed:
        // A constant of 16 bytes is handed on as a block.
        if (field.size > 8) value.storage = Storage::block;
        value.number = field.size > 8 ? field.size : reader.number(field.size);
        break;
    case Storage::indirect: {
        const Field actual = field_of_form(static_cast<unsigned>(reader.uleb()), form_sizes_of(*view.unit, view.order));
        if (actual.storage == Storage::indirect) fail_damaged("a form is indirect twice");
        return read_value(view, actual, position = reader.rest().data());
    }
    }
    if (value.is_block()) value.bytes = reader.take(value.number).data();
    position = reader.rest().data();
    return value;
}

const uint8_t *skip_variables(const UnitView &view, std::span<const Field> variables, const uint8_t *position) {
    for (const Field &field : variables) {
        const std::ptrdiff_t left = view.end - position - field.offset;
        if (left <= 0) fail_cut_short("a DWARF entry");
        position += field.offset;
        // Short strings, blocks and numbers are nearly all there is.
        if (field.storage == Storage::string && left >= 8) {
            if (const std::size_t size = short_string_size(position); size != 0) {
                position += size;
                continue;
            }
        } else if (*position < 0x80 && field.storage == Storage::block && *position < left) {
            position += *position + 1;
            continue;
        } else if (*position < 0x80 && (field.storage == Storage::uleb || field.storage == Storage::sleb)) {
            position++;
            continue;
        }
        read_value(view, field, position);
    }
    return position;
}

std::pair<uint64_t, const uint8_t *> Entry::long_code(const UnitView &view, const uint8_t *position) {
    ByteReader reader = view.reader_at(position);
    const uint64_t code = reader.uleb();
    if (code >= view.abbreviations.size()) fail_damaged("an entry has no abbreviation");
    return {code, reader.rest().data()};
}

Value Entry::slow_value(const UnitView &view, const Abbreviation &abbreviation, Attribute attribute,
                        const uint8_t *fields) {
    const Field &field = abbreviation.field(attribute);
    if (field.variables_before != 0)
        fields = skip_variables(view, {abbreviation.variables, field.variables_before}, fields);
    fields += field.offset;
    // The entry's constructor has found the string's end already.
    if (field.storage == Storage::string) return {0, fields, field.form, field.storage};
    return read_value(view, field, fields);
}

const uint8_t *Entry::after_list(const UnitView &view, const uint8_t *position) {
    for (uint64_t depth = 1; depth != 0 && position < view.end;) {
        const Entry entry(view, position);
        position = entry.next_;
        if (!entry)
            depth--;
        else if (entry.abbreviation_->has_children)
            depth++;
    }
    return position;
}

const char *Entry::string_of(const UnitView &view, Value value) {
    const auto in = [](Bytes strings, uint64_t offset) {
        if (offset >= strings.size()) fail_damaged("a string lies outside its section");
        return reinterpret_cast<const char *>(strings.data() + offset);
    };
    const File &file = *view.unit->file;
    switch (value.form) {
    case DW_FORM_string: return reinterpret_cast<const char *>(value.bytes);
    case DW_FORM_strp: return in(view.strings, value.number);
    case DW_FORM_line_strp: return in(file.sections()[SectionId::line_str], value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt: return in(file.alternate().sections()[SectionId::str], value.number);
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index: {
        constexpr std::string_view what = ".debug_str_offsets";
        const std::size_t size = view.unit->offset_size;
        if (value.number > view.string_offsets.size()) fail_cut_short(what);
        return in(
            view.strings,
            ByteReader(slice_from(view.string_offsets, value.number * size, what), view.order, what).number(size));
    }
    default: fail_damaged("a name is not a string");
    }
}

} // namespace alvis::dwarf
