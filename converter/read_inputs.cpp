#include "converter/read_inputs.hpp"

#include "converter/btf/reader.hpp"
#include "converter/data/decode.hpp"
#include "converter/object/archive.hpp"
#include "converter/read_dwarf.hpp"
#include "converter/support/error.hpp"

namespace alvis {
namespace {

// Raw BTF, or a binary's .BTF section.
struct BtfSource {
    BtfSource(FilePart file, const ObjectFile *object) : part(std::move(file)) {
        contents = object != nullptr ? object->contents(".BTF") : SectionContents{part.bytes, {}};
        if (object != nullptr) own_base = object->contents(".BTF.base");
    }

    FilePart part;
    SectionContents contents;
    SectionContents own_base; // a module built outside the kernel's tree numbers its types after these
};

class InputReader {
public:
    InputReader(Graph &graph, const ConvertOptions &options)
        : graph_(graph), options_(options), sources_("--only-source", options.selection.only_sources) {
        if (!options.btf_base) return;
        const FilePart base = FilePart::open(*options.btf_base);
        btf_base_.emplace(base, try_open_object(base).get());
        if (!btf::is_btf(btf_base_->contents.bytes))
            throw FileError(base.name, "it has no BTF; give vmlinux or /sys/kernel/btf/vmlinux as --btf-base");
    }

    // An archive's member may have no types, and then gives nothing.
    std::optional<Input> read(const FilePart &part, bool is_member, Jobs jobs) {
        return in_file(part.name, [&] {
            const std::shared_ptr<const ObjectFile> object = try_open_object(part);
            std::optional<Input> input = read_any_format(part, object, jobs);
            if (input) input->name = part.name;
            if (!input && (!is_member || is_lto_object(part, object.get()))) explain_absence(part, object.get());
            return input;
        });
    }

    void finish() const { sources_.require_matches("source file"); }

private:
    [[nodiscard]] bool may_read(SourceFormat format) const {
        return options_.from == SourceFormat::any || options_.from == format;
    }

    std::optional<Input> read_any_format(const FilePart &part, const std::shared_ptr<const ObjectFile> &object,
                                         Jobs jobs) {
        if (object && may_read(SourceFormat::dwarf))
            if (auto input = read_dwarf_of(graph_, object, {options_.search, sources_, progress_, jobs})) return input;
        if (may_read(SourceFormat::alvis))
            if (const std::unique_ptr<Database> database = Database::try_open(part)) return decode(graph_, *database);
        if (const BtfSource source(part, object.get());
            may_read(SourceFormat::btf) && btf::is_btf(source.contents.bytes)) {
            const Bytes given_base = btf_base_ ? btf_base_->contents.bytes : Bytes();
            return btf::read(graph_, source.contents.bytes,
                             source.own_base.bytes.empty() ? given_base : source.own_base.bytes,
                             object ? std::optional(object->target()) : std::nullopt);
        }
        return std::nullopt;
    }

    static bool is_lto_object(const FilePart &part, const ObjectFile *object) {
        return object != nullptr ? object->is_lto_object() : is_llvm_bitcode(part.bytes);
    }

    [[noreturn]] void explain_absence(const FilePart &part, const ObjectFile *object) const {
        if (options_.from == SourceFormat::alvis) Database::open(part);
        if (options_.from == SourceFormat::btf)
            fail("it has no BTF; leave out --from=btf, or give a file with a .BTF section");
        if (object == nullptr) open_object(part);
        fail("{}", object != nullptr ? object->missing_dwarf_advice() : "not a binary");
    }

    Graph &graph_;
    const ConvertOptions &options_;
    Globs sources_;
    Progress progress_;
    std::optional<BtfSource> btf_base_;
};

} // namespace

ReadInputs read_inputs(Graph &graph, std::span<const FilePart> files, const ConvertOptions &options) {
    std::vector<std::pair<FilePart, bool>> parts;
    uint64_t total_size = 0;
    for (const FilePart &file : files) {
        total_size += file.bytes.size();
        if (!is_archive(file.bytes))
            parts.emplace_back(file, false);
        else
            for (FilePart &member : in_file(file.name, [&] { return archive_members(file); }))
                parts.emplace_back(std::move(member), true);
    }
    InputReader reader(graph, options);
    std::vector<std::optional<Input>> read(parts.size());
    // A large part gets all threads to itself. The small ones then get one each.
    const auto is_large = [&](std::size_t index) {
        const auto jobs = static_cast<unsigned>(options.jobs);
        return parts.size() < jobs || (!parts[index].second && parts[index].first.bytes.size() * jobs > total_size);
    };
    for (std::size_t index = 0; index < parts.size(); index++)
        if (is_large(index)) read[index] = reader.read(parts[index].first, parts[index].second, options.jobs);
    parallel_for(parts.size(), options.jobs, [&](std::size_t index, unsigned) {
        if (!is_large(index)) read[index] = reader.read(parts[index].first, parts[index].second, Jobs{1});
    });

    ReadInputs result;
    for (std::optional<Input> &input : read)
        if (input) result.inputs.push_back(std::move(*input));
    if (result.inputs.empty()) fail("no member of the archive has DWARF; compile them with -g");
    result.members_without_types = parts.size() - result.inputs.size();
    if (!options.selection.allows_unmatched) reader.finish();
    return result;
}

} // namespace alvis
