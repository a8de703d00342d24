#include "converter/dwarf/reader.hpp"

#include <algorithm>

#include "converter/dwarf/unit_stream.hpp"
#include "converter/dwarf/unit_worker.hpp"
#include "converter/support/error.hpp"

namespace alvis::dwarf {
namespace {

// Neighbouring units, read in a row: the task's pages can then be given back in one call.
using Batch = std::span<const Unit *const>;

Bytes bytes_of(Batch batch) { return {batch.front()->bytes.data(), &batch.back()->bytes.back() + 1}; }

std::vector<Batch> in_batches(std::span<const Unit *const> units, std::size_t batch_bytes) {
    std::vector<Batch> batches;
    for (std::size_t first = 0, end = 0; first < units.size(); first = end) {
        for (std::size_t bytes = 0; end < units.size() && bytes < batch_bytes; end++) bytes += units[end]->bytes.size();
        batches.push_back(units.subspan(first, end - first));
    }
    return batches;
}

class FileReader {
public:
    FileReader(Graph &graph, const File &file, const SplitFiles &split_files, const ReadOptions &options)
        : graph_(graph), file_(file), split_files_(split_files), options_(options),
          workers_(static_cast<unsigned>(options.jobs)) {
        // Once a full link has merged the strings, there are about as many distinct names, and half as many types.
        const std::size_t names = file.sections()[SectionId::str].size() / (file.object().is_relocatable() ? 256 : 20);
        parallel_invoke(jobs_for(file.object(), options.jobs),
                        {[&] { graph.reserve(names / 2, names); }, [&] { const StringNames first_user(file); }});
    }

    // Returns the offset of the first unit that it could not read, if any: one that refers to others, or is damaged.
    std::optional<uint64_t> stream_compile_units(const PackedSection &info, Input &input) {
        UnitStream stream(file_, info, batch_bytes(info.size()));
        std::mutex lock;
        std::vector<UnitResults> results;
        std::optional<std::pair<std::size_t, uint64_t>> first_failure;
        constexpr uint64_t enough_to_keep_up = 6; // with the one that inflates
        const std::size_t threads = std::min({uint64_t{workers_.size()}, (info.size() >> 16) + 1, enough_to_keep_up});
        parallel_for(threads, options_.jobs, [&](std::size_t, unsigned thread) {
            UnitStream::Batch batch;
            try {
                while (stream.next(batch)) {
                    UnitResults read;
                    for (const Unit &unit : batch.units) {
                        if (unit.unit_type == DW_UT_type) fail("it has type units");
                        worker(thread).read_compile_unit(unit, split_files_, read);
                        options_.progress.advance(unit.bytes.size());
                    }
                    const std::scoped_lock guard(lock);
                    results.resize(std::max(results.size(), batch.number + 1));
                    results[batch.number] = std::move(read);
                }
            } catch (const std::runtime_error &) {
                stream.stop();
                const std::scoped_lock guard(lock);
                if (!first_failure || batch.number < first_failure->first) first_failure = {batch.number, batch.start};
            }
        });
        if (first_failure) results.resize(first_failure->first);
        collect(results, input);
        return first_failure ? std::optional(first_failure->second) : std::nullopt;
    }

    void read_compile_units(uint64_t first_offset, Input &input) {
        std::vector<const Unit *> units;
        for (const Unit &unit : file_.units())
            if (unit.unit_type != DW_UT_type && unit.offset >= first_offset) units.push_back(&unit);
        const std::size_t total = file_.sections()[SectionId::info].size();
        const std::vector<Batch> batches = in_batches(units, batch_bytes(total));
        std::vector<std::size_t> lengthy;
        for (std::size_t index = 0; index < batches.size(); index++)
            if (workers_.size() > 1 &&
                bytes_of(batches[index]).size() > std::max<std::size_t>(2 * batch_bytes(total), 1 << 16))
                lengthy.push_back(index);
        std::vector<UnitResults> results(batches.size());
        const auto read_batch = [&](std::size_t task, unsigned thread) {
            const Bytes read = bytes_of(batches[task]);
            for (const Unit *unit : batches[task]) worker(thread).read_compile_unit(*unit, split_files_, results[task]);
            if (constexpr std::size_t worth_releasing = 32 << 20; total >= worth_releasing)
                file_.object().part().file->release(read);
            options_.progress.advance(read.size());
        };
        parallel_for(batches.size(), options_.jobs, read_batch, lengthy);
        collect(results, input);
    }

    void read_type_units(Input &input) {
        // Each batch reads again whatever its units share with other batches.
        constexpr std::size_t bytes_each = 4 << 20;
        const std::vector<const Unit *> units = unread_type_units(file_, options_.sources);
        const std::vector<Batch> batches = in_batches(units, bytes_each);
        std::vector<UnitResults> results(batches.size());
        parallel_for(batches.size(), options_.jobs, [&](std::size_t task, unsigned thread) {
            worker(thread).read_type_units(batches[task], results[task]);
        });
        collect(results, input);
    }

private:
    // A skeleton's size says nothing of the work behind it, so small files go unit by unit.
    [[nodiscard]] std::size_t batch_bytes(uint64_t total) const {
        return std::clamp<uint64_t>(total / 32 / workers_.size(), 1, 1 << 20);
    }

    UnitWorker &worker(unsigned thread) {
        if (!workers_[thread])
            (workers_[thread] = std::make_unique<UnitWorker>(graph_, options_.sources))->start_file(file_);
        return *workers_[thread];
    }

    static void collect(std::vector<UnitResults> &results, Input &input) {
        std::size_t count = input.units.size();
        for (const UnitResults &result : results) count += result.units.size();
        input.units.reserve(count);
        input.facts.reserve(count);
        for (UnitResults &result : results) {
            std::ranges::move(result.units, std::back_inserter(input.units));
            std::ranges::move(result.facts, std::back_inserter(input.facts));
        }
    }

    Graph &graph_;
    const File &file_;
    const SplitFiles &split_files_;
    const ReadOptions &options_;
    std::vector<std::unique_ptr<UnitWorker>> workers_;
};

std::unique_ptr<File> open_alternate(const ObjectFile &debug, const ReadOptions &options) {
    std::shared_ptr<const ObjectFile> alternate = find_alternate_file(debug, options.search);
    if (!alternate) return nullptr;
    const LoadOptions load{.needs_lines = !options.sources.empty(), .jobs = options.jobs};
    return in_file(alternate->name(), [&] { return std::make_unique<File>(alternate, load); });
}

void read_units(Graph &graph, const std::shared_ptr<const ObjectFile> &debug, const ReadOptions &options,
                Input &input) {
    const SplitFiles split_files({input.binary->part().path, debug->part().path}, !options.sources.empty());
    // All last to the end: what a package keeps of its units points at the abbreviations of whoever read them first.
    std::deque<File> files;
    std::deque<FileReader> readers;
    const auto reader_of = [&](const File &file) -> FileReader & {
        return readers.emplace_back(graph, file, split_files, options);
    };
    const auto open = [&](bool streams_info) -> const File & {
        const LoadOptions load{
            .needs_lines = !options.sources.empty(), .streams_info = streams_info, .jobs = options.jobs};
        return files.emplace_back(debug, load, open_alternate(*debug, options));
    };
    const std::optional<PackedSection> packed = sole_compressed_section(*debug, ".debug_info");
    std::optional<uint64_t> next_offset = 0;
    if (packed) options.progress.expect(packed->size());
    if (packed && options.sources.empty() && !debug->has_section(".debug_types"))
        next_offset = reader_of(open(true)).stream_compile_units(*packed, input);
    if (next_offset) {
        FileReader &reader = reader_of(open(false));
        if (!packed) options.progress.expect(files.back().sections()[SectionId::info].size());
        reader.read_compile_units(*next_offset, input);
        reader.read_type_units(input);
    }
    if (const File *package = split_files.package_in_use()) reader_of(*package).read_type_units(input);
}

} // namespace

Input read(Graph &graph, std::shared_ptr<const ObjectFile> binary, std::shared_ptr<const ObjectFile> debug,
           const ReadOptions &options) {
    return in_file(debug->name(), [&] {
        if (!debug->has_section(".debug_info"))
            fail("it holds only split DWARF; give the program or object that was built with it");
        Input input{.name = binary->name(),
                    .target = binary->target(),
                    .build_id = build_identity(*binary),
                    .has_addresses = !binary->is_relocatable(),
                    .binary = binary,
                    .debug = debug};
        read_units(graph, debug, options, input);
        const auto has_types = [](const alvis::Unit &unit) { return !unit.roots.empty() || !unit.bindings.empty(); };
        if (!binary->is_relocatable() && std::ranges::none_of(input.units, has_types) &&
            std::ranges::any_of(input.facts, &UnitFacts::typeless_units))
            fail("its DWARF has lines and no types; compile it with -g, not -g1 or -gline-tables-only");
        return input;
    });
}

} // namespace alvis::dwarf
