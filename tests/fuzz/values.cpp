#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include <sanitizer/asan_interface.h>

#include <alvis/alvis.hpp>

#include "format/layout.hpp"
#include "tests/fuzz/sources/standard.hpp"
#include "tests/fuzz/targets.hpp"

namespace alvis::fuzz {
namespace {

// Takes a page and then refuses, since damaged data may describe a value of any length.
class Sink {
public:
    alvis_output output() {
        text.clear();
        return alvis_to_callback(
            [](void *self, const char *bytes, std::size_t size) {
                return static_cast<int>(static_cast<Sink *>(self)->text.append(bytes, size).size() > 4096);
            },
            this);
    }

    std::string text;
};

void require(bool holds, int line = __builtin_LINE()) {
    if (holds) return;
    std::fprintf(stderr, "ERROR: line %d does not hold\n", line);
    std::abort();
}

void get_and_set(const alvis_value &value, const char *path, const char *text) {
    std::array<char, 64> seen{};
    int64_t whole = 0;
    uint64_t natural = 0;
    double real = 0;
    alvis_get_int(value, path, &whole);
    alvis_get_uint(value, path, &natural);
    alvis_get_double(value, path, &real);
    alvis_get_text(value, path, seen.data(), seen.size(), nullptr);
    alvis_set_int(value, path, whole);
    alvis_set_uint(value, path, natural);
    alvis_set_double(value, path, real);
    alvis_set_value(value, path, alvis_value_at(value, path));
    alvis_set_text(value, path, text != nullptr ? text : seen.data());
}

void use_view(const alvis_db &db, alvis_type type, uint32_t number) {
    // With no byte to spare, so that any overrun is seen; or with a few for a flexible array.
    const std::size_t size = std::min<uint64_t>(alvis_type_size(type), 512) + (number % 4 == 0 ? 5 : 0);
    std::vector<uint8_t> object(size);
    std::iota(object.begin(), object.end(), static_cast<uint8_t>(number % 3 == 0 ? 0xe0 : 0));
    const std::vector<uint8_t> zeros(size);
    const alvis_value value = alvis_value_unlock(alvis_value_view(type, object.data(), size));
    const alvis_print_options options{
        .declare = "x", .indent = 1, .float_digits = 3, .max_elements = 2, .max_length = 99};
    Sink sink;
    alvis_print_deep(sink.output(), value, &options);
    alvis_symbol function;
    alvis_symbol_at(&db, number, &function);
    alvis_print_call(sink.output(), function, &value, 1, &value, &options);
    // What follows has no output to stop it.
    if (alvis_print(sink.output(), value, nullptr) != ALVIS_OK) return;
    uint64_t hash = 0;
    void *copy = nullptr;
    alvis_hash(value, &hash, nullptr, nullptr);
    alvis_print_diff(sink.output(), value, alvis_value_view(type, zeros.data(), size), nullptr, nullptr);
    alvis_copy(value, &copy, nullptr, nullptr);
    std::free(copy);
    alvis_to_json(sink.output(), value, nullptr, nullptr);
    alvis_from_json(value, sink.text.data(), sink.text.size(), nullptr, nullptr);
    const alvis_visit visit = [](void *, const alvis_value *child) {
        get_and_set(*child, "", nullptr);
        get_and_set(alvis_value_holder(*child), (std::string(child->name) + "[1]").c_str(), nullptr);
        return 0;
    };
    alvis_each(value, visit, nullptr);
}

alvis_type sample_type(const char *name) {
    alvis_db db;
    alvis_type type;
    alvis_open_memory(&db, sample_data().data(), sample_data().size());
    require(alvis_find_type(&db, name, &type) == ALVIS_OK);
    return type;
}

// All that a failed read must leave as it was. A class may hold the same value in other bytes.
std::string state_of(const alvis_value &value, bool is_class) {
    if (is_class) return to_string(Value(value));
    return std::string(static_cast<const char *>(value.address), alvis_type_size(value.type)) +
           to_deep_string(Value(value));
}

// Each line is read over what the lines before it left. False if none was read.
bool read_lines(const alvis_value &value, std::string_view text, bool is_class) {
    bool has_read = false;
    for (int line = 0; line < 3 && !text.empty(); line++) {
        const std::string_view document = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(document.size() + 1, text.size()));
        const std::string before = state_of(value, is_class);
        const alvis_json_options options{.ignore_unknown = line == 2 ? 1 : 0,
                                         .release_replaced = line == 1 && !is_class ? 1 : 0};
        alvis_error error;
        if (alvis_from_json(value, document.data(), document.size(), &options, &error) == ALVIS_OK)
            has_read = true;
        else
            require(before == state_of(value, is_class));
    }
    return has_read;
}

// The same bytes as a path, a newline and the text to set there.
void follow_path(const alvis_value &value, std::string_view text) {
    const std::string line(text);
    const std::size_t end = std::min(line.find('\n'), line.size());
    get_and_set(value, line.substr(0, end).c_str(), line.c_str() + std::min(end + 1, line.size()));
}

void require_equal(const alvis_value &one, const alvis_value &other) {
    int is_equal = 0;
    std::array<uint64_t, 2> hashes{};
    require(alvis_equal(one, other, &is_equal, nullptr, nullptr) == ALVIS_OK && is_equal != 0);
    require(alvis_hash(one, hashes.data(), nullptr, nullptr) == ALVIS_OK &&
            alvis_hash(other, &hashes[1], nullptr, nullptr) == ALVIS_OK && hashes[0] == hashes[1]);
}

void read_into_c(std::string_view text) {
    const alvis_type type = sample_type("struct document");
    std::vector<uint8_t> object(alvis_type_size(type));
    std::vector<uint8_t> again = object;
    const alvis_value value = alvis_value_of(type, object.data());
    const alvis_value read_back = alvis_value_of(type, again.data());
    if (!read_lines(value, text, false)) return follow_path(value, text);
    alvis_set_value(value, "cursor", alvis_value_at(value, "list"));
    void *copy = nullptr;
    require(alvis_copy(value, &copy, nullptr, nullptr) == ALVIS_OK);
    require_equal(value, alvis_value_of(type, copy));
    require(alvis_free(alvis_value_of(type, copy), nullptr, nullptr) == ALVIS_OK);
    const std::string written = *to_json(Value(value));
    require(from_json(Value(read_back), written) && *to_json(Value(read_back)) == written);
    Sink sink;
    alvis_print_diff(sink.output(), value, read_back, nullptr, nullptr);
    require(alvis_clear(value, nullptr, nullptr) == ALVIS_OK && alvis_clear(read_back, nullptr, nullptr) == ALVIS_OK);
}

// Without type operations, the decoder fills standard types from their layout.
Value make_classes_value(Classes &object, bool has_type_ops) {
    return has_type_ops ? value_of(object) : Value(alvis_value_of(sample_type("Classes"), &object));
}

void read_into_classes(std::string_view text, bool has_type_ops) {
    Classes object;
    Classes untouched;
    const Value value = make_classes_value(object, has_type_ops);
    if (!read_lines(value.c(), text, true)) return follow_path(value.c(), text);
    const auto written = to_json(value);
    if (!written) std::fprintf(stderr, "%s\n", std::string(written.error().message()).c_str());
    require(static_cast<bool>(written));
    require_equal(value.c(), value.c());
    diff(value, make_classes_value(untouched, has_type_ops));
}

// Plans are cached by the data's address and checksum. One address with a new checksum for each input makes the cache
// release the previous input's plans. The rest of the buffer is poisoned, so that ASan reports an overrun.
Bytes copy_with_unique_checksum(Bytes bytes) {
    alignas(16) static std::array<uint8_t, 1 << 22> buffer;
    static uint64_t input_count = 0;
    static std::size_t size = buffer.size();
    ASAN_POISON_MEMORY_REGION(buffer.data(), size);
    size = std::min(bytes.size(), buffer.size());
    ASAN_UNPOISON_MEMORY_REGION(buffer.data(), size);
    std::copy_n(bytes.begin(), size, buffer.begin());
    input_count++;
    if (size >= format::header::checksum + sizeof input_count)
        std::memcpy(&buffer[format::header::checksum], &input_count, sizeof input_count);
    return {buffer.data(), size};
}

} // namespace

void printer(Bytes bytes) {
    constexpr uint32_t most = 12;
    alvis_db db;
    const Bytes data = copy_with_unique_checksum(bytes);
    alvis_open_memory(&db, data.data(), data.size());
    // Any change to the input moves the choice of types.
    const uint32_t first = std::accumulate(bytes.begin(), bytes.end(), 0U);
    const uint64_t count = std::max(alvis_type_count(&db), 1U);
    for (uint32_t step = 0; step < most; step++) {
        alvis_type type;
        alvis_type_at(&db, static_cast<uint32_t>((first + (count * step / most)) % count), &type);
        use_view(db, type, step);
    }
    alvis_close(&db);
}

// A leading space chooses the C++ object.
void json(Bytes bytes) {
    const std::string_view text = as_text(bytes);
    if (!text.starts_with(' ')) return read_into_c(text);
    read_into_classes(text.substr(1), false);
    read_into_classes(text.substr(1), true);
}

} // namespace alvis::fuzz
