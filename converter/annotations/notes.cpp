#include "converter/annotations/notes.hpp"

#include <algorithm>

#include "converter/class_names.hpp"
#include "converter/support/error.hpp"

namespace alvis::annotations {
namespace {

bool find_member(const Graph &graph, NodeId record, std::string_view name, std::vector<Step> &steps) {
    constexpr std::size_t max_steps = 256;
    if (!is_record(graph[record].kind) || steps.size() > max_steps) return false;
    const std::span<const Item> items = graph.items(record);
    for (uint32_t index = 0; index < items.size() && items[index].role == Role::member; index++) {
        const bool is_unnamed = items[index].name == NameId::none;
        if (!is_unnamed && graph.leaf(items[index].name) != name) continue;
        steps.push_back({record, index, items[index].type, ""});
        if (!is_unnamed || find_member(graph, graph.resolve(items[index].type), name, steps)) return true;
        steps.pop_back();
    }
    return false;
}

// Returns the number of members that match. One in a virtual base counts as two, since it has no fixed offset.
unsigned find_inherited_member(const Graph &graph, NodeId record, std::string_view name, std::vector<Step> &steps,
                               unsigned &remaining_visits) {
    if (find_member(graph, record, name, steps)) return 1;
    const std::span<const Item> items = graph.items(record);
    std::vector<Step> found;
    unsigned match_count = 0;
    for (uint32_t index = 0; index < items.size() && remaining_visits != 0; index++) {
        if (items[index].role != Role::base) continue;
        remaining_visits--;
        std::vector<Step> inner{{record, index, items[index].type, ""}};
        const unsigned count =
            find_inherited_member(graph, graph.resolve(items[index].type), name, inner, remaining_visits);
        match_count += (items[index].flags & ALVIS_MEMBER_VIRTUAL) != 0 ? 2 * count : count;
        if (count != 0) found = std::move(inner);
    }
    steps.insert(steps.end(), found.begin(), found.end());
    return std::min(match_count, 2U);
}

// In C the member is a pointer to the owner. In C++ it is an instance of a template of <alvis/annotate.h>.
void read_owner(const Graph &graph, NodeId holder, SourceNote &note) {
    if (graph[holder].kind == Kind::pointer) {
        note.owner = graph[holder].type;
        return;
    }
    const std::span<const Item> items = graph.items(holder);
    const std::string_view name = graph.leaf(graph[holder].name);
    const std::size_t open = name.find('<');
    const bool is_template = name.starts_with("alvis_owner_template_");
    if (open == std::string_view::npos || !name.ends_with('>') || (!is_template && items.empty()))
        fail("the compiler left an annotation's type out of the DWARF; build that file with -g and no option that "
             "reduces it");
    note.owner = is_template ? NodeId::void_type : graph[items[0].type].type;
    if (graph[graph.resolve(note.owner)].name == NameId::none)
        note.owner_name = canonicalize_class_name(name.substr(open + 1, name.size() - open - 2));
}

} // namespace

NodeId get_note_record(const Graph &graph, NodeId variable_type) {
    const NodeId type = graph.resolve(variable_type);
    return graph[type].kind == Kind::pointer ? graph.resolve(graph[type].type) : type;
}

std::optional<SourceNote> read_note(const Graph &graph, NodeId type) {
    type = get_note_record(graph, type);
    if (graph[type].kind == Kind::forward && graph[type].name == NameId::none)
        fail("the DWARF only declares an annotation's struct; build that file with -g and no option that reduces it");
    const std::span<const Item> members = graph.items(type);
    if (!is_record(graph[type].kind) || members.size() < 4 || graph.leaf(members[0].name) != "alvis_owner")
        return std::nullopt;
    std::string spelled;
    for (const Item &word : graph.items(members[2].type))
        for (unsigned shift = 0; word.role == Role::enumerator && shift < 32; shift += 8)
            if (const auto byte = static_cast<char>(word.value >> shift); byte != 0) spelled += byte;
    const std::size_t end = spelled.find(';');
    const std::span<const Item> number = graph.items(members[3].type);
    if (end == std::string::npos || number.empty())
        fail("the compiler left an annotation's text out of the DWARF; build that file without -flto");
    SourceNote note{NodeId::void_type, spelled.substr(0, end), spelled.substr(end + 1), graph[members[1].type].type,
                    static_cast<int64_t>(number[0].value)};
    read_owner(graph, graph.resolve(members[0].type), note);
    std::erase(note.member, ' ');
    return note;
}

std::vector<Step> resolve_path(const Graph &graph, NodeId record, std::string_view path, MemberLookup lookup) {
    std::vector<Step> steps;
    while (!path.empty()) {
        const std::string_view text = path.substr(0, path.find('.'));
        path.remove_prefix(std::min(text.size() + 1, path.size()));
        constexpr unsigned max_base_visits = 1024;
        unsigned remaining_visits = lookup == MemberLookup::inherited ? max_base_visits : 0;
        const std::string_view name = text.substr(0, text.find('['));
        if (find_inherited_member(graph, graph.resolve(record), name, steps, remaining_visits) != 1) return {};
        Step &step = steps.back();
        step.text = text;
        for (auto indexes = std::ranges::count(text, '['); indexes != 0; indexes--) {
            const Node &array = graph[graph.resolve(step.type)];
            if (array.kind != Kind::array) return {};
            step.type = array.type;
        }
        record = step.type;
    }
    return steps;
}

std::string join_path(std::span<const Step> steps) {
    std::string path;
    for (const Step &step : steps)
        if (!step.text.empty()) path += (path.empty() ? "" : ".") + step.text;
    return path;
}

} // namespace alvis::annotations
