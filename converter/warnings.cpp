#include "converter/warnings.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

namespace alvis {
namespace {

std::string counted(uint64_t count, std::string_view one, std::string_view several) {
    return fmt::format("{} {}", count, count == 1 ? one : several);
}

// A class that is held by value has a definition somewhere. If no unit describes it, the compiler left it out.
std::set<std::string> classes_left_out(const Program &program) {
    const Graph &graph = *program.graph;
    std::set<std::string> names;
    const auto check = [&](NodeId held) {
        for (uint32_t left = graph.node_count();
             left != 0 && (is_alias(graph[held].kind) || graph[held].kind == Kind::array); left--)
            held = graph[held].type;
        if (graph[held].kind == Kind::forward && graph[held].name != NameId::none)
            names.insert(graph.qualified_name(graph[held].name));
    };
    for (const NodeId type : program.marked) check(type);
    for (const NodeId type : graph.prefetching(program.types))
        if (is_record(graph[type].kind))
            for (const Item &item : graph.items(type))
                if (item.role == Role::member || item.role == Role::base) check(item.type);
    for (const Symbol &symbol : program.all_symbols())
        if (!symbol.has(ALVIS_SYMBOL_FUNCTION | ALVIS_SYMBOL_EXTERN | ALVIS_SYMBOL_REMOVED)) check(symbol.type);
    return names;
}

} // namespace

std::vector<std::string> warnings_about(const Program &program, const ReadInputs &read, std::string_view name) {
    uint64_t opaque_entries = 0;
    uint64_t foreign_units = 0;
    uint64_t typeless_units = 0;
    bool has_cxx = false;
    for (const Input &input : read.inputs)
        for (const UnitFacts &facts : input.facts) {
            opaque_entries += facts.opaque_types;
            foreign_units += facts.foreign_units;
            typeless_units += facts.typeless_units;
            has_cxx |= facts.is_cxx;
        }
    const auto is_opaque = [&](NodeId type) { return (*program.graph)[type].kind == Kind::opaque; };
    std::vector<std::string> losses;
    if (const auto opaque = opaque_entries != 0 ? std::ranges::count_if(program.types, is_opaque) : 0; opaque != 0)
        losses.push_back(counted(static_cast<uint64_t>(opaque), "type cannot be expressed, and is",
                                 "types cannot be expressed, and are") +
                         " opaque");
    if (foreign_units != 0)
        losses.push_back(counted(foreign_units, "unit in another language than C or C++ is",
                                 "units in other languages than C and C++ are") +
                         " left out");
    if (typeless_units != 0)
        losses.push_back(counted(typeless_units, "unit has", "units have") + " no types, as with -g1");
    if (read.members_without_types != 0)
        losses.push_back(counted(read.members_without_types, "archive member has", "archive members have") +
                         " no DWARF");

    std::vector<std::string> warnings;
    if (!losses.empty()) warnings.push_back(fmt::format("{}: {}", name, fmt::join(losses, "; ")));
    if (const std::set<std::string> classes = has_cxx ? classes_left_out(program) : std::set<std::string>();
        !classes.empty()) {
        constexpr std::size_t shown = 5;
        const auto end = std::next(classes.begin(), static_cast<std::ptrdiff_t>(std::min(shown, classes.size())));
        warnings.push_back(
            fmt::format("{}: the DWARF only declares {}{}; compile with -femit-class-debug-always (gcc) or "
                        "-fstandalone-debug (clang)",
                        name, fmt::join(classes.begin(), end, ", "),
                        classes.size() > shown ? fmt::format(" and {} more", classes.size() - shown) : ""));
    }
    return warnings;
}

} // namespace alvis
