#include "converter/dwarf/unit_worker.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "converter/support/error.hpp"

namespace alvis::dwarf {
namespace {

// Compilers make these up to index arrays with.
bool is_index_type(const Entry &entry) {
    const std::string_view name = entry.text(Attribute::name);
    return name == "__ARRAY_SIZE_TYPE__" || name == "sizetype" || name.starts_with("DW_ATE_");
}

// What ALVIS_TYPE_OF declares beside a marker on Apple's targets.
bool is_marker_anchor(const Entry &entry) { return entry.text(Attribute::name).starts_with("alvis_marker_"); }

// From -g1 or -gline-tables-only. Read as it stands, it would make every variable void and take every parameter away.
bool lacks_types(const UnitIndex &unit) {
    if (std::ranges::any_of(unit.rows(), [](const UnitIndex::Row &row) { return row.category <= Category::record; }))
        return false;
    const std::string_view producer = unit.root().text(Attribute::producer);
    const bool is_clang = Producer(producer).is_clang();
    const UnitIndex &with_code = unit.skeleton() != nullptr ? *unit.skeleton() : unit;
    bool has_signs = is_clang ? with_code.root().has_any(Attribute::low_pc, Attribute::ranges)
                              : producer.find(" -g1") != std::string_view::npos;
    for (uint32_t row = 0; row < unit.rows().size(); row++) {
        const Entry entry = unit.entry(row);
        const Category category = entry.abbreviation().category;
        if (category == Category::import || entry.has_any(Attribute::type, Attribute::prototyped)) return false;
        if (entry.has(Attribute::abstract_origin) && entry.value(Attribute::abstract_origin).form == DW_FORM_ref_addr)
            return false;
        if (is_clang && entry.has(Attribute::external)) return false;
        has_signs |=
            category == Category::variable && !entry.has_any(Attribute::specification, Attribute::abstract_origin);
    }
    return has_signs;
}

} // namespace

std::vector<const Unit *> unread_type_units(const File &file, const Globs &sources) {
    std::vector<const Unit *> unread;
    if (std::ranges::count(file.units(), DW_UT_type, &Unit::unit_type) == 0) return unread;
    // A note in a class body is a static member, which is found only when its type unit is read in full.
    const bool reads_all =
        !sources.empty() ||
        std::ranges::any_of(std::array{SectionId::str, SectionId::info, SectionId::types},
                            [&](SectionId section) { return mentions(file.sections()[section], "alvis_note_"); });
    for (const Unit &unit : file.units())
        if (unit.unit_type == DW_UT_type && &file.type_unit(unit.id) == &unit &&
            (!unit.shared_index.is_built() || reads_all))
            unread.push_back(&unit);
    return unread;
}

void UnitWorker::start_file(const File &file) {
    file_ = &file;
    types_.use_strings_of(file);
    chosen_files_.clear();
}

void UnitWorker::read_compile_unit(const Unit &unit, const SplitFiles &split_files, UnitResults &results) {
    if (is_empty(unit)) return;
    index_.open(unit, types_.compiler());
    // A partial unit is read as part of each unit that imports it.
    if (index_.root().tag() == DW_TAG_partial_unit) return;
    if (!SplitFiles::is_skeleton(index_)) return read_opened(index_, results);

    const std::unique_ptr<File> own_file = split_files.open(index_, split_index_, types_.compiler());
    const File &split_file = *split_index_.unit().file;
    in_file(split_file.object().name(), [&] {
        if (file_ != &split_file) start_file(split_file);
        read_opened(split_index_, results);
        if (own_file) read_type_units(unread_type_units(split_file, sources_), results);
    });
    if (own_file) start_file(*unit.file);
}

void UnitWorker::read_opened(UnitIndex &unit, UnitResults &results) {
    if (unit.language() == Language::assembly) return;
    if (unit.language() == Language::other) {
        results.units.emplace_back();
        results.facts.push_back({.foreign_units = 1});
        return;
    }
    unit.scan(UnitIndex::Depth::quick);
    if (lacks_types(unit)) {
        results.units.emplace_back();
        results.facts.push_back({.typeless_units = 1});
        return;
    }
    begin(unit, unit);
    std::vector<KeyRange> ranges{{0, static_cast<uint32_t>(unit.rows().size())}};
    add_imported_units(ranges);
    read_entries(std::move(ranges), results);
}

void UnitWorker::read_type_units(std::span<const Unit *const> units, UnitResults &results) {
    if (units.empty()) return;
    const UnitIndex &first = types_.shared_index(*units.front());
    begin(first, first);
    std::vector<KeyRange> ranges;
    for (const Unit *unit : units)
        if (const UnitIndex &index = types_.shared_index(*unit); index.language() != Language::other)
            ranges.push_back({types_.load(*unit), static_cast<uint32_t>(index.rows().size())});
    read_entries(std::move(ranges), results);
}

// `origin` is the unit whose source the entries come from.
void UnitWorker::begin(const UnitIndex &unit, const UnitIndex &origin) {
    const Entry &root = origin.root();
    // With a kernel's flags it is a long text, and nearly always that of the unit before.
    if (const std::string_view text = root.text(Attribute::producer); !text.empty() && text != producer_text_)
        compile_unit_producer_ = Producer(producer_text_ = text);
    current_ = &unit;
    types_.set_origin(file_->object().target(), compile_unit_producer_);
    types_.begin(unit, origin.language() == Language::c ? Language::c : Language::cxx);
    const std::string_view source = root.text(Attribute::name);
    facts_.descriptions = symbols_.descriptions();
    facts_.source = types_.writer().name(source.substr(source.find_last_of("/\\") + 1));
    facts_.is_cxx = types_.language() == Language::cxx;
    facts_.is_from_clang = compile_unit_producer_.is_clang();
}

void UnitWorker::finish(UnitResults &results) {
    results.units.push_back(types_.finish_unit());
    facts_.opaque_types = types_.take_opaque_count();
    results.facts.push_back(facts_); // a copy has no spare capacity
    UnitFacts next{.described = std::move(facts_.described),
                   .claims = std::move(facts_.claims),
                   .ranges = std::move(facts_.ranges)};
    next.described.clear();
    next.claims.clear();
    next.ranges.clear();
    facts_ = std::move(next);
}

void UnitWorker::add_imported_units(std::vector<KeyRange> &ranges) {
    std::unordered_set<const Unit *> seen;
    if (!current_->has_imports()) return;
    for (std::size_t next = 0; next < ranges.size(); next++)
        for (uint32_t key = ranges[next].first, end = key + ranges[next].count; key < end; key++) {
            if (types_.row(Key{key}).category != Category::import) continue;
            const Entry import = types_.entry(Key{key});
            if (!import.has(Attribute::import)) continue;
            const Unit &unit = *Session::target_of(import, import.value(Attribute::import)).unit;
            if (!seen.insert(&unit).second) continue;
            // gcc's LTO units import compile units, which are read on their own.
            if (const UnitIndex &index = types_.shared_index(unit); index.root().tag() == DW_TAG_partial_unit)
                ranges.push_back({types_.load(unit), static_cast<uint32_t>(index.rows().size())});
        }
}

// After LTO, one unit has the code of many, and refers to them for the rest.
const Unit *UnitWorker::lto_origin(Key key) {
    const Entry entry = types_.entry(key);
    if (!entry.has(Attribute::abstract_origin)) return nullptr;
    const Value origin = entry.value(Attribute::abstract_origin);
    if (origin.form != DW_FORM_ref_addr) return nullptr;
    const Unit *unit = Session::target_of(entry, origin).unit;
    const Entry &root = types_.shared_index(*unit).root();
    return unit != &current_->unit() && root.tag() == DW_TAG_compile_unit ? unit : nullptr;
}

std::vector<UnitWorker::Key> &UnitWorker::symbols_in(KeyRange range) {
    symbol_keys_.clear();
    if (range.count == 0) return symbol_keys_;
    const std::span<const UnitIndex::Row> rows = types_.index_of(Key{range.first}).rows();
    for (uint32_t index = 0; index < rows.size(); index++) {
        const UnitIndex::Row &row = rows[index];
        if (row.category != Category::function && row.category != Category::variable) continue;
        // A member function counts only where it is defined.
        if (row.category == Category::variable || !row.may_be_declaration || row.parent == UnitIndex::none ||
            rows[row.parent].category != Category::record)
            symbol_keys_.push_back(Key{range.first + index});
    }
    return symbol_keys_;
}

void UnitWorker::read_entries(std::vector<KeyRange> ranges, UnitResults &results) {
    // What comes from another source file is read in a session of its own, where each name means one type.
    std::map<uint64_t, std::pair<const Unit *, std::vector<Key>>> by_origin;
    // Types go first, in the file's order. That is much the same in every unit, which the processor's caches reward.
    for (const KeyRange &range : ranges)
        for (uint32_t index = range.first, end = index + range.count; index < end; index++) {
            if (sources_.empty()) index = types_.keep_plain_types(index, end);
            if (index != end) read_other(Key{index});
        }
    for (const KeyRange &range : ranges) {
        std::vector<Key> &keys = symbols_in(range);
        if (range.first == 0 && current_->has_far_origins())
            std::erase_if(keys, [&](Key key) {
                const Unit *origin = lto_origin(key);
                if (origin != nullptr)
                    by_origin.try_emplace(origin->offset, origin, std::vector<Key>())
                        .first->second.second.push_back(key);
                return origin != nullptr;
            });
        read_symbols(keys);
    }
    finish(results);

    const UnitIndex &unit = *current_;
    for (const auto &[offset, group] : by_origin) {
        if (lacks_types(types_.shared_index(*group.first))) continue;
        begin(unit, types_.shared_index(*group.first));
        read_symbols(group.second);
        finish(results);
    }
}

void UnitWorker::read_symbols(std::span<const Key> keys) {
    while (!keys.empty()) {
        const std::span<const Key> some = keys.first(std::min(keys.size(), SymbolReader::prefetched_at_once));
        symbols_.prefetch(some);
        for (const Key key : some) read_symbol(key);
        keys = keys.subspan(some.size());
    }
}

void UnitWorker::read_symbol(Key key) {
    const bool is_function = types_.row(key).category == Category::function;
    const bool is_added = is_function ? symbols_.read_function(key, facts_) : symbols_.read_variable(key, facts_);
    if (is_added && is_from_chosen_source(key))
        facts_.of_chosen_source.push_back(static_cast<uint32_t>(facts_.described.size() - 1));
}

void UnitWorker::read_other(Key key) {
    const Category category = types_.row(key).category;
    if (category == Category::name_space) {
        if (types_.entry(key).flag(Attribute::export_symbols))
            facts_.inline_namespaces.push_back(types_.qualified_name(key));
    } else if (category <= Category::record) {
        const bool is_made_up = category == Category::base
                                    ? is_index_type(types_.entry(key))
                                    : category == Category::enumeration && compile_unit_producer_.is_clang() &&
                                          is_marker_anchor(types_.entry(key));
        if (!is_made_up) types_.keep(key);
        if (is_from_chosen_source(key)) facts_.of_chosen_source.push_back(types_.add_root(types_.refer(key)));
    }
}

bool UnitWorker::is_from_chosen_source(Key key) {
    if (sources_.empty()) return false;
    if (!types_.entry(key).has(Attribute::decl_file)) key = types_.naming_entry(key);
    const Entry entry = types_.entry(key);
    if (!entry.has(Attribute::decl_file)) return false;
    // A split unit counts files in its skeleton's table.
    const UnitIndex &holder = types_.index_of(key);
    const Unit &unit = (holder.skeleton() != nullptr ? *holder.skeleton() : holder).unit();
    const auto [chosen, is_new] = chosen_files_.try_emplace(&unit);
    if (is_new) {
        Sections sections = unit.file->sections();
        sections[SectionId::abbrev] =
            sections[SectionId::abbrev].subspan(std::min(unit.abbreviations_start, sections[SectionId::abbrev].size()));
        sections[SectionId::info] = sections[SectionId::types] = unit.bytes;
        sections[SectionId::line] = slice_from(sections[SectionId::line], unit.line_start, ".debug_line.dwo");
        const std::filesystem::path folder =
            (holder.skeleton() != nullptr ? *holder.skeleton() : holder).root().text(Attribute::comp_dir);
        for (const std::string &path : Libdw(sections).source_files(unit))
            chosen->second.push_back(sources_.matches_path(folder / path));
    }
    const uint64_t file = entry.number(Attribute::decl_file);
    return file < chosen->second.size() && chosen->second[file];
}

} // namespace alvis::dwarf
