#include "converter/dwarf/file.hpp"

#include <dwarf.h>

#include <algorithm>

#include "converter/support/error.hpp"

namespace alvis::dwarf {

void fail_damaged(std::string_view what) { fail("damaged DWARF: {}; build the file again", what); }

File::File(std::shared_ptr<const ObjectFile> object, const LoadOptions &options, std::unique_ptr<File> alternate)
    : object_(std::move(object)), loaded_(*object_, options), alternate_(std::move(alternate)),
      is_split_(options.is_split) {
    if (sections()[SectionId::info].empty()) return; // it is streamed, or an alternate file has only strings
    const Libdw libdw(sections());
    const auto find_units = [&] {
        for (const UnitHeader &header : libdw.units(SectionId::info)) units_.emplace_back(header, *this);
    };
    // The time goes on mapping a page for each header, which another thread can do from the far end.
    constexpr std::size_t piece = 1 << 20;
    Bytes unmapped = sections()[SectionId::info];
    with_spare_time(unmapped.size() > 4 * piece ? options.jobs : Jobs{1}, find_units, [&] {
        if (unmapped.size() < piece) return false;
        map_in_at_once(unmapped.last(piece));
        unmapped = unmapped.first(unmapped.size() - piece);
        return true;
    });
    info_unit_count_ = units_.size();
    for (const UnitHeader &header : libdw.units(SectionId::types)) units_.emplace_back(header, *this);
    for (const Unit &unit : units_)
        if (unit.unit_type == DW_UT_type) type_units_.emplace(unit.id, &unit);
    read_package_index(SectionId::cu_index);
    read_package_index(SectionId::tu_index);
    find_shared_abbreviations();
}

// DWARF 5, section 7.3.5. libdw 0.188 does not read packages.
void File::read_package_index(SectionId section) {
    if (sections()[section].empty()) return;
    constexpr std::string_view what = "the index of a DWARF package";
    const std::endian order = sections().order;
    ByteReader reader(sections()[section], order, what);
    const bool is_version_5 = reader.number(4) != 2;
    const uint64_t columns = reader.number(4);
    const uint64_t rows = reader.number(4);
    const uint64_t slots = reader.number(4);
    constexpr uint64_t max_columns = 16;
    if (columns > max_columns) fail_cut_short(what);
    ByteReader ids(reader.take(slots * 8), order, what);
    ByteReader row_numbers(reader.take(slots * 4), order, what);
    const Bytes kinds = reader.take(columns * 4);
    const Bytes offsets = reader.take(rows * columns * 4);

    for (uint64_t slot = 0; slot < slots; slot++) {
        const uint64_t id = ids.number(8);
        const uint64_t row = row_numbers.number(4);
        if (row == 0) continue;
        const auto start_of = [&](uint64_t kind) -> uint64_t {
            for (uint64_t column = 0; column < columns; column++)
                if (load_number(kinds.subspan(column * 4, 4), order) == kind)
                    return load_number(slice(offsets, (((row - 1) * columns) + column) * 4, 4, what), order);
            return 0;
        };
        const bool is_type = section == SectionId::tu_index;
        // The constructor is still at work on its own units.
        auto &unit = const_cast<Unit &>(is_type ? type_unit(id) : unit_holding(start_of(DW_SECT_INFO)));
        unit.abbreviation_offset += unit.abbreviations_start = start_of(DW_SECT_ABBREV);
        unit.line_start = start_of(DW_SECT_LINE);
        unit.str_offsets_start = start_of(DW_SECT_STR_OFFSETS);
        if (is_version_5) unit.rnglists_start = start_of(DW_SECT_RNGLISTS);
        if (!is_type) split_units_.emplace(id, &unit);
    }
}

void File::find_shared_abbreviations() {
    std::unordered_map<uint64_t, Unit *> first_users;
    for (Unit &unit : units_) {
        Unit &first = *first_users.emplace(unit.abbreviation_offset, &unit).first->second;
        if (&first == &unit || form_sizes_of(first, sections().order) != form_sizes_of(unit, sections().order))
            continue;
        if (first.shared_abbreviations == nullptr) first.shared_abbreviations = &shared_abbreviations_.emplace_back();
        unit.shared_abbreviations = first.shared_abbreviations;
    }
}

const File &File::alternate() const {
    if (!alternate_) fail_damaged("it refers to an alternate file, and names none");
    return *alternate_;
}

const Unit &File::unit_holding(uint64_t info_offset) const {
    const auto end = units_.begin() + static_cast<std::ptrdiff_t>(info_unit_count_);
    const auto after = std::ranges::upper_bound(units_.begin(), end, info_offset, {}, &Unit::offset);
    if (after == units_.begin() || info_offset - after[-1].offset >= after[-1].bytes.size())
        fail_damaged("a reference leads out of .debug_info");
    return after[-1];
}

const Unit &File::type_unit(uint64_t signature) const {
    const auto found = type_units_.find(signature);
    if (found == type_units_.end()) fail_damaged(fmt::format("the type unit {:#018x} is missing", signature));
    return *found->second;
}

const Unit *File::split_unit(uint64_t id) const {
    const auto found = split_units_.find(id);
    return found != split_units_.end() ? found->second : nullptr;
}

} // namespace alvis::dwarf
