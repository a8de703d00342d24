#include "converter/dwarf/session.hpp"

#include <algorithm>

#include "converter/dwarf/template_names.hpp"
#include "converter/support/error.hpp"
#include "format/normal_name.hpp"

namespace alvis::dwarf {
namespace {

constexpr NameId unknown_name{0xffff'ffff};

// clang names a closure `(lambda at /src/a.cpp:3:14)`. The data holds no source paths.
void drop_source_paths(std::string &name) {
    for (std::size_t at = name.find(" at "); at != std::string::npos; at = name.find(" at ", at + 1)) {
        const std::size_t colon = name.find(':', at + 6); // past a drive letter
        if (colon != std::string::npos) name.erase(at + 4, colon - at - 3);
    }
}

} // namespace

void Session::begin(const UnitIndex &unit, Language language) {
    own_ = &unit;
    own_rows_ = static_cast<uint32_t>(unit.rows().size());
    language_ = language;
    loaded_ = {{&unit, add_keys(own_rows_)}};
    loaded_by_unit_.clear();
    // What a quick scan has left out is reached as if it were in another unit.
    if (unit.depth() == UnitIndex::Depth::thorough) loaded_by_unit_.emplace(&unit.unit(), loaded_.front());
    qualified_names_.clear();
}

void Session::use_strings_of(const File &file) {
    string_names_ = StringNames(file);
    if (!merged_strings_ && !file.object().is_relocatable() && !file.is_split())
        merged_strings_ = file.sections()[SectionId::str].data();
    const std::size_t size = file.sections()[SectionId::str].size();
    cached_names_.assign(std::bit_ceil(std::clamp<std::size_t>(size / 256, 256, 1 << 16)), {});
    cache_mask_ = cached_names_.size() - 1;
}

const Session::Loaded &Session::foreign_for(Key key) const {
    return std::ranges::upper_bound(loaded_, static_cast<uint32_t>(key), {}, &Loaded::first_key)[-1];
}

Session::Key Session::parent(Key key) const {
    const uint32_t parent_row = row(key).parent;
    return parent_row == UnitIndex::none ? no_key : Key{loaded_for(key).first_key + parent_row};
}

Session::Target Session::target_of(const Entry &from, const Value &reference) {
    const Unit &unit = *from.view().unit;
    const auto in_file = [&](const File &file) {
        const Unit &holder = file.unit_holding(reference.number);
        return Target{&holder, reference.number - holder.offset};
    };
    switch (reference.form) {
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata: return {&unit, reference.number};
    case DW_FORM_ref_addr: return in_file(*unit.file);
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt: return in_file(unit.file->alternate());
    case DW_FORM_ref_sig8: {
        const Unit &holder = unit.file->type_unit(reference.number);
        return {&holder, holder.type_offset};
    }
    default: fail_damaged("a reference has the form of something else");
    }
}

const UnitIndex &Session::shared_index(const Unit &unit) {
    return unit.shared_index.get([&] {
        auto index = std::make_shared<UnitIndex>();
        index->open(unit, compiler_);
        index->scan(UnitIndex::Depth::thorough);
        return index;
    });
}

uint32_t Session::load(const Unit &unit) {
    if (const auto found = loaded_by_unit_.find(&unit); found != loaded_by_unit_.end()) return found->second.first_key;
    const UnitIndex &index = shared_index(unit);
    loaded_.push_back({&index, add_keys(index.rows().size())});
    return loaded_by_unit_.emplace(&unit, loaded_.back()).first->second.first_key;
}

Session::Key Session::follow_far(Entry from, Attribute reference) {
    const Target target = target_of(from, from.value(reference));
    if (const uint32_t own_row = target.unit == &own_->unit() ? own_->row_at(target.offset) : UnitIndex::none;
        own_row != UnitIndex::none)
        return Key{own_row};
    const uint32_t first_key = load(*target.unit);
    const uint32_t found = shared_index(*target.unit).row_at(target.offset);
    return found == UnitIndex::none ? no_key : Key{first_key + found};
}

Entry Session::follow_anywhere(const Entry &from, Attribute reference) {
    const Target target = target_of(from, from.value(reference));
    const UnitView &view = (target.unit == &own_->unit() ? *own_ : shared_index(*target.unit)).view();
    const bool is_inside = target.offset >= target.unit->header_size && target.offset < target.unit->bytes.size();
    const Entry found = is_inside ? Entry(view, view.begin + target.offset) : Entry();
    if (!found) fail_damaged("a reference leads to no entry");
    return found;
}

NameId Session::normal_name(std::string_view text, NameId scope) {
    // A name grows at most by a space for each character.
    scratch_.resize((text.size() * 3) + 16);
    format::TextBuffer out(scratch_.data(), scratch_.size());
    if (text.find(" at ") == std::string_view::npos) {
        format::normalize_name({text.data(), text.data() + text.size()}, out);
    } else {
        std::string pathless(text);
        drop_source_paths(pathless);
        format::normalize_name({pathless.data(), pathless.data() + pathless.size()}, out);
    }
    return writer().name(out.overflowed() ? text : std::string_view(scratch_).substr(0, out.size()), scope);
}

NameId Session::intern_name(std::string_view text, NameId scope) {
    if (text.starts_with(whole_typedef)) text.remove_prefix(text.rfind(' ') + 1);
    return may_need_normal_form(text) ? normal_name(text, scope) : writer().name(text, scope);
}

NameId Session::look_up_name(const char *text, NameId scope) {
    const bool is_in_section = string_names_.covers(text);
    if (is_in_section && scope == NameId::none) {
        // In C++, most strings are the names of methods that are only declared.
        if (language_ == Language::c) string_names_.intern_neighbours(text, writer());
        const NameId known = string_names_.find(reinterpret_cast<uintptr_t>(text));
        return known != NameId::none ? known : string_names_.remember(text, intern_name(text, scope));
    }
    auto key = static_cast<uint64_t>(reinterpret_cast<uintptr_t>(text));
    // gcc writes short names into the entry, each time at another address.
    if (!is_in_section) {
        uint64_t characters = 0;
        const char *at = text;
        for (; *at != 0 && at - text < 7; at++)
            characters |= uint64_t{static_cast<unsigned char>(*at)} << (8 * (at - text));
        if (*at != 0) return intern_name(text, scope);
        key = short_name_key(characters);
    }
    CachedName &cached = cached_names_[cache_row(key, scope)];
    if (cached.text != key || cached.scope != scope) cached = {key, scope, intern_name(text, scope)};
    return cached.name;
}

void Session::name_all(std::span<const char *const> texts, std::span<NameId> names) {
    std::array<std::size_t, names_at_once> places;
    std::size_t count = 0;
    for (std::size_t at = 0; at < texts.size(); at++)
        if (names[at] = string_names_.find(reinterpret_cast<uintptr_t>(texts[at]));
            names[at] == NameId::none && string_names_.covers(texts[at]))
            __builtin_prefetch(texts[places[count++] = at]);
    if (count == 0) return;
    std::array<std::string_view, names_at_once> leaves;
    std::size_t unknown = 0;
    for (const std::size_t at : std::span(places).first(count)) {
        if (language_ == Language::c) string_names_.intern_neighbours(texts[at], writer());
        if (string_names_.find(reinterpret_cast<uintptr_t>(texts[at])) != NameId::none) continue;
        if (const std::string_view leaf = texts[at]; !may_need_normal_form(leaf)) leaves[unknown++] = leaf;
    }
    string_names_.intern_all(std::span(leaves).first(unknown), writer());
}

Session::Key Session::naming_entry(Key key) {
    constexpr int max_links = 8;
    for (int links = 0; links < max_links; links++) {
        const Entry at = entry(key);
        if (!at.has_any(Attribute::signature, Attribute::specification, Attribute::abstract_origin)) return key;
        Attribute link = at.has(Attribute::specification) ? Attribute::specification : Attribute::abstract_origin;
        if (at.has(Attribute::signature)) link = Attribute::signature;
        const Key next = follow(at, link);
        // gcc gives the declaration of a type unit's own type that unit's signature.
        if (next == no_key || (link == Attribute::signature && &index_of(next) == &index_of(key))) return key;
        key = next;
    }
    fail_damaged("declarations refer to each other in a ring");
}

NameId Session::scope_around(Key key) {
    const Key outer = parent(key);
    if (outer == no_key) return NameId::none;
    const Category category = row(outer).category;
    if (category == Category::function) return writer().name(unnamed_scope::function);
    // In C, a struct inside a struct belongs to the scope around both.
    if (category == Category::record && language_ == Language::c) return scope_around(outer);
    if (const NameId named = qualified_name(outer); named != NameId::none) return named;
    return writer().name(category == Category::record ? unnamed_scope::record : unnamed_scope::name_space,
                         scope_around(naming_entry(outer)));
}

NameId Session::find_qualified_name(Key key) {
    const Key naming = naming_entry(key);
    if (naming != key && entry(naming).has(Attribute::name)) return qualified_name(naming);
    const Entry named = entry(key);
    if (!named.has(Attribute::name)) return NameId::none;
    // What a function merely declares is defined outside it.
    const Key outer = parent(naming);
    const bool is_outside = named.flag(Attribute::declaration) && outer != no_key &&
                            row(outer).category == Category::function &&
                            (language_ == Language::c || row(key).category != Category::record);
    const NameId scope = is_outside ? NameId::none : scope_around(naming);
    if (row(key).is_template && lacks_template_arguments(named))
        return normal_name(name_with_template_arguments(*this, named), scope);
    return name(named, scope);
}

NameId Session::qualified_name(Key key) {
    constexpr unsigned max_depth = 512;
    const auto index = static_cast<uint32_t>(key);
    if (index >= qualified_names_.size()) qualified_names_.resize(std::max(index + 1, own_rows_), unknown_name);
    if (qualified_names_[index] != unknown_name) return qualified_names_[index];
    if (++name_depth_ > max_depth) fail("its DWARF has a name that nests more than {} levels deep", max_depth);
    const NameId found = find_qualified_name(key);
    name_depth_--;
    return qualified_names_[index] = found;
}

} // namespace alvis::dwarf
