// Verifies and times every registered codec.
//
//     json_throughput [SHAPE [MEASUREMENT [SECONDS]]]
//
// SHAPE is a shape's name, `tuning`, `held-out` or `all`. MEASUREMENT is a suffix of names such as "Alvis C++ read" and
// "simdjson C write", for profiling one operation. SECONDS is the duration per shape.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <malloc.h>

#include "codec.hpp"
#include "reformat.hpp"
#include "report.hpp"
#include "timing.hpp"

namespace bench {
namespace {

struct Options {
    std::string_view shape_filter;
    std::string_view measurement_filter;
    double duration_seconds;
};

// All libraries are measured against these sizes, so that a ratio of MB/s is a ratio of times.
struct Documents {
    PaddedText expected;
    PaddedText indented;
    PaddedText reversed;

    [[nodiscard]] const PaddedText &get_text(Operation operation) const {
        if (operation == Operation::read_indented) return indented;
        return operation == Operation::read_reversed ? reversed : expected;
    }
};

Documents create_documents(const Codec &reference) {
    std::string json;
    if (const std::string message = reference.write_document(json); !message.empty()) {
        std::fprintf(stderr, "cannot create the document for '%s': %s\n", reference.shape_name.c_str(),
                     message.c_str());
        std::exit(1);
    }
    return {PaddedText(json), PaddedText(reformat_json(json, {.indent_width = 2})),
            PaddedText(reformat_json(json, {.reverse_keys = true}))};
}

// The reference reads each library's output, and each library reads the reference's output and its own.
std::string verify_operation(const Codec &codec, Operation operation, const Codec &reference, const PaddedText &text) {
    if (operation == Operation::read_indented || operation == Operation::read_reversed) return codec.verify_read(text);
    std::string output;
    std::string message = codec.write_document(output);
    if (operation == Operation::write) {
        if (!message.empty()) return message;
        message = reference.verify_read(PaddedText(output));
        return message.empty() ? message : "on its output, " + reference.library_name + ": " + message;
    }
    const bool has_output = message.empty();
    message = codec.verify_read(text);
    if (!message.empty() || !has_output) return message;
    message = codec.verify_read(PaddedText(output));
    return message.empty() ? message : "on its own output: " + message;
}

Measurement create_measurement(const Codec &codec, Operation operation, const PaddedText &text) {
    static constexpr const char *operation_names[] = {"write", "read", "indented", "reversed"};
    const std::string api_name = codec.output_mode == OutputMode::new_string ? "C++" : "C";
    const std::string name = codec.library_name + " " + api_name + " " + operation_names[static_cast<int>(operation)];
    return {codec.library_name, api_name, operation, name, text.get_view().size(), std::nullopt, ""};
}

BatchFunction create_batch_function(const Codec &codec, Operation operation, const PaddedText &text) {
    if (operation == Operation::write) return codec.repeat_write;
    return [&codec, &text](size_t iteration_count) { return codec.repeat_read(text, iteration_count); };
}

ShapeResult measure_shape(const Codec &reference, const Options &options) {
    const Documents documents = create_documents(reference);
    ShapeResult result{reference.shape_name, reference.is_held_out, documents.expected.get_view().size(), {}};
    std::vector<BatchFunction> batch_functions;
    for (const Operation operation :
         {Operation::write, Operation::read, Operation::read_indented, Operation::read_reversed}) {
        const PaddedText &text = documents.get_text(operation);
        for (const Codec &codec : get_codecs()) {
            if (codec.shape_name != reference.shape_name) continue;
            if (operation > Operation::read && codec.library_name != alvis_name) continue;
            Measurement measurement = create_measurement(codec, operation, text);
            if (!measurement.name.ends_with(options.measurement_filter)) continue;
            measurement.error_message = verify_operation(codec, operation, reference, text);
            if (measurement.error_message.empty())
                batch_functions.push_back(create_batch_function(codec, operation, text));
            result.measurements.push_back(std::move(measurement));
        }
    }
    const std::vector<std::optional<double>> seconds = time_operations(batch_functions, options.duration_seconds);
    size_t index = 0;
    for (Measurement &measurement : result.measurements) {
        if (!measurement.error_message.empty()) continue;
        measurement.seconds = seconds[index++];
        if (!measurement.seconds) measurement.error_message = "passed verification, but failed in a timed iteration";
    }
    return result;
}

bool is_selected(const Codec &codec, std::string_view shape_filter) {
    return shape_filter == "all" || shape_filter == codec.shape_name ||
           shape_filter == (codec.is_held_out ? "held-out" : "tuning");
}

int run_benchmark(const Options &options) {
    std::vector<ShapeResult> results;
    std::vector<std::string> peer_names{std::string(reference_name)};
    std::string shape_names;
    for (const Codec &codec : get_codecs()) {
        if (codec.library_name != alvis_name && std::ranges::count(peer_names, codec.library_name) == 0)
            peer_names.push_back(codec.library_name);
        if (codec.library_name != reference_name || codec.output_mode != OutputMode::new_string) continue;
        shape_names.append(", ").append(codec.shape_name);
        if (is_selected(codec, options.shape_filter)) results.push_back(measure_shape(codec, options));
    }
    if (results.empty()) {
        std::fprintf(stderr, "SHAPE is '%s', but must be one of: all, tuning, held-out%s\n",
                     std::string(options.shape_filter).c_str(), shape_names.c_str());
        return 2;
    }
    print_report(results, peer_names);
    return 0;
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    // Otherwise glibc returns large buffers to the kernel, and page faults dominate. 32 MiB is the first's maximum.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    return bench::run_benchmark(
        {argc > 1 ? argv[1] : "all", argc > 2 ? argv[2] : "", argc > 3 ? std::strtod(argv[3], nullptr) : 2.5});
}
