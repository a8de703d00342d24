#define ALVIS_C_NAMES_
#include "loader/names/short_forms.hpp"

#include "loader/core/lists.hpp"

namespace alvis::loader {
namespace {

// Empty if the leaf has fewer.
Text argument_in(const char *leaf, uint32_t index) {
    Text found;
    Position position;
    for (const char *at = leaf; *at != 0; at++) {
        const bool was_inside = position.depth != 0 && position.argument == index;
        position.pass(*at);
        if (!was_inside || (found.empty() && *at == ' ')) continue;
        if (position.depth == 0 || position.argument != index) break;
        found = {found.empty() ? at : found.begin, at + 1};
    }
    return found;
}

// A declaration says nothing of defaults, and clang 14 nothing of those that depend on another argument.
bool is_standard_default(alvis_type type, Text argument) {
    Scope outermost = scope_of(type);
    if (outermost.is_global()) return false;
    if (!outermost.parent().is_global()) outermost = outermost.parent();
    if (!Text::of("std").equals(outermost.name())) return false;
    const SplitName name = split_name(argument);
    if (Text::of("std::").compare_start(name.scope.begin) != 0) return false;
    if (Text::of("allocator<").compare_start(name.leaf.begin) == 0) return true;
    const Text first = argument_in(alvis_type_name(type), 0);
    constexpr const char *of_the_first[] = {"char_traits<", "default_delete<", "equal_to<", "hash<", "less<"};
    for (const char *start : of_the_first)
        if (const Text open = Text::of(start); name.leaf.size() == open.size() + first.size() + 1 &&
                                               open.compare_start(name.leaf.begin) == 0 &&
                                               first.compare_start(name.leaf.begin + open.size()) == 0)
            return true;
    return false;
}

bool has_defaults_from(alvis_type type, uint32_t first) {
    const List arguments = list_of(type, ListKind::arguments);
    uint32_t index = first;
    for (Text argument; argument = argument_in(alvis_type_name(type), index), !argument.empty(); index++) {
        const bool is_flagged =
            index < arguments.count && (member_in(arguments, index).flags & ALVIS_ARGUMENT_DEFAULT) != 0;
        if (!is_flagged && !is_standard_default(type, argument)) return false;
    }
    return index > first;
}

// In `typedef struct { enum Mode {...} mode; } Options;` the scope has no name, but its members lead to
// `Options::Mode`.
void look_up_in_unnamed(const void *data, SplitName name, unsigned keyword, Matches &matches) {
    Matches owners;
    look_up_type(data, {name.scope.begin, name.scope.end - 2}, 0, owners);
    const alvis_type owner = alvis_type_resolve({data, owners.best()});
    if (owners.count() == 0 || *alvis_type_name(owner) != 0) return;
    const List members = list_of(owner, ListKind::members);
    for (uint32_t index = 0; index < members.count && matches.count() == 0; index++) {
        alvis_type type = member_in(members, index).type;
        for (unsigned depth = 0; depth < max_depth && type.id != 0 && *alvis_type_name(type) == 0; depth++)
            type = alvis_type_target(type);
        if (name.leaf.equals(alvis_type_name(type)) && !scope_of(type).is_global() &&
            Text::of("(unnamed)").equals(scope_of(type).name()))
            offer_type(type, {name.scope.begin, split_name({name.scope.begin, name.scope.end - 2}).scope.end}, keyword,
                       matches);
    }
}

} // namespace

void look_up_short_form(const void *data, Text whole, unsigned keyword, Matches &matches) {
    look_up_type(data, whole, keyword, matches);
    const SplitName name = split_name(whole);
    if (matches.count() == 0 && name.scope.size() > 2) look_up_in_unnamed(data, name, keyword, matches);
    if (matches.count() != 0 || name.leaf.size() <= 2 || name.leaf.end[-1] != '>') return;
    const Text open{name.leaf.begin, name.leaf.end - 1};
    const uint32_t given = name.leaf.end[-2] == '<' ? 0 : position_after(name.leaf).argument + 1;
    const uint32_t end = rows(data, Table::type_names) + 1;
    uint32_t id = 1;
    for (uint32_t high = end; id < high;) {
        const uint32_t middle = id + ((high - id) / 2);
        if (open.compare_start(alvis_type_name({data, middle})) > 0)
            id = middle + 1;
        else
            high = middle;
    }
    for (; id < end && open.compare_start(alvis_type_name({data, id})) == 0; id++)
        if ((given == 0 || alvis_type_name({data, id})[open.size()] == ',') && has_defaults_from({data, id}, given))
            offer_type({data, id}, name.scope, keyword, matches);
}

} // namespace alvis::loader
