#include "converter/report/diff.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "converter/report/json_writer.hpp"

namespace alvis {
namespace {

using Changes = std::vector<Change>;
using Entities = std::deque<const Entity *>;

// A size that only one build knows, because the other only declares the type, is no change.
const Fact *changed_fact(const Fact &old, const Part &after) {
    const auto fresh = std::ranges::find(after.facts, old.property, &Fact::property);
    return fresh != after.facts.end() && fresh->value != old.value ? &*fresh : nullptr;
}

// One is null if the part was added or removed.
struct Difference {
    const Part *before;
    const Part *after;
};

std::vector<Difference> differences(std::span<const Part> before, std::span<const Part> after) {
    if (before[0].what != after[0].what) return {{before.data(), nullptr}, {nullptr, after.data()}};
    std::vector<Difference> found;
    const auto compare = [&](const Part &old, const Part &fresh) {
        if (std::ranges::any_of(old.facts, [&](const Fact &fact) { return changed_fact(fact, fresh) != nullptr; }))
            found.push_back({&old, &fresh});
    };
    using Key = std::pair<std::string_view, std::string_view>;
    const auto key = [](const Part &part) { return Key(part.path, part.what); };
    for (; !before.empty() && !after.empty() && key(before[0]) == key(after[0]);
         before = before.subspan(1), after = after.subspan(1))
        compare(before[0], after[0]);
    std::multimap<Key, const Part *> unmatched;
    for (const Part &part : before) unmatched.emplace(key(part), &part);
    for (const Part &part : after) {
        if (const auto old = unmatched.lower_bound(key(part)); old != unmatched.end() && old->first == key(part))
            compare(*unmatched.extract(old).mapped(), part);
        else
            found.push_back({nullptr, &part});
    }
    const std::size_t first_removed = found.size();
    for (const Part *part : unmatched | std::views::values) found.push_back({part, nullptr});
    std::ranges::sort(std::span(found).subspan(first_removed), {}, &Difference::before);
    return found;
}

Change change_of(const std::string &name, Difference difference) {
    const auto [before, after] = difference;
    if (before == nullptr) return {name + after->path, after->what, {}, after->facts};
    if (after == nullptr) return {name + before->path, before->what, before->facts, {}};
    std::vector<Fact> old_facts;
    std::vector<Fact> new_facts;
    for (const Fact &old : before->facts)
        if (const Fact *fresh = changed_fact(old, *after)) {
            old_facts.push_back(old);
            new_facts.push_back(*fresh);
        }
    return {name + after->path, after->what, std::move(old_facts), std::move(new_facts)};
}

// Those with no equal among the others, each once.
Entities without(const std::vector<Entity> &entities, const std::vector<Entity> &others) {
    const auto by_parts = [](const Entity *a, const Entity *b) { return a->parts < b->parts; };
    std::set<const Entity *, decltype(by_parts)> known;
    for (const Entity &other : others) known.insert(&other);
    Entities rest;
    for (const Entity &entity : entities)
        if (known.insert(&entity).second) rest.push_back(&entity);
    return rest;
}

// Overloads, and types from different files, share a name. Each of the fewer is paired with the one most like it.
void compare_namesakes(const std::string &name, const std::vector<Entity> &before, const std::vector<Entity> &after,
                       Changes &changes) {
    constexpr std::size_t max_candidates = 64;
    if (std::ranges::equal(before, after, {}, &Entity::parts, &Entity::parts)) return;
    Entities old = without(before, after);
    Entities fresh = without(after, before);
    const bool has_fewer_old = old.size() <= fresh.size();
    Entities &fewer = has_fewer_old ? old : fresh;
    Entities &more = has_fewer_old ? fresh : old;
    for (const Entity *one : fewer) {
        std::vector<std::vector<Difference>> trials;
        for (const Entity *other : more | std::views::take(max_candidates))
            trials.push_back(has_fewer_old ? differences(one->parts, other->parts)
                                           : differences(other->parts, one->parts));
        const auto best = std::ranges::min_element(trials, {}, std::ranges::size);
        for (const Difference difference : *best) changes.push_back(change_of(name, difference));
        more.erase(more.begin() + (best - trials.begin()));
    }
    for (const Entity *lone : more)
        if (const Part *whole = lone->parts.data(); !lone->is_incidental)
            changes.push_back(change_of(name, has_fewer_old ? Difference{nullptr, whole} : Difference{whole, nullptr}));
}

std::string_view verb_of(const Change &change) {
    if (!change.before) return "added";
    return change.after ? "changed" : "removed";
}

// Takes the entries of one heading from the front.
std::span<const Outline::Entry> take(std::span<const Outline::Entry> &entries, const Heading &heading) {
    std::size_t count = 0;
    while (count < entries.size() && entries[count].heading == heading) count++;
    return std::exchange(entries, entries.subspan(count)).first(count);
}

} // namespace

std::vector<Change> compare(Outline &before, Outline &after) {
    Changes changes;
    for (auto old = before.entries(), fresh = after.entries(); !old.empty() || !fresh.empty();) {
        const bool is_old_first = fresh.empty() || (!old.empty() && old[0].heading < fresh[0].heading);
        const Heading &heading = (is_old_first ? old : fresh)[0].heading;
        const auto old_entries = take(old, heading);
        const auto new_entries = take(fresh, heading);
        const std::vector<Entity> old_entities = before.describe(old_entries);
        const std::vector<Entity> new_entities = after.describe(new_entries);
        const bool is_only_declared =
            old_entities.empty() != old_entries.empty() || new_entities.empty() != new_entries.empty();
        if (!is_only_declared) compare_namesakes(heading.name, old_entities, new_entities, changes);
    }
    return changes;
}

void write_changes(Output &out, std::span<const Change> changes) {
    for (const Change &change : changes) {
        std::vector<std::string> details;
        const std::vector<Fact> &facts = change.after ? *change.after : *change.before;
        for (std::size_t index = 0; index < facts.size(); index++) {
            const auto &[property, value, is_number] = facts[index];
            if (change.before && change.after)
                details.push_back(fmt::format("{} {} -> {}", property, (*change.before)[index].value, value));
            else if (!property.starts_with("bit") || value != "0")
                details.push_back(fmt::format("{} {}", property, value));
        }
        out.line(fmt::format("{}: {} {}: {}", change.path, change.what, verb_of(change), fmt::join(details, ", ")));
    }
}

void write_changes_as_json(Output &out, std::span<const Change> changes) {
    JsonWriter json(out);
    const auto write_facts = [&](std::string_view side, const std::vector<Fact> &facts) {
        json.key(side);
        json.object([&] {
            for (const auto &[property, value, is_number] : facts)
                is_number ? json.number(property, value) : json.text(property, value);
        });
    };
    const auto write_change = [&](const Change &change) {
        json.text("path", change.path);
        json.text("kind", change.what);
        json.text("change", verb_of(change));
        if (change.before) write_facts("old", *change.before);
        if (change.after) write_facts("new", *change.after);
    };
    json.object([&] { json.objects("changes", changes, write_change, JsonWriter::Style::line_each); });
    out.write("\n");
}

} // namespace alvis
