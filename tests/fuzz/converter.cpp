#include "converter/btf/writer.hpp"
#include "converter/convert.hpp"
#include "converter/data/compress.hpp"
#include "converter/data/encode.hpp"
#include "converter/embed/fit.hpp"
#include "converter/embed/injector.hpp"
#include "converter/report/diff.hpp"
#include "converter/report/reports.hpp"
#include "converter/support/error.hpp"
#include "format/image_writer.hpp"
#include "tests/fuzz/targets.hpp"

namespace alvis::fuzz {
namespace {

// The bytes stay on the heap, where the sanitizer sees their end.
FilePart part_of(Bytes bytes) {
    static const FilePart stand_in = FilePart::open(std::getenv("ALVIS_FUZZ_DATA"));
    return {stand_in.path, "input", stand_in.file, bytes};
}

// As a command does, so that every refusal is a FileError.
template <class Work>
void attempt(Work work) {
    try {
        in_file("input", work);
    } catch (const FileError &) {
        return;
    }
}

} // namespace

void convert(Bytes bytes) {
    const FilePart part = part_of(bytes);
    const bool is_odd = bytes.size() % 2 != 0;
    const ConvertOptions options{.search = {.folders = {}},
                                 .selection = {.level = is_odd ? PruneLevel::final_program : PruneLevel::source,
                                               .pointees = is_odd ? Pointees::forward : Pointees::full}};
    const Program program = alvis::convert({&part, 1}, options).program;
    attempt([&] { btf::write(program, Jobs{1}); });
    std::optional<Database> written;
    attempt([&] { written.emplace(encode(program, Jobs{1})); });
    try {
        if (written) check_data(*written);
    } catch (const std::exception &error) {
        fmt::print(stderr, "it wrote data that `alvis check` refuses: {}\n", error.what());
        std::abort();
    }
}

void inject(Bytes bytes) {
    const std::unique_ptr<ObjectFile> binary = open_object(part_of(bytes));
    attempt([&] { require_fit(*Database::open(part_of(sample_data())), *binary); });
    attempt([&] { Database::try_open(binary->part()); });
    attempt(
        [&] { std::ignore = std::tuple(binary->symbols(), build_identity(*binary), binary->contents(".debug_info")); });
    for (const Injection &injection :
         {Injection{sample_data().first(999), false}, Injection{sample_data().first(64), true}, Injection{}})
        attempt([&] {
            const FileImage image = alvis::inject(*binary, injection);
            for (const Bytes piece : image.pieces()) std::ignore = as_text(piece).find("never there");
        });
}

void reports(Bytes bytes) {
    [[maybe_unused]] static const FILE *const silence = std::freopen("/dev/null", "w", stdout);
    if (bytes.size() < format::header::directory) return;
    ByteVector sealed(bytes.begin(), bytes.end());
    format::seal(sealed);
    const std::unique_ptr<Database> database = Database::open(part_of(sealed));
    NameMatches some;
    for (const alvis_type type : database->types() | std::views::take(24)) some.types.push_back(type);
    for (const alvis_symbol symbol : database->symbols() | std::views::take(4)) some.symbols.push_back(symbol);
    Output out;
    attempt([&] { check_data(*database); });
    attempt([&] { write_info(out, *database); });
    attempt([&] { write_why(out, *database, some); });
    attempt([&] { write_json(out, *database, nullptr); });
    attempt([&] { write_layouts(out, some); });
    attempt([&] { write_header(out, *database); });
    attempt([&] {
        Outline whole("input", *database, nullptr);
        Outline part("input", *database, &some);
        write_changes_as_json(out, compare(whole, part));
    });
    attempt([&] { convert(sealed); });
}

} // namespace alvis::fuzz
