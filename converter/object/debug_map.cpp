#include "converter/object/debug_map.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <unordered_set>

#include "converter/object/archive.hpp"
#include "converter/object/universal.hpp"

namespace alvis {
namespace {

namespace fs = std::filesystem;

// An object as the linker placed it. The linker moves each stretch from one symbol to the next as a whole.
class LinkedObject : public MachOFile {
public:
    LinkedObject(const FilePart &part, const DebugMap::Addresses &addresses) : MachOFile(part), addresses_(addresses) {
        for (uint64_t index = 0; index < symbol_count(); index++)
            if (const MachOSymbol each = symbol(index); each.is(macho::symbol::in_section)) {
                uint64_t &linked = stretches_[{each.section, each.value}];
                linked = std::max(linked, linked_address(each.name));
            }
    }

    [[nodiscard]] SectionContents contents(std::string_view name) const override {
        const MachOSection *section = dwarf_section(name);
        if (section == nullptr || name == ".debug_line" || get(section->header, macho::section::relocation_count) == 0)
            return MachOFile::contents(name);
        Block storage(section->section.contents.size());
        std::ranges::copy(section->section.contents, storage.bytes().begin());
        relocate(*section, storage.bytes());
        return {storage.bytes(), std::move(storage)};
    }

private:
    [[nodiscard]] uint64_t linked_address(std::string_view name) const {
        const auto found = addresses_.find(name);
        return found != addresses_.end() ? found->second : 0;
    }

    [[nodiscard]] uint64_t linked_address(uint64_t section, uint64_t address) const {
        const auto after = stretches_.upper_bound({section, address});
        if (after == stretches_.begin()) return 0;
        const auto &[start, linked] = *std::prev(after);
        return start.first == section && linked != 0 ? linked + (address - start.second) : 0;
    }

    void relocate(const MachOSection &section, std::span<uint8_t> contents) const {
        const Bytes original = section.section.contents;
        const Bytes table = slice(part().bytes, get(section.header, macho::section::relocations),
                                  get(section.header, macho::section::relocation_count) * macho::relocation::size,
                                  "a table of relocations");
        std::map<uint64_t, Bytes> by_offset;
        for (Bytes rest = table; !rest.empty(); rest = rest.subspan(macho::relocation::size))
            by_offset.emplace(get(rest, macho::relocation::offset), rest);
        for (const auto &[offset, relocation] : by_offset) {
            const uint64_t form = get(relocation, macho::relocation::form);
            if (form != macho::relocation::pointer_into_section && form != macho::relocation::pointer_to_symbol)
                continue;
            const Field place{offset, 8};
            const uint64_t target = get(relocation, macho::relocation::target);
            const uint64_t value = get(original, place);
            if (form == macho::relocation::pointer_to_symbol) {
                const uint64_t linked = linked_address(symbol(target).name);
                set(contents, place, linked != 0 ? linked + value : 0);
            } else if (const Field before{offset - 8, 8};
                       section.section.name == "__debug_info" && by_offset.contains(before.offset)) {
                // Before DWARF 4, a function's end follows its start as an address, which is the next function's.
                set(contents, place, get(contents, before) + (value - get(original, before)));
            } else {
                set(contents, place, linked_address(target, value));
            }
        }
    }

    const DebugMap::Addresses &addresses_;
    std::map<std::pair<uint64_t, uint64_t>, uint64_t> stretches_; // by section and start
};

bool is_for(const FilePart &part, const MachOFile &binary) {
    constexpr Field cpu_and_subtype{macho::header::cpu.offset, 7};
    return MachOFile::recognizes(part.bytes) &&
           get(part.bytes, cpu_and_subtype) == get(binary.part().bytes, cpu_and_subtype);
}

bool defines_all(const FilePart &part, const DebugMap::Addresses &addresses) {
    const MachOFile object(part);
    std::size_t known = 0;
    for (uint64_t index = 0; index < object.symbol_count(); index++)
        if (const MachOSymbol each = object.symbol(index); each.value != 0 || each.is(macho::symbol::in_section))
            known += addresses.count(each.name);
    return known >= addresses.size();
}

// Apple's linker leaves the addresses of globals out of the map. A hidden one looks like a static after `ld -r`, and
// is then known by being the only symbol of its name that the map has not placed.
DebugMap::Addresses global_addresses(const MachOFile &binary, const std::unordered_set<uint64_t> &placed) {
    DebugMap::Addresses globals;
    DebugMap::Addresses locals;
    for (uint64_t index = 0; index < binary.symbol_count(); index++) {
        const MachOSymbol each = binary.symbol(index);
        if (!each.is(macho::symbol::in_section)) continue;
        if (each.is_external() || (each.type & macho::symbol::private_external) != 0)
            globals.emplace(each.name, each.value);
        else if (!placed.contains(each.value) && !locals.emplace(each.name, each.value).second)
            locals[each.name] = 0;
    }
    globals.merge(locals);
    return globals;
}

} // namespace

DebugMap::DebugMap(const MachOFile &binary) : binary_(binary) {
    if (binary.is_relocatable()) return;
    std::unordered_set<uint64_t> placed;
    for (uint64_t index = 0; index < binary.symbol_count(); index++) {
        const MachOSymbol each = binary.symbol(index);
        const bool is_placed = each.type == macho::symbol::global || each.type == macho::symbol::function ||
                               each.type == macho::symbol::local_data || each.type == macho::symbol::local_zeros;
        if (each.type == macho::symbol::object_file) {
            objects_.push_back({each.name, each.value});
        } else if (is_placed && !each.name.empty() && !objects_.empty()) {
            objects_.back().addresses.emplace(each.name, each.value);
            placed.insert(each.value);
        }
    }
    Addresses globals = global_addresses(binary, placed);
    for (Object &object : objects_)
        for (auto &[name, address] : object.addresses)
            if (address == 0) address = globals[name];
}

FilePart DebugMap::open_file(std::string_view name, uint64_t time) const {
    // With -oso_prefix, paths start from a folder of the build, and the binary is usually in or below it.
    fs::path path = name;
    for (fs::path folder = fs::absolute(binary_.part().path); !fs::exists(path) && folder.has_relative_path();)
        path = (folder = folder.parent_path()) / name;
    struct stat about{};
    if (stat(path.c_str(), &about) != 0 || !S_ISREG(about.st_mode))
        fail("its DWARF is in {}, which is gone; keep the objects (with LTO, link with -Wl,-object_path_lto,FILE), or "
             "name a dSYM with --debug-file",
             name);
    if (time != 0 ? time != static_cast<uint64_t>(about.st_mtime)
                  : fs::last_write_time(path) > fs::last_write_time(binary_.part().path))
        fail("its DWARF is in {}, which has changed since the link; link it again", name);
    return FilePart::open(path);
}

FilePart DebugMap::find(const Object &object) {
    std::vector<FilePart> candidates;
    if (const std::size_t open = object.name.rfind('('); object.name.ends_with(')') && open != std::string_view::npos) {
        const auto [archive, is_new] = archives_.try_emplace(object.name.substr(0, open));
        if (is_new)
            for (const Slice &each : slices_of(open_file(archive->first, 0)))
                if (is_archive(each.part.bytes))
                    std::ranges::move(archive_members(each.part), std::back_inserter(archive->second));
        const std::string_view member = object.name.substr(open + 1, object.name.size() - open - 2);
        // A thin archive's members go by their paths.
        std::ranges::copy_if(archive->second, std::back_inserter(candidates), [&](const FilePart &each) {
            return each.name.ends_with(object.name.substr(open)) || each.name.ends_with(member);
        });
    } else {
        for (Slice &each : slices_of(open_file(object.name, object.time))) candidates.push_back(std::move(each.part));
    }
    // An archive may have several members of one name.
    if (candidates.size() > 1)
        std::erase_if(candidates, [&](const FilePart &each) {
            return !is_for(each, binary_) || !defines_all(each, object.addresses);
        });
    if (candidates.empty() || !MachOFile::recognizes(candidates.front().bytes) ||
        get(candidates.front().bytes, macho::header::cpu) != get(binary_.part().bytes, macho::header::cpu))
        fail("its DWARF is in {}, which is not what was linked; link it again", object.name);
    return candidates.front();
}

void DebugMap::find_objects() {
    for (Object &object : objects_) object.part = find(object);
}

std::shared_ptr<const ObjectFile> DebugMap::open(std::size_t index) const {
    const Object &object = objects_[index];
    return in_file(object.part.name, [&] { return std::make_shared<LinkedObject>(object.part, object.addresses); });
}

} // namespace alvis
