#include "converter/report/outline.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "converter/data/queries.hpp"
#include "converter/support/error.hpp"

namespace alvis {
namespace {

Fact number(std::string_view property, uint64_t value) { return {property, std::to_string(value), true}; }

Fact value_fact(const alvis_enumerator &enumerator, alvis_type enumeration) {
    return {"value", decimal(enumerator, alvis_type_encoding(enumeration)), true};
}

class EntityBuilder {
public:
    EntityBuilder(Texts &texts, std::span<std::string> spellings) : texts_(texts), spellings_(spellings) {}

    Entity type(alvis_type type) {
        const alvis_kind kind = alvis_type_kind(type);
        Part &whole = add("", kind == ALVIS_KIND_TYPEDEF ? "typedef" : "type");
        if (kind == ALVIS_KIND_TYPEDEF) whole.facts.push_back(type_fact(alvis_type_target(type)));
        if (!has_flag(type, ALVIS_TYPE_UNSIZED)) {
            whole.facts.push_back(number("size", alvis_type_size(type)));
            whole.facts.push_back(number("alignment", alvis_type_alignment(type)));
        }
        kind == ALVIS_KIND_TYPEDEF ? unnamed_parts(alvis_type_target(type), "", 0, 0) : body(type, ".", 0, 0);
        return std::move(entity_);
    }

    Entity symbol(alvis_symbol symbol) {
        const alvis_type type = alvis_symbol_type(symbol);
        if (has_flag(symbol, ALVIS_SYMBOL_FUNCTION)) {
            add("", "function").facts.push_back(type_fact(type, "signature"));
        } else {
            Part &whole = add("", "variable");
            whole.facts = {type_fact(type)};
            if (!has_flag(type, ALVIS_TYPE_UNSIZED)) whole.facts.push_back(number("size", alvis_type_size(type)));
            unnamed_parts(type, "", 0, 0);
        }
        return std::move(entity_);
    }

    Entity enumerator(alvis_type enumeration, uint32_t index) {
        add("", "enumerator").facts.push_back(value_fact(enumerators_of(enumeration)[index], enumeration));
        return std::move(entity_);
    }

private:
    // With typedefs replaced: a change behind one shows where it is used, and a new name for the same type is no
    // change.
    Fact type_fact(alvis_type type, std::string_view property = "type") {
        std::string &spelling = spellings_[checked(type).id];
        if (spelling.empty()) spelling = texts_.spell(type, nullptr, loader::Spelling::as_template_argument);
        return {property, spelling};
    }

    Part &add(std::string path, std::string_view what) {
        if (entity_.parts.size() > loader::max_steps / 4) require(ALVIS_TOO_DEEP);
        return entity_.parts.emplace_back(Part{std::move(path), what, {}});
    }

    // A named type is an entity of its own. An unnamed one is described where it is used.
    void unnamed_parts(alvis_type type, std::string path, uint64_t start, unsigned depth) {
        for (; depth <= loader::max_depth; depth++, type = alvis_type_target(type)) {
            const alvis_kind kind = alvis_type_kind(type);
            if (has_body(type) && *alvis_type_name(type) == 0)
                return body(type, path.ends_with("[*]") ? path.substr(0, path.size() - 3) + "->" : path + ".", start,
                            depth + 1);
            if (kind == ALVIS_KIND_ARRAY || kind == ALVIS_KIND_POINTER) {
                path += kind == ALVIS_KIND_ARRAY ? "[]" : "[*]";
                start = 0;
            } else if (kind <= ALVIS_KIND_TYPEDEF) {
                return;
            }
        }
        require(ALVIS_TOO_DEEP);
    }

    void member(const alvis_member &member, const std::string &prefix, uint64_t start, unsigned depth) {
        const uint64_t bit = start + member.bit_offset;
        const alvis_type resolved = alvis_type_resolve(member.type);
        // Source reaches the members of an unnamed member as if they were the record's own.
        if (*member.name == 0) return body(resolved, prefix, bit, depth + 1);
        // Each compiler has its own name and type for the vtable pointer.
        const bool is_vtable =
            std::string_view(member.name).starts_with("_vptr") && (member.flags & ALVIS_MEMBER_ARTIFICIAL) != 0;
        const std::string path = prefix + (is_vtable ? "(vtable)" : member.name);
        std::vector<Fact> &facts = add(path, "member").facts;
        facts.reserve(5);
        if (!is_vtable) facts.push_back(type_fact(member.type));
        facts.push_back(number("offset", bit / 8));
        if (!has_flag(resolved, ALVIS_TYPE_UNSIZED)) facts.push_back(number("size", alvis_type_size(member.type)));
        facts.push_back(number("bit", bit % 8));
        facts.push_back(number("bit_size", member.bit_size));
        unnamed_parts(member.type, path, bit, depth);
    }

    void body(alvis_type type, const std::string &prefix, uint64_t start, unsigned depth) {
        if (depth > loader::max_depth || ++bodies_ > loader::max_steps) require(ALVIS_TOO_DEEP);
        for (const alvis_enumerator &each : enumerators_of(type))
            add(prefix + each.name, "enumerator").facts.push_back(value_fact(each, type));
        for (const alvis_member &base : bases_of(type))
            add(fmt::format("{}({})", prefix, name_of(base.type)), "base").facts = {
                (base.flags & ALVIS_MEMBER_VIRTUAL) != 0 ? Fact{"offset", "virtual"}
                                                         : number("offset", (start + base.bit_offset) / 8)};
        for (const alvis_member &each : members_of(type)) member(each, prefix, start, depth);
    }

    Texts &texts_;
    std::span<std::string> spellings_;
    Entity entity_;
    uint32_t bodies_ = 0;
};

} // namespace

using Source = Outline::Entry::Source;

Outline::Outline(std::string file, const Database &database, const NameMatches *roots)
    : file_(std::move(file)), data_(database.get()->data), spellings_(alvis_type_count(database.get())) {
    in_file(file_, [&] { roots != nullptr ? add_reached(database, *roots) : add_all(database); });
    std::ranges::stable_sort(entries_, {}, &Entry::heading);
}

std::vector<Entity> Outline::describe(std::span<const Entry> entries) {
    std::vector<Entity> entities;
    in_file(file_, [&] {
        for (const Entry &entry : entries) {
            EntityBuilder builder(texts_, spellings_);
            switch (entry.source) {
            case Source::declaration: continue;
            case Source::type: entities.push_back(builder.type({data_, entry.id})); break;
            case Source::enumerator: entities.push_back(builder.enumerator({data_, entry.id}, entry.index)); break;
            case Source::symbol: entities.push_back(builder.symbol({data_, entry.id})); break;
            }
            entities.back().is_incidental = entry.is_incidental;
        }
    });
    return entities;
}

void Outline::add_all(const Database &database) {
    // An unnamed enum that something is declared with is described there.
    std::vector<bool> is_used(alvis_type_count(database.get()));
    for (const alvis_type type : database.types())
        for_each_reference(type, [&](alvis_type used) { is_used[used.id] = true; });
    for (const alvis_symbol symbol : database.symbols()) is_used[checked(alvis_symbol_type(symbol)).id] = true;
    entries_.reserve(is_used.size() + alvis_symbol_count(database.get()));
    for (const alvis_type type : database.types())
        if (*alvis_type_name(type) != 0 || !is_used[type.id]) add_type(type, false);
    for (const alvis_symbol symbol : database.symbols()) add_symbol(symbol, false);
}

void Outline::add_reached(const Database &database, const NameMatches &roots) {
    for (const alvis_symbol symbol : roots.symbols) add_symbol(symbol, true);
    // A type that only one build reaches shows as a change in what leads to it.
    const std::vector<alvis_type> reached = reached_from(database, roots);
    for (std::size_t index = 0; index < reached.size(); index++)
        if (*alvis_type_name(reached[index]) != 0) add_type(reached[index], index >= roots.types.size());
}

void Outline::add_type(alvis_type type, bool is_incidental) {
    const alvis_kind kind = alvis_type_kind(type);
    const auto heading = [&](alvis_kind keyword) {
        return Heading{std::string(kind_name(keyword)).append(" ").append(texts_.name_of(type))};
    };
    if (*alvis_type_name(type) == 0) {
        // `enum { LIMIT = 8 };` has only its enumerators to go by.
        if (kind == ALVIS_KIND_ENUM)
            for (uint32_t index = 0; const alvis_enumerator &each : enumerators_of(type))
                entries_.push_back({{each.name}, Source::enumerator, is_incidental, type.id, index++});
    } else if (kind == ALVIS_KIND_FORWARD || has_flag(type, ALVIS_TYPE_DECLARED_ENUM)) {
        entries_.push_back(
            {heading(loader::declared_kind(alvis_type_flags(type))), Source::declaration, false, type.id});
    } else if (has_body(type) || kind == ALVIS_KIND_TYPEDEF) {
        // `struct` and `class` are the same to a layout.
        entries_.push_back(
            {has_body(type) ? heading(kind == ALVIS_KIND_CLASS ? ALVIS_KIND_STRUCT : kind) : Heading{name_of(type)},
             Source::type, is_incidental || alvis_type_is_local(type) != 0, type.id});
    }
}

void Outline::add_symbol(alvis_symbol symbol, bool is_asked_for) {
    const bool is_incidental = has_flag(symbol, ALVIS_SYMBOL_STATIC | ALVIS_SYMBOL_EXTERN | ALVIS_SYMBOL_REMOVED) ||
                               alvis_symbol_is_local(symbol) != 0;
    entries_.push_back(
        {{std::string(texts_.name_of(symbol)), true}, Source::symbol, is_incidental && !is_asked_for, symbol.id});
}

} // namespace alvis
