#include "converter/read_dwarf.hpp"

#include <algorithm>
#include <set>

#include "converter/dwarf/unit_index.hpp"
#include "converter/object/debug_map.hpp"

namespace alvis {
namespace {

using SharedObject = std::shared_ptr<const ObjectFile>;

// MinGW's start-up code brings DWARF of its own into every program, even one built without -g.
bool is_mingw_runtime(std::string_view source) {
    return std::ranges::any_of(std::array{"mingw-w64-crt/", "/libgcc/", "/winpthreads/", "/compiler-rt/"},
                               [&](std::string_view folder) { return source.find(folder) != std::string_view::npos; });
}

// Whether a PE file's DWARF describes the user's code. Throws if it is known to be wrong.
bool has_usable_pe_dwarf(const SharedObject &debug) {
    const dwarf::File file(debug, {});
    dwarf::AbbreviationCompiler compiler;
    dwarf::UnitIndex index;
    bool has_own_unit = false;
    for (const dwarf::Unit &unit : file.units()) {
        if (dwarf::is_empty(unit) || unit.unit_type == DW_UT_type) continue;
        index.open(unit, compiler);
        // Only on ELF does gcc keep the compile step's DWARF through LTO. Here it is made up again at link time, and
        // lacks enumerators, members and variables.
        if (index.root().text(dwarf::Attribute::producer).starts_with("GNU GIMPLE"))
            fail("MinGW gcc's -flto has lost types in its DWARF; build it with -fno-lto, or with clang");
        const std::string source = fmt::format("{}/{}", index.root().text(dwarf::Attribute::comp_dir),
                                               index.root().text(dwarf::Attribute::name));
        has_own_unit |= debug->is_relocatable() || !is_mingw_runtime(source);
    }
    return has_own_unit;
}

// From the binary itself, or from its separate debug file or dSYM.
std::optional<Input> read_debug_file(Graph &graph, const SharedObject &binary, const dwarf::ReadOptions &options) {
    SharedObject debug = find_debug_file(*binary, options.search);
    if (!debug) debug = binary;
    if (debug->has_dwarf() && (!debug->target().is_windows || has_usable_pe_dwarf(debug)))
        return dwarf::read(graph, binary, debug, options);
    if (debug != binary) throw FileError(debug->name(), debug->missing_dwarf_advice());
    return std::nullopt;
}

Input read_objects(Graph &graph, const SharedObject &binary, const DebugMap &map, const dwarf::ReadOptions &options) {
    std::vector<Input> parts(map.size());
    parallel_for(map.size(), options.jobs, [&](std::size_t index, unsigned) {
        const SharedObject object = map.open(index);
        if (!object->has_dwarf())
            throw FileError(object->name(), "it has lost its DWARF since the link; build it again");
        // With LTO, one object is the whole program.
        const Jobs jobs = map.size() == 1 ? options.jobs : Jobs{1};
        parts[index] = dwarf::read(graph, object, object, {options.search, options.sources, options.progress, jobs});
        parts[index].binary = parts[index].debug = nullptr;
    });
    Input input{.name = binary->name(),
                .target = binary->target(),
                .build_id = build_identity(*binary),
                .has_addresses = true,
                .binary = binary,
                .debug = binary};
    for (Input &part : parts) {
        std::ranges::move(part.units, std::back_inserter(input.units));
        std::ranges::move(part.facts, std::back_inserter(input.facts));
    }
    return input;
}

bool knows_every_marker(const Input &input, const ObjectFile &binary) {
    std::set<std::optional<uint64_t>> known;
    for (const UnitFacts &facts : input.facts)
        for (const Mark &mark : facts.marks) known.insert(mark.address);
    return std::ranges::all_of(marker_addresses(binary), [&](uint64_t address) { return known.contains(address); });
}

// The dSYM comes first, since its UUID proves that it belongs. The objects stand in when it is missing or stale, or
// when dsymutil has dropped the markers of inlined functions.
std::optional<Input> read_mach_o(Graph &graph, const SharedObject &binary, DebugMap map,
                                 const dwarf::ReadOptions &options) {
    std::optional<Input> from_dsym;
    std::exception_ptr dsym_failure;
    try {
        from_dsym = read_debug_file(graph, binary, options);
    } catch (const FileError &) {
        dsym_failure = std::current_exception();
    }
    if (from_dsym && knows_every_marker(*from_dsym, *binary)) return from_dsym;
    try {
        map.find_objects();
    } catch (const std::runtime_error &) {
        if (from_dsym) return from_dsym;
        std::rethrow_exception(dsym_failure ? dsym_failure : std::current_exception());
    }
    return read_objects(graph, binary, map, options);
}

} // namespace

std::optional<Input> read_dwarf_of(Graph &graph, const SharedObject &binary, const dwarf::ReadOptions &options) {
    if (const auto *mach_o = dynamic_cast<const MachOFile *>(binary.get());
        mach_o != nullptr && !options.search.debug_file)
        if (DebugMap map(*mach_o); map.size() != 0) return read_mach_o(graph, binary, std::move(map), options);
    return read_debug_file(graph, binary, options);
}

} // namespace alvis
