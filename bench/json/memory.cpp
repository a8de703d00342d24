// Peak resident memory and time of reading a large document.
//
//     json_memory [MEGABYTES...]
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <alvis/alvis.hpp>

#include "random_source.hpp"
#include "timing.hpp"

struct CppRecord {
    int64_t id;
    std::string title;
    double price;
    int32_t quantity;
    bool is_active;
};

struct CppTable {
    std::vector<CppRecord> records;
};

struct CRecord {
    int64_t id;
    char *title;
    double price;
    int32_t quantity;
    bool is_active;
};

struct CTable {
    CRecord *records;
    size_t record_count;
};

ALVIS_STRING(CRecord, title);
ALVIS_COUNT(CTable, records, record_count);
ALVIS_SKIP(CTable, record_count);

namespace {

struct Document {
    std::string json;
    size_t record_count = 0;
};

// The buffer never grows, so generating it sets no peak of its own.
Document generate_document(size_t minimum_size) {
    bench::RandomSource random(21);
    Document document;
    std::string &json = document.json;
    json.reserve(minimum_size + 1024);
    json += R"({"records":[)";
    while (json.size() < minimum_size) {
        if (document.record_count++ != 0) json += ',';
        json += R"({"id":)" + std::to_string(random.generate_integer(1, 2'000'000'000));
        json += R"(,"title":")" + random.join_words(bench::english_words, 1, 6);
        json += R"(","price":)" + std::to_string(random.generate_integer(1, 999)) + ".95";
        json += R"(,"quantity":)" + std::to_string(random.generate_integer(1, 500));
        json += random.generate_bool(80) ? R"(,"is_active":true})" : R"(,"is_active":false})";
    }
    json += "]}";
    return document;
}

// `field_name` is a line of /proc/self/status.
double read_status_bytes(const std::string &field_name) {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);)
        if (line.starts_with(field_name)) return std::stod(line.substr(field_name.size())) * 1024;
    return 0;
}

// glibc's chunk for a request: an 8-byte header, rounded up to 16, and at least 32.
size_t compute_chunk_size(size_t requested_size) { return std::max<size_t>(32, (requested_size + 8 + 15) / 16 * 16); }

// A result's size is its minimum, so unused capacity counts as overhead if it is resident.
size_t compute_result_size(const CppTable &table) {
    size_t size = table.records.size() * sizeof(CppRecord);
    for (const CppRecord &record : table.records)
        if (record.title.size() > std::string().capacity()) size += compute_chunk_size(record.title.size() + 1);
    return size;
}

size_t compute_result_size(const CTable &table) {
    size_t size = table.record_count * sizeof(CRecord);
    for (size_t index = 0; index < table.record_count; index++)
        size += compute_chunk_size(std::string_view(table.records[index].title).size() + 1);
    return size;
}

size_t get_record_count(const CppTable &table) { return table.records.size(); }
size_t get_record_count(const CTable &table) { return table.record_count; }

// These two return an error message, or "" on success.
std::string read_table(CppTable &table, const std::string &json) {
    const auto result = alvis::from_json(table, json);
    return result ? "" : std::string(result.error().message());
}

std::string read_table(CTable &table, const std::string &json) {
    alvis_error error{};
    const alvis_value value = alvis_value_of(ALVIS_TYPE_OF(CTable), &table);
    return alvis_from_json(value, json.data(), json.size(), nullptr, &error) == ALVIS_OK ? "" : error.message;
}

template <class Table>
void measure_read(const char *title, size_t megabytes) {
    // A small read first, so that code pages and type data are in the baseline.
    Table warm_up_table{};
    read_table(warm_up_table, generate_document(1000).json);
    const double baseline_bytes = read_status_bytes("VmRSS:");

    const Document document = generate_document(megabytes * 1'000'000);
    Table table{};
    const double start = bench::get_monotonic_seconds();
    std::string message = read_table(table, document.json);
    const double seconds = bench::get_monotonic_seconds() - start;
    const double peak_megabytes = (read_status_bytes("VmHWM:") - baseline_bytes) / 1e6;

    if (message.empty() && get_record_count(table) != document.record_count)
        message = "record count is " + std::to_string(get_record_count(table)) + ", but the document has " +
                  std::to_string(document.record_count);
    if (!message.empty()) {
        std::printf("| %s | %zu | FAILED: %s | | | | |\n", title, megabytes, message.c_str());
        return;
    }
    const double input_megabytes = static_cast<double>(document.json.size()) / 1e6;
    const double result_megabytes = static_cast<double>(compute_result_size(table)) / 1e6;
    std::printf("| %s | %zu | %.1f | %.1f | %.2fx | %.3f | %.0f |\n", title, megabytes, result_megabytes,
                peak_megabytes, peak_megabytes / (input_megabytes + result_megabytes), seconds,
                input_megabytes / seconds);
}

// A process has one peak, so each measurement needs its own.
template <class Table>
void measure_in_child_process(const char *title, size_t megabytes) {
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        // A regression must fail the row, and not exhaust the machine's memory.
        const rlim_t limit_bytes = std::max<rlim_t>(1500, megabytes * 15) * 1'000'000;
        const rlimit limit{limit_bytes, limit_bytes};
        setrlimit(RLIMIT_AS, &limit);
        measure_read<Table>(title, megabytes);
        std::fflush(stdout);
        _exit(0);
    }
    int status = -1;
    if (child > 0) waitpid(child, &status, 0);
    if (status != 0) std::printf("| %s | %zu | FAILED: wait status is %d | | | | |\n", title, megabytes, status);
}

} // namespace

int main(int argc, char **argv) {
    std::vector<size_t> sizes;
    for (int index = 1; index < argc; index++) {
        sizes.push_back(std::strtoul(argv[index], nullptr, 10));
        if (sizes.back() != 0) continue;
        std::fprintf(stderr, "MEGABYTES is '%s', but must be a positive integer\n", argv[index]);
        return 2;
    }
    if (sizes.empty()) sizes = {10, 100};
    std::printf("\n| Reading JSON into | Input, MB | Result, MB | Peak RSS, MB | Peak over input + result | Seconds | "
                "MB/s |\n|---|---|---|---|---|---|---|\n");
    for (const size_t megabytes : sizes) measure_in_child_process<CppTable>("`std::vector` of structs", megabytes);
    for (const size_t megabytes : sizes) measure_in_child_process<CTable>("C struct with `ALVIS_COUNT`", megabytes);
}
