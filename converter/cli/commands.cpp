#include "converter/cli/commands.hpp"

#include <fmt/ranges.h>

#include "converter/btf/writer.hpp"
#include "converter/data/compress.hpp"
#include "converter/data/encode.hpp"
#include "converter/embed/fit.hpp"
#include "converter/embed/injector.hpp"
#include "converter/object/universal.hpp"
#include "converter/report/reports.hpp"
#include "converter/support/error.hpp"
#include "converter/support/safe_text.hpp"

namespace alvis {
namespace {

namespace fs = std::filesystem;

Program convert_and_warn(std::span<const FilePart> files, const ConvertOptions &options) {
    Conversion conversion = convert(files, options);
    for (const std::string &warning : conversion.warnings) report("warning: " + warning);
    return std::move(conversion.program);
}

std::unique_ptr<Database> plain_data_to_embed(const EmbedCommand &command, const FilePart &binary) {
    if (command.data) return Database::open(FilePart::open(*command.data));
    ConvertOptions options = command.conversion;
    options.from = SourceFormat::dwarf;
    return std::make_unique<Database>(encode(convert_and_warn({&binary, 1}, options), options.jobs));
}

std::unique_ptr<Database> data_to_embed(const EmbedCommand &command, const FilePart &binary) {
    if (command.remove) return nullptr;
    std::unique_ptr<Database> data = plain_data_to_embed(command, binary);
    return command.compress ? std::make_unique<Database>(compress(*data, command.conversion.jobs)) : std::move(data);
}

// All slices, unless --arch names one, or prepared data is from one.
std::optional<FilePart> only_slice_to_embed(const EmbedCommand &command, const FilePart &file) {
    if (!command.conversion.architecture.empty()) return choose_slice(file, command.conversion.architecture);
    const std::vector<Slice> slices = slices_of(file);
    if (!command.data || slices.size() == 1) return std::nullopt;
    const std::unique_ptr<Database> data = data_to_embed(command, file);
    for (const Slice &slice : slices)
        if (is_same_build(data->build_id(), build_identity(*open_object(slice.part)))) return slice.part;
    fail("the type data is from none of its slices; convert it from this binary, or name the slice with --arch");
}

// `data` gets what the image refers to.
FileImage embed_in(const FilePart &part, const EmbedCommand &command, std::unique_ptr<Database> &data) {
    return in_file(part.name, [&] {
        const std::unique_ptr<ObjectFile> binary = open_object(part);
        data = data_to_embed(command, part);
        FileImage image =
            inject(*binary, {data ? data->bytes_to_store() : Bytes(), command.strip, command.strip_debug});
        if (!data) return image;
        if (!data->build_id().empty()) require_identity(*binary);
        require_fit(*data, *binary);
        if (command.compress) require_unpacker(*binary);
        return image;
    });
}

// Alvis data as it is; anything else converted on the spot, with nothing pruned.
std::unique_ptr<Database> open_or_convert(const fs::path &path, ConvertOptions options) {
    const FilePart file = open_input(path, options.architecture);
    if (options.from == SourceFormat::any && !options.search.debug_file)
        if (std::unique_ptr<Database> database = Database::try_open(file)) return database;
    options.selection.level = PruneLevel::source;
    options.selection.pointees = Pointees::full;
    return std::make_unique<Database>(encode(convert_and_warn({&file, 1}, options), options.jobs));
}

ByteVector as_btf(const Program &program, const ConvertCommand &command) {
    btf::Written written = btf::write(program, command.conversion.jobs);
    std::vector<std::string> losses;
    for (const auto &[what, count] : written.losses) losses.push_back(fmt::format("{} ({})", what, count));
    if (!losses.empty())
        report(fmt::format("warning: {}: BTF cannot hold {}", command.output.string(), fmt::join(losses, ", ")));
    return std::move(written.bytes);
}

ByteVector as_alvis(const Program &program, const ConvertCommand &command) {
    ByteVector plain = encode(program, command.conversion.jobs);
    return command.compress ? compress(Database(std::move(plain)), command.conversion.jobs) : std::move(plain);
}

template <class Write>
ExitStatus write_report(const fs::path &file, Write write) {
    Output out;
    in_file(file.string(), [&] { write(out); });
    out.flush();
    return done;
}

} // namespace

void report(std::string_view message) { fmt::print(stderr, "alvis: {}\n", printable(message)); }

FilePart open_input(const fs::path &path, const std::string &architecture) {
    const std::vector<fs::path> inner = files_in_dsym(path);
    const FilePart file = FilePart::open(inner.empty() ? path : inner.front());
    FilePart slice = choose_slice(file, architecture);
    if (architecture.empty() && slices_of(file).size() > 1)
        report(fmt::format("warning: {}: only this slice is read; choose another with --arch", slice.name));
    return slice;
}

ExitStatus run(const EmbedCommand &command) {
    const FilePart file = FilePart::open(command.binary);
    in_file(file.name, [&] {
        const std::optional<FilePart> only = only_slice_to_embed(command, file);
        std::vector<std::unique_ptr<Database>> data;
        std::vector<FileImage> images;
        for (const Slice &slice : slices_of(file)) {
            if (only && only->bytes.data() != slice.part.bytes.data())
                images.emplace_back().append(slice.part.bytes);
            else
                images.push_back(embed_in(slice.part, command, data.emplace_back()));
        }
        write_file(command.output.value_or(command.binary), join_slices(file, std::move(images)), command.binary);
    });
    return done;
}

ExitStatus run(const ConvertCommand &command) {
    std::vector<FilePart> files;
    for (const fs::path &path : command.inputs) {
        files.push_back(open_input(path, command.conversion.architecture));
        std::error_code absent;
        if (fs::equivalent(path, command.output, absent) && try_open_object(files.back()))
            throw FileError(path.string(),
                            "the output would replace this binary; choose another -o, or use `alvis embed`");
    }
    const Program program = convert_and_warn(files, command.conversion);
    in_file(command.output.string(), [&] {
        FileImage image;
        image.append(command.writes_btf ? as_btf(program, command) : as_alvis(program, command));
        write_file(command.output, image);
    });
    return done;
}

ExitStatus run(const DumpCommand &command) {
    const std::unique_ptr<Database> database = open_or_convert(command.file, command.conversion);
    return write_report(command.file, [&](Output &out) {
        const NameMatches matches = find_all(*database, command.names);
        if (command.writes_json) return write_json(out, *database, command.names.empty() ? nullptr : &matches);
        command.names.empty() ? write_header(out, *database) : write_layouts(out, matches);
    });
}

ExitStatus run(const InfoCommand &command) {
    const std::unique_ptr<Database> database = Database::open(open_input(command.file, command.architecture));
    return write_report(command.file, [&](Output &out) {
        command.why.empty() ? write_info(out, *database) : write_why(out, *database, find_all(*database, command.why));
    });
}

ExitStatus run(const CheckCommand &command) {
    const FilePart file = FilePart::open(command.file);
    for (const Slice &slice : slices_of(file))
        in_file(slice.part.name, [&] {
            const std::unique_ptr<Database> database = Database::open(slice.part);
            check_data(*database);
            if (const std::unique_ptr<ObjectFile> binary = try_open_object(slice.part)) require_fit(*database, *binary);
        });
    return write_report(command.file, [&](Output &out) { out.line(file.name + ": ok"); });
}

} // namespace alvis
