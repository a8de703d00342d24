// The results of the throughput benchmark, and their Markdown table.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bench {

enum class Operation { write, read, read_indented, read_reversed };

struct Measurement {
    std::string library_name;
    std::string api_name; // of the Alvis API that it is compared with
    Operation operation;
    std::string name;
    size_t byte_count;
    std::optional<double> seconds; // per document; nullopt after a failure
    std::string error_message;
};

struct ShapeResult {
    std::string shape_name;
    bool is_held_out;
    size_t byte_count;
    std::vector<Measurement> measurements;
};

void print_report(const std::vector<ShapeResult> &results, const std::vector<std::string> &peer_names);

} // namespace bench
