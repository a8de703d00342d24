#include "converter/dwarf/unit_index.hpp"

#include <utility>

#include "converter/support/error.hpp"

namespace alvis::dwarf {
namespace {

Language language_of(const Entry &root) {
    // Codes from after DWARF 5, which elfutils 0.188 does not name.
    constexpr uint64_t cxx17 = 0x2a;
    constexpr uint64_t cxx20 = 0x2b;
    constexpr uint64_t c17 = 0x2c;
    constexpr uint64_t assembly = 0x31;
    constexpr uint64_t cxx23 = 0x3a;
    constexpr uint64_t c23 = 0x3e;
    switch (root.number(Attribute::language)) {
    case 0: return Language::unstated;
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case c17:
    case c23:
    case DW_LANG_ObjC:
    case DW_LANG_OpenCL: return Language::c;
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case cxx17:
    case cxx20:
    case cxx23:
    case DW_LANG_ObjC_plus_plus: return Language::cxx;
    case DW_LANG_Mips_Assembler:
    case assembly: return Language::assembly;
    default: return Language::other;
    }
}

} // namespace

void UnitIndex::open(const Unit &unit, AbbreviationCompiler &compiler, const UnitIndex *skeleton) {
    if (unit.bytes.size() >= none) fail("it has a DWARF unit of more than 4 GiB; split the source file");
    const File &file = *unit.file;
    const auto read_table = [&](AbbreviationTable &table) -> AbbreviationTable & {
        compiler.read_table(file.sections()[SectionId::abbrev], unit.abbreviation_offset,
                            form_sizes_of(unit, file.sections().order), table);
        return table;
    };
    const auto read_shared_table = [&] {
        auto table = std::make_shared<AbbreviationTable>();
        read_table(*table);
        return table;
    };
    const AbbreviationTable &table = unit.shared_abbreviations != nullptr
                                         ? unit.shared_abbreviations->get(read_shared_table)
                                         : read_table(own_abbreviations_);
    view_ = {.unit = &unit,
             .begin = unit.bytes.data(),
             .end = unit.bytes.data() + unit.bytes.size(),
             .abbreviations = table.by_code,
             .briefs = table.briefs.data(),
             .order = file.sections().order,
             .strings = file.sections()[SectionId::str]};
    skeleton_ = skeleton;
    has_far_origins_ = table.has_far_origins;
    row_count_ = 0;
    ranks_.clear();
    has_imports_ = false;
    root_ = Entry(view_, view_.begin + unit.header_size);
    if (!root_) fail_damaged("a unit has no entries");
    language_ = language_of(root_);
    find_bases();
}

void UnitIndex::find_bases() {
    const Sections &sections = unit().file->sections();
    const auto from = [](Bytes section, uint64_t start) {
        return start <= section.size() ? section.subspan(start) : Bytes();
    };
    // A split unit states no base: its offsets follow the section's header, which DWARF 5 brought.
    const uint64_t header_size = unit().version >= 5 ? 2 * uint64_t{unit().offset_size} : 0;
    view_.string_offsets = from(sections[SectionId::str_offsets],
                                unit().str_offsets_start + root_.number(Attribute::str_offsets_base, header_size));
    view_.addresses = skeleton_ != nullptr ? skeleton_->view_.addresses
                                           : from(sections[SectionId::addr], root_.number(Attribute::addr_base));
}

void UnitIndex::scan(Depth how_deep) {
    depth_ = how_deep;
    if (!root_.abbreviation().has_children) return;
    ranks_.assign((unit().bytes.size() / 32) + 1, {});
    // Room for as many as there is likely to be, to start with.
    rows_.resize(std::max(rows_.size(), unit().bytes.size() / 64));
    add_rows(how_deep == Depth::quick ? static_cast<uint8_t>(language_) : 0);
    uint32_t rows_before = 0;
    for (Rank &rank : ranks_)
        rank.rows_before = std::exchange(rows_before, rows_before + static_cast<uint32_t>(std::popcount(rank.starts)));
}

void UnitIndex::add_rows(uint8_t skipped) {
    constexpr std::size_t max_nesting = 1024;
    struct Level {
        uint32_t scope;
        uint32_t parent;  // the row of the entry just above, which need be no scope; or `none`
        bool is_function; // the scope
    };
    std::array<Level, max_nesting> outer; // not cleared, which would cost more than scanning a type unit
    std::size_t depth = 0;
    Level level{none, none, false};
    uint32_t count = 0;
    const UnitView view = view_; // a local, which stores to the rows cannot alias
    Row *rows = rows_.data();
    std::size_t room = rows_.size();
    Rank *const ranks = ranks_.data();
    for (const uint8_t *position = root_.next(); position < view.end;) {
        const uint8_t *const start = position;
        const Brief *brief = &view.briefs[*start];
        __builtin_prefetch(start + 1024);
        if (brief->size != 0 && view.end - start > PlainLayout::max_size) [[likely]] {
            position += brief->size;
        } else {
            const Entry entry(view, start);
            position = entry.next();
            if (!entry) {
                if (depth == 0) break;
                level = outer[--depth];
                continue;
            }
            brief = &entry.abbreviation().brief;
        }
        Category category = brief->category;
        const unsigned flags = brief->flags;
        if (category > Category::function) {
            if (category == Category::template_parameter) {
                if (level.parent != none) rows[level.parent].is_template = true;
                category = Category::other;
            } else if (skipped != 0 && (flags & Brief::may_be_automatic) != 0 && level.is_function) {
                category = Category::other;
            }
            has_imports_ |= category == Category::import;
        }
        if (count == room) [[unlikely]] {
            rows_.resize(room += (room / 2) + 16);
            rows = rows_.data();
        }
        // Written whether it is wanted or not, which spares a branch.
        const auto offset = static_cast<uint32_t>(start - view.begin);
        const uint32_t is_row = category != Category::other ? 1 : 0;
        rows[count] = {offset, level.scope,      category,
                       false,  brief->plain.tag, (flags & Brief::may_be_declaration) != 0};
        ranks[offset / 32].starts |= is_row << (offset % 32);
        count += is_row;
        if ((flags & Brief::has_children) == 0) continue;
        if ((flags & skipped) != 0) {
            const uint64_t sibling = format::load<uint32_t>(position - 4);
            const bool is_sound = (flags & Brief::ends_in_sibling) != 0 &&
                                  sibling <= static_cast<uint64_t>(view.end - view.begin) &&
                                  view.begin + sibling >= position;
            position = is_sound ? view.begin + sibling : Entry(view_, start).after_children();
            for (std::size_t line = 1; line <= 4; line++) __builtin_prefetch(position + 1024 - (64 * line));
            continue;
        }
        if (depth == max_nesting) fail("its DWARF nests more than {} levels deep", max_nesting);
        outer[depth++] = level;
        level.parent = is_row != 0 ? count - 1 : none;
        if (category >= Category::record && category <= Category::function)
            level = {level.parent, level.parent, category == Category::function};
    }
    row_count_ = count;
}

} // namespace alvis::dwarf
