#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>

#include "codec.hpp"

namespace bench {
namespace {

// A missing measurement is NaN, which propagates to its ratios and means.
struct Row {
    const ShapeResult &result;
    std::string_view api_name;

    [[nodiscard]] const Measurement *find_measurement(std::string_view library_name, Operation operation) const {
        for (const Measurement &measurement : result.measurements)
            if (measurement.library_name == library_name && measurement.api_name == api_name &&
                measurement.operation == operation && measurement.seconds)
                return &measurement;
        return nullptr;
    }

    [[nodiscard]] double get_seconds(std::string_view library_name, Operation operation) const {
        const Measurement *measurement = find_measurement(library_name, operation);
        return measurement != nullptr ? *measurement->seconds : NAN;
    }

    [[nodiscard]] double get_throughput(std::string_view library_name, Operation operation) const {
        const Measurement *measurement = find_measurement(library_name, operation);
        return measurement != nullptr ? static_cast<double>(measurement->byte_count) / 1e6 / *measurement->seconds
                                      : NAN;
    }
};

struct Column {
    std::string title;
    bool is_ratio;
    std::function<double(const Row &)> get_value;
};

std::vector<Column> create_columns(const std::vector<std::string> &peer_names) {
    std::vector<Column> columns;
    for (const Operation operation : {Operation::write, Operation::read}) {
        const auto get_alvis_throughput = [=](const Row &row) { return row.get_throughput(alvis_name, operation); };
        columns.push_back(
            {operation == Operation::write ? "Write: Alvis" : "Read: Alvis", false, get_alvis_throughput});
        for (const std::string &peer_name : peer_names) {
            const auto get_peer_throughput = [=](const Row &row) { return row.get_throughput(peer_name, operation); };
            columns.push_back({peer_name, false, get_peer_throughput});
            columns.push_back(
                {"Ratio", true, [=](const Row &row) { return get_alvis_throughput(row) / get_peer_throughput(row); }});
        }
    }
    const auto compare_seconds = [](Operation operation) {
        return [=](const Row &row) {
            return row.get_seconds(alvis_name, Operation::read) / row.get_seconds(alvis_name, operation);
        };
    };
    columns.push_back({"Indented, per document", true, compare_seconds(Operation::read_indented)});
    columns.push_back({"Indented, in MB/s", true, [](const Row &row) {
                           return row.get_throughput(alvis_name, Operation::read_indented) /
                                  row.get_throughput(alvis_name, Operation::read);
                       }});
    columns.push_back({"Reversed keys", true, compare_seconds(Operation::read_reversed)});
    return columns;
}

void print_cell(const Column &column, double value) {
    if (std::isnan(value))
        std::printf(" n/a |");
    else if (column.is_ratio)
        std::printf(" %.2fx |", value);
    else
        std::printf(" %.0f |", value);
}

double compute_held_out_mean(const std::vector<ShapeResult> &results, const char *api_name, const Column &column) {
    double logarithm_sum = 0;
    int shape_count = 0;
    for (const ShapeResult &result : results) {
        if (!result.is_held_out) continue;
        logarithm_sum += std::log(column.get_value({result, api_name}));
        shape_count++;
    }
    return std::exp(logarithm_sum / shape_count);
}

void print_errors(const std::vector<ShapeResult> &results) {
    for (const ShapeResult &result : results)
        for (const Measurement &measurement : result.measurements)
            if (!measurement.error_message.empty())
                std::printf("- FAILED %s, %s: %s\n", result.shape_name.c_str(), measurement.name.c_str(),
                            measurement.error_message.c_str());
}

} // namespace

void print_report(const std::vector<ShapeResult> &results, const std::vector<std::string> &peer_names) {
    const std::vector<Column> columns = create_columns(peer_names);
    std::printf("\n| JSON, MB/s | Bytes | API |");
    for (const Column &column : columns) std::printf(" %s |", column.title.c_str());
    std::printf("\n|---|---|---|");
    for (size_t index = 0; index < columns.size(); index++) std::printf("---|");
    const auto held_out_count = std::ranges::count(results, true, &ShapeResult::is_held_out);
    for (const char *api_name : {"C++", "C"}) {
        for (const ShapeResult &result : results) {
            std::printf("\n| %s%s | %zu | %s |", result.shape_name.c_str(), result.is_held_out ? "" : " (tuning)",
                        result.byte_count, api_name);
            for (const Column &column : columns) print_cell(column, column.get_value({result, api_name}));
        }
        if (held_out_count < 2) continue;
        std::printf("\n| **Geometric mean of %td held-out shapes** | | %s |", held_out_count, api_name);
        for (const Column &column : columns) print_cell(column, compute_held_out_mean(results, api_name, column));
    }
    std::printf("\n\nA ratio is Alvis's speed over the peer's. The last three columns are over Alvis's speed on the "
                "expected form.\nReversing the keys keeps the size, so that ratio is the same per document and in "
                "MB/s.\n\n");
    print_errors(results);
}

} // namespace bench
