#include "converter/btf/piece.hpp"

#include <algorithm>

#include "converter/support/error.hpp"

namespace alvis::btf {
namespace {

constexpr std::string_view what = "its BTF";

std::endian order_of(Bytes bytes) { return bytes[0] == magic >> 8 ? std::endian::big : std::endian::little; }

struct Parts {
    explicit Parts(Bytes bytes) {
        if (!is_btf(bytes)) fail("not BTF; give a raw BTF file or a binary with a .BTF section");
        ByteReader header(slice_from(bytes, 4, what), order_of(bytes), what);
        const uint64_t size = header.number(4);
        const Bytes body = rest = slice_from(bytes, size, what);
        const auto part = [&] {
            const uint64_t offset = header.number(4);
            const Bytes found = slice(body, offset, header.number(4), what);
            rest = rest.last(std::min(rest.size(), body.size() - offset - found.size()));
            return found;
        };
        types = part();
        strings = part();
        if (size >= header_size + 8) layouts = part();
    }

    Bytes types;
    Bytes strings;
    Bytes layouts; // lets a reader step over the kinds that it does not know
    Bytes rest;
};

[[noreturn]] void fail_unknown(TypeKind kind) {
    fail("its BTF has the unknown kind {}; convert from its DWARF instead", static_cast<unsigned>(kind));
}

uint64_t size_of_rest(TypeKind kind, uint64_t count, Bytes layouts) {
    using enum TypeKind;
    switch (kind) {
    case integer:
    case variable:
    case declaration_tag: return 4;
    case array: return 12;
    case structure:
    case union_type:
    case data_section:
    case enumeration64: return 12 * count;
    case enumeration:
    case prototype: return 8 * count;
    case pointer:
    case forward:
    case typedef_type:
    case volatile_type:
    case const_type:
    case restrict_type:
    case function:
    case floating:
    case type_tag: return 0;
    }
    // For each kind: the size of what follows the record once, that of each item, and two bytes of flags.
    const std::size_t row = static_cast<std::size_t>(kind) * 4;
    if (row + 4 > layouts.size()) fail_unknown(kind);
    return layouts[row] + (layouts[row + 1] * count);
}

} // namespace

bool is_btf(Bytes bytes) {
    return bytes.size() > 2 && load_number(bytes.first(2), order_of(bytes)) == magic && bytes[2] == version;
}

// A whole string table starts with the empty string, and a continued one does not.
bool is_split(Bytes bytes) {
    const Bytes strings = Parts(bytes).strings;
    return strings.empty() || strings[0] != 0;
}

Bytes Piece::append(Bytes bytes) {
    const Parts parts(bytes);
    if (!strings_.empty() && order_of(bytes) != order_)
        fail("its base has another byte order; give the kernel that it was built for as --btf-base");
    order_ = order_of(bytes);
    strings_.push_back(parts.strings);
    for (ByteReader reader(parts.types, order_, what); !reader.at_end();) {
        Record record{.name = reader.read<uint32_t>()};
        const auto info = reader.read<uint32_t>();
        record.kind = static_cast<TypeKind>(info >> 24 & 0x7f);
        record.flag = info >> 31 != 0;
        record.count = info & 0xff'ffff;
        record.size_or_type = reader.read<uint32_t>();
        record.rest = reader.take(size_of_rest(record.kind, record.count, parts.layouts));
        records_.push_back(record);
    }
    return parts.rest;
}

const Record &Piece::record(uint64_t id) const {
    if (id >= records_.size())
        fail("damaged: its BTF refers to type {}, which it lacks; if it is split BTF, name the right base with "
             "--btf-base",
             id);
    if (records_[id].kind > TypeKind::enumeration64) fail_unknown(records_[id].kind);
    return records_[id];
}

ByteReader Piece::rest_of(const Record &record) const { return {record.rest, order_, what}; }

std::string_view Piece::string(uint64_t offset) const {
    for (const Bytes strings : strings_) {
        if (offset < strings.size()) return string_at(strings, offset, what);
        offset -= strings.size();
    }
    fail("damaged: a name lies outside its BTF; if it is split BTF, name the right base with --btf-base");
}

bool Piece::has_narrow_pointer(const Record &structure) const {
    uint64_t end_if_wide = 0; // of the last member, if it is a pointer
    for (ByteReader rest = rest_of(structure); !rest.at_end();) {
        rest.take(4);
        const bool is_pointer = record(rest.number(4)).kind == TypeKind::pointer;
        const uint64_t offset = rest.number(4) & (structure.flag ? max_bit_field_offset : UINT32_MAX);
        if (offset < end_if_wide) return true;
        end_if_wide = is_pointer ? offset + 64 : 0;
    }
    return uint64_t{structure.size_or_type} * 8 < end_if_wide;
}

uint8_t Piece::pointer_size() const {
    for (const Record &record : records_)
        if (const std::string_view name = record.kind == TypeKind::integer ? string(record.name) : "";
            name == "long" || name == "long int" || name == "unsigned long" || name == "long unsigned int")
            return record.size_or_type == 4 ? 4 : 8;
    const bool is_narrow = std::ranges::any_of(records_, [&](const Record &record) {
        return record.kind == TypeKind::structure && has_narrow_pointer(record);
    });
    return is_narrow ? 4 : 8;
}

} // namespace alvis::btf
