// One libFuzzer program for all targets. ALVIS_FUZZ_TARGET chooses; tests/fuzz/fuzz.py sets it.
#include <cstdlib>
#include <map>

#include "converter/support/mapped_file.hpp"
#include "tests/fuzz/targets.hpp"

namespace alvis::fuzz {
namespace {

const char *setting(const char *name) {
    const char *value = std::getenv(name);
    if (value == nullptr) throw std::logic_error(std::string(name) + " is not set");
    return value;
}

} // namespace

Bytes sample_data() {
    static const MappedFile file(setting("ALVIS_FUZZ_DATA"));
    return file.bytes();
}

} // namespace alvis::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace alvis::fuzz;
    static const std::map<std::string_view, void (*)(alvis::Bytes)> targets = {
        {"loader", loader},   {"printer", printer}, {"json", json},      {"names", names},
        {"reports", reports}, {"inject", inject},   {"convert", convert}};
    static const auto target = targets.at(setting("ALVIS_FUZZ_TARGET"));
    sample_data(); // outside the `try`, where a missing file would pass for a refused input
    try {
        target({data, size});
    } catch (const std::runtime_error &) {
        return 0;
    }
    return 0;
}
