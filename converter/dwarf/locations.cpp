#include "converter/dwarf/locations.hpp"

#include <algorithm>

#include "converter/support/error.hpp"

namespace alvis::dwarf {
namespace {

uint64_t address_of(const Entry &entry, Attribute attribute) {
    if (!entry.has(attribute)) return 0;
    const Value value = entry.value(attribute);
    if (value.is_block()) fail("its DWARF has an expression for an address; compile without -minimize-addr-in-v5");
    return value.form == DW_FORM_addr ? value.number : entry.view().address_at(value.number);
}

void read_old_ranges(const UnitIndex &unit, uint64_t offset, uint64_t base, std::vector<Extent> &ranges) {
    const UnitIndex &holder = unit.skeleton() != nullptr ? *unit.skeleton() : unit;
    if (unit.skeleton() != nullptr) offset += holder.root().number(Attribute::ranges_base);
    const Bytes section = holder.unit().file->sections()[SectionId::ranges];
    ByteReader reader(slice_from(section, offset, ".debug_ranges"), unit.view().order, ".debug_ranges");
    const std::size_t size = unit.unit().address_size;
    while (true) {
        const uint64_t start = reader.number(size);
        const uint64_t end = reader.number(size);
        if (start == 0 && end == 0) return;
        if (start == ~uint64_t{0} >> (64 - (8 * size)))
            base = end;
        else
            ranges.push_back({base + start, end - start});
    }
}

Bytes range_list(const UnitIndex &unit, const Value &value) {
    constexpr std::string_view what = ".debug_rnglists";
    const Bytes section =
        slice_from(unit.unit().file->sections()[SectionId::rnglists], unit.unit().rnglists_start, what);
    if (value.form != DW_FORM_rnglistx) return slice_from(section, value.number, what);
    const std::size_t size = unit.unit().offset_size;
    const Bytes offsets = slice_from(section, unit.root().number(Attribute::rnglists_base, size == 8 ? 20 : 12), what);
    return slice_from(offsets, load_number(slice(offsets, value.number * size, size, what), unit.view().order), what);
}

void read_range_list(const UnitIndex &unit, const Value &value, uint64_t base, std::vector<Extent> &ranges) {
    const UnitView &view = unit.view();
    ByteReader reader(range_list(unit, value), view.order, ".debug_rnglists");
    const auto direct = [&] { return reader.number(unit.unit().address_size); };
    const auto indexed = [&] { return view.address_at(reader.uleb()); };
    while (true) {
        uint64_t start = 0;
        uint64_t end = 0;
        switch (reader.number(1)) {
        case DW_RLE_end_of_list: return;
        case DW_RLE_base_addressx: base = indexed(); continue;
        case DW_RLE_base_address: base = direct(); continue;
        case DW_RLE_startx_endx: start = indexed(), end = indexed(); break;
        case DW_RLE_startx_length: start = indexed(), end = start + reader.uleb(); break;
        case DW_RLE_offset_pair: start = base + reader.uleb(), end = base + reader.uleb(); break;
        case DW_RLE_start_end: start = direct(), end = direct(); break;
        case DW_RLE_start_length: start = direct(), end = start + reader.uleb(); break;
        default: fail_damaged("a range list has an unknown kind of entry");
        }
        ranges.push_back({start, end - start});
    }
}

// The operand of an operation that pushes a constant.
std::optional<uint64_t> read_constant(unsigned operation, ByteReader &reader) {
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) return operation - DW_OP_lit0;
    switch (operation) {
    case DW_OP_const1u: return reader.number(1);
    case DW_OP_const2u: return reader.number(2);
    case DW_OP_const4u: return reader.number(4);
    case DW_OP_const8u: return reader.number(8);
    case DW_OP_constu: return reader.uleb();
    default: return std::nullopt;
    }
}

unsigned next_operation(ByteReader &reader) { return reader.at_end() ? 0 : reader.read<uint8_t>(); }

} // namespace

void read_code_ranges(const UnitIndex &unit, const Entry &function, std::vector<Extent> &ranges) {
    if (function.has(Attribute::low_pc)) {
        const uint64_t start = address_of(function, Attribute::low_pc);
        const std::optional<uint64_t> size = function.constant(Attribute::high_pc);
        const bool has_end = !size && function.has(Attribute::high_pc);
        ranges.push_back({start, has_end ? address_of(function, Attribute::high_pc) - start : size.value_or(0)});
    } else if (function.has(Attribute::ranges)) {
        const uint64_t base =
            address_of((unit.skeleton() != nullptr ? *unit.skeleton() : unit).root(), Attribute::low_pc);
        if (unit.unit().version >= 5)
            read_range_list(unit, function.value(Attribute::ranges), base, ranges);
        else
            read_old_ranges(unit, function.number(Attribute::ranges), base, ranges);
    }
}

std::optional<StaticLocation> static_location(const Entry &variable) {
    using enum Claim::Form;
    if (!variable.has(Attribute::location)) return std::nullopt;
    const Value expression = variable.value(Attribute::location);
    if (!expression.is_block()) return std::nullopt;
    const UnitView &view = variable.view();
    ByteReader reader(expression.block(), view.order, "a DWARF expression");
    StaticLocation location;
    unsigned operation = next_operation(reader);
    for (; operation == DW_OP_piece; operation = next_operation(reader)) { // a part that was optimised away
        reader.uleb();
        location.form = transformed;
    }
    const bool is_address = operation == DW_OP_addr || operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index;
    if (operation == DW_OP_addr)
        location.address = reader.number(view.unit->address_size);
    else if (is_address || operation == DW_OP_constx || operation == DW_OP_GNU_const_index)
        location.address = view.address_at(reader.uleb());
    else if (const std::optional<uint64_t> constant = read_constant(operation, reader))
        location.address = *constant;
    else
        return std::nullopt;

    operation = next_operation(reader);
    if (operation == DW_OP_form_tls_address || operation == DW_OP_GNU_push_tls_address) {
        location.form = reader.at_end() && location.form == plain ? thread_offset : transformed;
        return location;
    }
    if (operation == DW_OP_plus_uconst) {
        location.address += reader.uleb();
        if (location.form == plain) location.form = merged;
        operation = next_operation(reader);
    }
    // With DW_OP_stack_value the address is what a pointer holds, and the pointer itself is nowhere.
    if (!is_address || operation == DW_OP_stack_value) return std::nullopt;
    if (operation != 0) location.form = transformed;
    return location;
}

std::optional<MemberLocation> member_location(const Entry &member) {
    if (!member.has(Attribute::data_member_location)) return MemberLocation{};
    const Value value = member.value(Attribute::data_member_location);
    if (value.is_constant()) return MemberLocation{value.number};
    if (!value.is_block()) return std::nullopt;
    ByteReader reader(value.block(), member.view().order, "a DWARF expression");
    const auto rest_is = [&](std::initializer_list<uint8_t> operations) {
        return std::ranges::equal(reader.rest(), operations);
    };
    const unsigned first = next_operation(reader);
    if (first == DW_OP_plus_uconst) {
        const uint64_t offset = reader.uleb();
        return reader.at_end() ? std::optional(MemberLocation{offset}) : std::nullopt;
    }
    const bool is_virtual = first == DW_OP_dup && next_operation(reader) == DW_OP_deref;
    const std::optional<uint64_t> constant = read_constant(is_virtual ? next_operation(reader) : first, reader);
    const bool is_known = is_virtual ? rest_is({DW_OP_minus, DW_OP_deref, DW_OP_plus}) : rest_is({DW_OP_plus});
    return constant && is_known ? std::optional(MemberLocation{*constant, is_virtual}) : std::nullopt;
}

} // namespace alvis::dwarf
