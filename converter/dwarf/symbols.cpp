#include "converter/dwarf/symbols.hpp"

#include "converter/dwarf/locations.hpp"

namespace alvis::dwarf {
namespace {

void add_claim(UnitFacts &facts, uint32_t root, Claim::Form form, std::size_t first_range) {
    facts.claims.push_back(
        {root, form, static_cast<uint32_t>(first_range), static_cast<uint32_t>(facts.ranges.size() - first_range)});
}

// With a virtual base, the constructor of a subobject takes one more argument than the source shows.
bool takes_vtable_table(const Entry &function, const TypeReader::Parameters &declared) {
    if (!declared.starts_with_this || !function.has_any(Attribute::low_pc, Attribute::ranges)) return false;
    std::size_t count = 0;
    for (const Entry &child : Children(function)) count += child.tag() == DW_TAG_formal_parameter ? 1 : 0;
    return count > declared.names.size();
}

} // namespace

SymbolReader::Lineage::Lineage(Session &session, Session::Key key) : abstract_key_(key), last_key_(key) {
    entries_[0] = session.entry(key);
    while (last().has_any(Attribute::abstract_origin, Attribute::specification)) {
        const bool is_instance = last().has(Attribute::abstract_origin);
        const Session::Key next =
            session.follow(last(), is_instance ? Attribute::abstract_origin : Attribute::specification);
        if (next == Session::no_key) return;
        if (size_ == entries_.size()) fail_damaged("declarations refer to each other in a ring");
        if (is_instance) std::tie(abstract_, abstract_key_) = std::pair(size_, next);
        entries_[size_++] = session.entry(last_key_ = next);
    }
}

const Entry &SymbolReader::Lineage::with(Attribute attribute) const {
    for (std::size_t i = 0; i + 1 < size_; i++)
        if (entries_[i].has(attribute)) return entries_[i];
    return last();
}

SymbolReader::Prefix SymbolReader::prefix_of(NameId name, const Entry &entry, Attribute attribute) {
    if (index_of(name) >= prefixes_.size()) prefixes_.resize(std::size_t{index_of(name)} * 2 + 1);
    Prefix &prefix = prefixes_[index_of(name)];
    if (prefix != Prefix::unknown) return prefix;
    const std::string_view leaf = entry.text(attribute);
    if (leaf.starts_with("_Z")) return prefix = Prefix::mangled;
    if (leaf.starts_with("__builtin_")) return prefix = Prefix::builtin;
    // include/alvis/markers.h declares these.
    if (leaf.starts_with("alvis_note_")) return prefix = Prefix::note;
    if (leaf.starts_with("alvis_marker_")) return prefix = Prefix::type_of_marker;
    return prefix = leaf.starts_with("alvis_keep_") ? Prefix::keep_marker : Prefix::none;
}

void SymbolReader::prefetch(std::span<const Session::Key> keys) {
    std::array<const char *, prefetched_at_once> texts;
    std::size_t count = 0;
    for (const Session::Key key : keys) {
        Entry entry = types_.entry(key);
        if (types_.row(key).category == Category::variable && types_.row(key).parent != UnitIndex::none) continue;
        if (entry.has(Attribute::specification) && !entry.has(Attribute::linkage_name))
            entry = types_.follow_anywhere(entry, Attribute::specification);
        texts[count++] = entry.string(entry.has(Attribute::linkage_name) ? Attribute::linkage_name : Attribute::name);
        types_.string_names().prefetch(texts[count - 1]);
        if (types_.row(key).category == Category::variable) __builtin_prefetch(texts[count - 1]);
    }
    std::array<NameId, prefetched_at_once> names;
    types_.name_all(std::span(texts).first(count), names);
    descriptions_->prefetch(std::span(names).first(count));
}

uint16_t SymbolReader::flags_of(const Lineage &lineage) const {
    unsigned flags = lineage.flag(Attribute::external) ? 0 : ALVIS_SYMBOL_STATIC;
    if (lineage.own().flag(Attribute::declaration)) flags |= ALVIS_SYMBOL_EXTERN;
    const Session::Key outer = types_.parent(lineage.last_key());
    if (outer != Session::no_key && types_.row(outer).category == Category::record) {
        const uint8_t access = types_.access_of(lineage.last(), types_.entry(outer).tag());
        if (access != 0) flags |= access == ALVIS_MEMBER_PRIVATE ? ALVIS_SYMBOL_PRIVATE : ALVIS_SYMBOL_PROTECTED;
    }
    return static_cast<uint16_t>(flags);
}

void SymbolReader::describe(uint32_t root, Description &symbol, const Lineage &lineage,
                            const TypeReader::Parameters &parameters, UnitFacts &facts) {
    const std::size_t first = types_.first_item();
    for (const auto &[parameter, number] : parameters.with_tags) types_.push_annotations(parameter, number);
    types_.push_annotations(lineage.abstract(), 0);
    facts.has_symbol_tags |= types_.first_item() != first;
    if (const Entry &linked = lineage.with(Attribute::linkage_name); linked.has(Attribute::linkage_name)) {
        symbol.linkage_name = types_.name(linked, Attribute::linkage_name, NameId::none);
        if (symbol.has(ALVIS_SYMBOL_FUNCTION) &&
            prefix_of(symbol.linkage_name, linked, Attribute::linkage_name) == Prefix::mangled)
            symbol.flags |= ALVIS_SYMBOL_OVERLOADABLE;
    }
    facts.described.resize(root);
    facts.described.push_back(descriptions_->add(symbol, parameters.names, types_.items_from(first)));
    types_.drop_items(first);
}

bool SymbolReader::read_function(Session::Key key, UnitFacts &facts) {
    const Entry own = types_.entry(key);
    const bool is_declaration = own.flag(Attribute::declaration);
    const Lineage lineage(types_, key);
    if (is_declaration && (!own.flag(Attribute::external) || own.flag(Attribute::artificial))) return false;
    Description symbol{.name = types_.qualified_name(lineage.last_key(), lineage.last()),
                       .flags = static_cast<uint16_t>(flags_of(lineage) | ALVIS_SYMBOL_FUNCTION)};
    const Language origin = types_.index_of(lineage.last_key()).language();
    if (symbol.name == NameId::none || origin == Language::other || origin == Language::assembly) return false;
    // gcc declares the library functions that it calls on its own, with no signature.
    if (is_declaration && prefix_of(symbol.name, lineage.last(), Attribute::name) == Prefix::builtin) return false;
    if (lineage.with(Attribute::calling_convention).number(Attribute::calling_convention, DW_CC_normal) != DW_CC_normal)
        symbol.flags |= ALVIS_SYMBOL_NO_CALL;

    parameters_.names.clear();
    parameters_.with_tags.clear();
    parameters_.starts_with_this = false;
    const std::size_t first = types_.first_item();
    const Node type =
        types_.signature(lineage.abstract_key(), lineage.abstract(), types_.type_of(lineage.with(Attribute::type)),
                         lineage.flag(Attribute::prototyped), &parameters_);
    // gcc also declares `operator delete` and the like with no parameters, which their mangled names belie.
    if (const std::string_view linkage =
            is_declaration && parameters_.names.empty() ? own.text(Attribute::linkage_name) : "";
        linkage.starts_with("_Z") && !linkage.ends_with('v') && !linkage.ends_with('z')) {
        types_.drop_items(first);
        return false;
    }
    if (types_.language() == Language::cxx && takes_vtable_table(own, parameters_))
        symbol.flags |= ALVIS_SYMBOL_NO_CALL;
    const uint32_t root = types_.add_root(type, first);
    describe(root, symbol, lineage, parameters_, facts);
    if (!is_declaration && lineage.last().flag(Attribute::virtuality))
        facts.virtual_function_scopes.push_back(types_.writer().graph().scope(symbol.name));

    const std::size_t first_range = facts.ranges.size();
    read_code_ranges(types_.index_of(key), own, facts.ranges);
    // The copy of an inline function that the linker dropped. If there is a live one, its name leads there.
    if (facts.ranges.size() == first_range + 1 && facts.ranges.back().start == 0 &&
        (symbol.flags & ALVIS_SYMBOL_OVERLOADABLE) != 0)
        facts.ranges.pop_back();
    if (facts.ranges.size() != first_range)
        add_claim(facts, root, own.has(Attribute::abstract_origin) ? Claim::Form::inlinable_code : Claim::Form::code,
                  first_range);
    else if ((symbol.flags & ALVIS_SYMBOL_STATIC) != 0 && !own.flag(Attribute::inlined))
        add_claim(facts, root, Claim::Form::nowhere, first_range);
    return true;
}

void SymbolReader::read_marker(const Lineage &lineage, std::optional<uint64_t> address, UnitFacts &facts) {
    // The array is built too, so that it does not become a root for lack of a user.
    const Graph &graph = types_.writer().graph();
    const Node &array = graph[types_.type_of(lineage.with(Attribute::type))];
    if (array.kind == Kind::array && graph[array.type].kind == Kind::pointer)
        facts.marks.push_back({types_.add_root(graph[array.type].type), address});
}

bool SymbolReader::read_variable(Session::Key key, UnitFacts &facts) {
    const Entry own = types_.entry(key);
    const std::optional<StaticLocation> location = static_location(own);
    const Session::Key outer = types_.parent(key);
    const bool is_in_function = outer != Session::no_key && types_.row(outer).category == Category::function;
    // In a function, a static that was optimised away cannot be told from a local.
    if (is_in_function && !location && !own.has(Attribute::external)) return false;
    const Lineage lineage(types_, key);
    if (lineage.flag(Attribute::artificial) || types_.index_of(lineage.last_key()).language() == Language::other)
        return false;
    const NameId name = types_.qualified_name(lineage.last_key(), lineage.last());
    if (name == NameId::none) return false;

    const Prefix prefix = prefix_of(name, lineage.last(), Attribute::name);
    if (prefix == Prefix::note) {
        facts.notes.emplace_back(types_.add_root(types_.type_of(lineage.with(Attribute::type))),
                                 types_.writer().graph().scope(name));
        return false;
    }
    if (prefix == Prefix::type_of_marker || prefix == Prefix::keep_marker) {
        const bool has_address = location && prefix == Prefix::type_of_marker;
        read_marker(lineage, has_address ? std::optional(location->address) : std::nullopt, facts);
        return false;
    }
    Description symbol{.name = name, .flags = flags_of(lineage)};
    const uint32_t root = types_.add_root(types_.type_of(lineage.with(Attribute::type)));
    describe(root, symbol, lineage, {}, facts);
    const std::size_t first_range = facts.ranges.size();
    if (location) facts.ranges.push_back({location->address, 0});
    const bool may_be_folded = (symbol.flags & (ALVIS_SYMBOL_STATIC | ALVIS_SYMBOL_EXTERN)) == ALVIS_SYMBOL_STATIC &&
                               !lineage.with(Attribute::const_value).has(Attribute::const_value);
    if (location || may_be_folded)
        add_claim(facts, root, location ? location->form : Claim::Form::nowhere, first_range);
    return true;
}

} // namespace alvis::dwarf
