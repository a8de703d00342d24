#include "converter/prune/placement.hpp"

#include <elf.h>

#include <algorithm>

namespace alvis {
namespace {

using Evidence = Candidate::Evidence;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// Whether a linker symbol can be this DWARF name's. clang calls a function's static `function.name`.
bool is_named(std::string_view symbol, std::string_view name) {
    if (symbol.starts_with(name) && (symbol.size() == name.size() || symbol[name.size()] == '.')) return true;
    const std::string_view plain = name.substr(0, name.find('<'));
    if (symbol.starts_with("_Z")) return contains(symbol, std::to_string(plain.size()) + std::string(plain));
    const std::size_t dot = symbol.find('.');
    return dot != std::string_view::npos && SymbolName(symbol.substr(dot + 1)).stem == name;
}

// LTO merges the sources, and its symbol table names the merged file or none.
bool may_come_from(std::string_view file, std::string_view source) {
    file = file.substr(file.find_last_of('/') + 1);
    return file == source || file.empty() || file.starts_with('<') || file.ends_with(".o");
}

} // namespace

Evidence evidence_of(const Symbol &placed) {
    const bool is_extern = (placed.flags & ALVIS_SYMBOL_EXTERN) != 0;
    if ((placed.flags & ALVIS_SYMBOL_REMOVED) != 0) return is_extern ? Evidence::unused_declaration : Evidence::removed;
    return is_extern ? Evidence::declaration : Evidence::dwarf_address;
}

Placer::Found Placer::look_up(const Description &symbol, std::string_view source, const SymbolsByName &by_name) const {
    const bool is_static = symbol.has(ALVIS_SYMBOL_STATIC);
    if (is_static && source.empty()) return {};
    // An unmangled `count` is not `Widget::count`. Functions with C linkage are at home in any namespace.
    const bool is_scoped = symbol.linkage_name == NameId::none && graph_.scope(symbol.name) != NameId::none;
    if (is_scoped && !symbol.has(ALVIS_SYMBOL_FUNCTION)) return {};
    const std::string qualified = is_scoped && is_static ? graph_.qualified_name(symbol.name) : "";
    const std::string_view name = qualified.empty() ? graph_.leaf(symbol.linker_name()) : qualified;
    const LinkerSymbol *best = nullptr;
    bool is_known = false;
    bool is_tied = false;
    // A hidden global is local in the output, as a static is, but a global is the better match.
    const auto rank = [](const LinkerSymbol &each) { return (each.is_local ? 0 : 2) + (each.is_old_version ? 0 : 1); };
    by_name.for_each(SymbolName(name).stem, [&](const LinkerSymbol &each) {
        // gcc calls a function's static `name.1`.
        const bool is_demangled = each.name.starts_with("_Z") && !name.starts_with("_Z");
        const bool is_renamed = each.name != name && !contains(each.name, ".l") && !is_demangled;
        if (is_renamed || (is_static ? !each.is_local || !may_come_from(each.file, source)
                                     : is_demangled || (each.is_local && !each.is_hidden)))
            return;
        is_known = true;
        if (each.kind == LinkerSymbol::Kind::undefined || (best != nullptr && rank(each) < rank(*best))) return;
        is_tied = best != nullptr && rank(each) == rank(*best) && (is_tied || each.address != best->address);
        best = &each;
    });
    return {is_tied ? nullptr : best, is_known};
}

Placer::Verdict Placer::judge_code(const Description &function, Extent range, bool may_be_clone,
                                   const LinkerView &linker) const {
    const Section *section = linker.section_at(range.start);
    if (section == nullptr || !section->is_code) return Verdict::stale;
    const auto symbols = linker.by_address().at(range.start, code_hint_);
    const std::string_view name = graph_.leaf(function.linker_name());
    const auto verdict_of = [&](const LinkerSymbol &symbol) {
        return symbol.name != name && SymbolName(symbol.name).is_clone ? Verdict::clone : Verdict::entry;
    };
    Verdict verdict = Verdict::stale;
    for (const LinkerSymbol &symbol : symbols)
        if (verdict != Verdict::entry && is_named(symbol.name, name)) verdict = verdict_of(symbol);
    if (verdict != Verdict::stale || range.start == 0) return verdict;

    // A weak definition that lost keeps its code, but its name leads elsewhere.
    if (look_up(function, "", linker.by_name()).definition != nullptr)
        return symbols.empty() && may_be_clone ? Verdict::clone : Verdict::stale;
    for (const LinkerSymbol &symbol : symbols)
        if (symbol.size == range.size || symbol.size == 0) return verdict_of(symbol);
    // Local symbols may have been discarded. gold, though, leaves a dropped function's offset, which points anywhere.
    if (linker.by_address().is_inside_one(range.start) || section->name == ".init" || section->name.starts_with(".plt"))
        return Verdict::stale;
    return may_be_clone ? Verdict::clone : Verdict::entry;
}

bool Placer::place_code(Symbol &symbol, const Claim &claim, std::span<const Extent> ranges,
                        const LinkerView &linker) const {
    for (const Extent &stated : ranges) {
        const bool may_be_clone = claim.form == Claim::Form::inlinable_code || &stated != ranges.data();
        // Thumb code is called at an odd address, which only its symbol has.
        const bool is_thumb =
            linker.binary().target().machine == EM_ARM && !linker.by_address().at(stated.start | 1, code_hint_).empty();
        const Extent range{is_thumb ? stated.start | 1 : stated.start, stated.size};
        const Verdict verdict = judge_code(symbol, range, may_be_clone, linker);
        if (verdict == Verdict::entry && !symbol.entry)
            symbol.entry = range;
        else if (verdict != Verdict::stale && range.size != 0)
            symbol.other_code.push_back(range);
    }
    return symbol.entry || !symbol.other_code.empty();
}

bool Placer::place_data(Symbol &symbol, Claim::Form form, uint64_t address, const LinkerView &linker) const {
    using enum Claim::Form;
    const auto symbols =
        (form == thread_offset ? linker.by_thread_offset() : linker.by_address()).at(address, data_hint_);
    const std::string_view name = graph_.leaf(symbol.linker_name());
    const auto named =
        std::ranges::find_if(symbols, [&](const LinkerSymbol &each) { return is_named(each.name, name); });
    const uint64_t size = layouts_[symbol.type].size;
    if (named == symbols.end()) {
        // Without its symbol, only an address that no dropped variable could have is believed.
        if (address == 0 || look_up(symbol, "", linker.by_name()).definition != nullptr) return false;
        const Section *section = linker.section_at(address);
        const bool is_plausible =
            form == thread_offset ? linker.lacks_locals() : section != nullptr && !section->is_code;
        if (!is_plausible || (form == transformed && !linker.lacks_locals())) return false;
        if (form == plain && symbols.empty() && linker.by_address().is_inside_one(address)) return false;
    }
    if (form == thread_offset) symbol.flags |= ALVIS_SYMBOL_THREAD_LOCAL;
    const uint64_t stored = named != symbols.end() ? (*named).size : 0;
    // clang may shrink a static under its own name; it must not be read as its declared type.
    if (form != transformed && (stored == 0 || stored >= size))
        symbol.entry = {address, size != 0 && stored == 0 ? size : stored};
    return true;
}

// Notes the section, and makes the addresses relative to the module.
void Placer::finish(Symbol &symbol, const LinkerView &linker) {
    if ((symbol.flags & ALVIS_SYMBOL_THREAD_LOCAL) != 0) {
        const uint64_t start = linker.binary().thread_local_base();
        if (symbol.entry && symbol.entry->start >= start) symbol.entry->start -= start;
        return;
    }
    const uint64_t base = linker.binary().image_base();
    for (Extent &extent : symbol.other_code) extent.start -= base;
    if (!symbol.entry) return;
    const Section *section =
        (symbol.flags & ALVIS_SYMBOL_FUNCTION) == 0 ? linker.section_at(symbol.entry->start) : nullptr;
    if (section != nullptr) {
        if (section != last_section_.first) last_section_ = {section, writer_.name(section->name)};
        symbol.placement = {last_section_.second, symbol.entry->start - section->address, symbol.entry->size};
    }
    symbol.entry->start -= base;
}

Evidence Placer::place(Symbol &symbol, const Claim &claim, const UnitFacts &facts, const LinkerView &linker) {
    using enum Claim::Form;
    const std::span<const Extent> ranges = std::span(facts.ranges).subspan(claim.first_range, claim.range_count);
    const bool is_code = claim.form == code || claim.form == inlinable_code;
    const bool is_present =
        claim.form != nowhere &&
        (is_code ? place_code(symbol, claim, ranges, linker) : place_data(symbol, claim.form, ranges[0].start, linker));
    if (!is_present) {
        const Evidence evidence = place_by_name(symbol, claim.form != transformed ? graph_.leaf(facts.source) : "",
                                                linker.by_name(), &linker);
        if (claim.form == thread_offset) symbol.flags |= ALVIS_SYMBOL_THREAD_LOCAL;
        return evidence;
    }
    symbol.flags &= ~ALVIS_SYMBOL_EXTERN;
    finish(symbol, linker);
    return Evidence::dwarf_address;
}

Evidence Placer::place_by_name(Symbol &symbol, std::string_view source, const SymbolsByName &by_name,
                               const LinkerView *linker) {
    const bool is_declaration = (symbol.flags & ALVIS_SYMBOL_EXTERN) != 0;
    const auto [found, is_known] = look_up(symbol, source, by_name);
    if (found == nullptr) {
        // An inline definition whose calls went to another module's copy is as good as a declaration.
        symbol.flags |=
            is_known && (symbol.flags & ALVIS_SYMBOL_STATIC) == 0 ? ALVIS_SYMBOL_EXTERN : ALVIS_SYMBOL_REMOVED;
        return evidence_of(symbol);
    }
    symbol.flags &= ~ALVIS_SYMBOL_EXTERN;
    if (found->kind == LinkerSymbol::Kind::thread_local_data) symbol.flags |= ALVIS_SYMBOL_THREAD_LOCAL;
    if (linker != nullptr && found->kind != LinkerSymbol::Kind::indirect) {
        const bool is_function = (symbol.flags & ALVIS_SYMBOL_FUNCTION) != 0;
        const Section *section = linker->section_at(found->address);
        const bool fits = is_function ? section != nullptr && section->is_code
                                      : (section != nullptr || found->kind != LinkerSymbol::Kind::ordinary) &&
                                            (found->size == 0 || found->size >= layouts_[symbol.type].size);
        if (fits) symbol.entry = {found->address, found->size};
        finish(symbol, *linker);
    }
    return is_declaration ? Evidence::declaration : Evidence::linker_name;
}

} // namespace alvis
