// Value operations on C++ data, beside the compiler's own. It uses only calls that version 1.0 has too.
#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include <alvis/alvis.hpp>

#include "operations.hpp"

namespace bench {

struct Entity {
    virtual ~Entity() = default;
    int32_t id = 7;
};

struct Widget : Entity {
    int32_t width = 640;
};

struct Button : Widget {
    int32_t click_count = 0;
};
ALVIS_KEEP(Button);

// Each `index` is a distinct type, with nothing cached for it.
template <size_t index>
struct TwentyMembers {
    int32_t id = 1, parent_id = 2, width = 640, height = 480, priority = -1, retry_count = 3;
    uint64_t created_at = 1'790'000'000, updated_at = 1'790'000'500, byte_count = 4096;
    uint16_t port = 443, flags = 5;
    double price = 19.95, weight = 0.25;
    float scale = 1.5F;
    bool is_enabled = true, is_visible = false;
    OrderStatus status = OrderStatus::paid;
    std::string name = "sensor", description = "temperature sensor in rack 12";
    std::vector<int32_t> group_ids = {1, 2, 3};
};

namespace {

bool are_equal(const alvis_value &left, const alvis_value &right) {
    int is_equal = 0;
    return alvis_equal(left, right, &is_equal, nullptr, nullptr) == ALVIS_OK && is_equal != 0;
}

// Equality

BENCHMARK_BOTH_SHAPES(compare_with_operator);

template <class T>
void compare_with_c_api(benchmark::State &state, const T &source) {
    time_comparison(state, source, [](T &left, T &right) { return are_equal(ALVIS_VALUE(left), ALVIS_VALUE(right)); });
}
BENCHMARK_BOTH_SHAPES(compare_with_c_api);

// These values carry no type operations. Version 1.0 fails here: it needs an adapter for the standard library.
template <class T>
void compare_with_layout_only(benchmark::State &state, const T &source) {
    time_comparison(state, source, [](T &left, T &right) {
        return are_equal(alvis_value_of(ALVIS_TYPE_OF(T), &left), alvis_value_of(ALVIS_TYPE_OF(T), &right));
    });
}
BENCHMARK_BOTH_SHAPES(compare_with_layout_only);

// Copy and assignment

template <class T>
void copy_with_constructor(benchmark::State &state, const T &source) {
    time_operation(state, [&] {
        T copy = source;
        prevent_hoisting(copy);
        return true;
    });
}
BENCHMARK_BOTH_SHAPES(copy_with_constructor);

template <class T>
void copy_with_c_api(benchmark::State &state, T source) {
    bool is_verified = false;
    time_operation(state, [&] {
        void *memory = nullptr;
        if (alvis_copy(ALVIS_VALUE(source), &memory, nullptr, nullptr) != ALVIS_OK) return false;
        T *copy = static_cast<T *>(memory);
        is_verified = is_verified || *copy == source;
        return alvis_free(ALVIS_VALUE(*copy), nullptr, nullptr) == ALVIS_OK && is_verified;
    });
}
BENCHMARK_BOTH_SHAPES(copy_with_c_api);

// In both, the target has the source's sizes after the first, untimed call.
template <class T>
void assign_with_operator(benchmark::State &state, const T &source) {
    T target{};
    prevent_hoisting(target);
    time_operation(state, [&] {
        target = source;
        return true;
    });
}
BENCHMARK_BOTH_SHAPES(assign_with_operator);

template <class T>
void assign_with_cpp_api(benchmark::State &state, const T &source) {
    T target{};
    bool is_verified = false;
    time_operation(state, [&] {
        if (!alvis::value_of(target).set("", source)) return false;
        return is_verified = is_verified || target == source;
    });
}
BENCHMARK_BOTH_SHAPES(assign_with_cpp_api);

// Hash and print

template <class T>
void hash_with_c_api(benchmark::State &state, const T &source) {
    uint64_t hash = 0;
    time_operation(state, [&] { return alvis_hash(ALVIS_VALUE(source), &hash, nullptr, nullptr) == ALVIS_OK; });
}
BENCHMARK_BOTH_SHAPES(hash_with_c_api);

template <class T>
void print_with_c_api(benchmark::State &state, const T &source) {
    std::vector<char> buffer(4 << 20);
    time_operation(state, [&] {
        const alvis_output output = alvis_to_buffer(buffer.data(), buffer.size(), nullptr);
        return alvis_print(output, ALVIS_VALUE(source), nullptr) == ALVIS_OK;
    });
}
BENCHMARK_BOTH_SHAPES(print_with_c_api);

// A failure ends the text with a comment.
template <class T>
void print_with_cpp_api(benchmark::State &state, const T &source) {
    time_operation(state, [&] { return alvis::to_string(source).ends_with('}'); });
}
BENCHMARK_BOTH_SHAPES(print_with_cpp_api);

// Get, set and iteration. Creating the value is timed too.

bool has_integer(const alvis_value &value, const char *path, int64_t expected) {
    int64_t number = 0;
    return alvis_get_int(value, path, &number) == ALVIS_OK && number == expected;
}

bool has_integer(const alvis::Value &value, const char *path, int32_t expected) {
    const auto number = value.get<int32_t>(path);
    return number && *number == expected;
}

void get_int_with_c_api(benchmark::State &state) {
    Account account = generate_account();
    time_operation(state, [&] { return has_integer(ALVIS_VALUE(account), "age", account.age); });
}
BENCHMARK(get_int_with_c_api);

void get_int_with_cpp_api(benchmark::State &state) {
    Account account = generate_account();
    time_operation(state, [&] { return has_integer(alvis::value_of(account), "age", account.age); });
}
BENCHMARK(get_int_with_cpp_api);

// In version 1.0, ALVIS_VALUE would skip the lookup of the dynamic type.
void get_inherited_int_with_c_api(benchmark::State &state) {
    Button button;
    Widget &widget = button;
    time_operation(state, [&] { return has_integer(alvis::value_of(widget).c(), "id", button.id); });
}
BENCHMARK(get_inherited_int_with_c_api);

void get_inherited_int_with_cpp_api(benchmark::State &state) {
    Button button;
    Widget &widget = button;
    time_operation(state, [&] { return has_integer(alvis::value_of(widget), "id", button.id); });
}
BENCHMARK(get_inherited_int_with_cpp_api);

// The baseline for get<std::string>: the allocation and the copy.
void get_string_directly(benchmark::State &state, std::string Account::*member) {
    Account account = generate_account();
    prevent_hoisting(account);
    time_operation(state, [&] {
        std::string text = account.*member;
        prevent_hoisting(text);
        return true;
    });
}
BENCHMARK_CAPTURE(get_string_directly, short, &Account::login);
BENCHMARK_CAPTURE(get_string_directly, long, &Account::biography);

void get_string_with_c_api(benchmark::State &state, const char *path, std::string Account::*member) {
    Account account = generate_account();
    char buffer[256];
    size_t length = 0;
    time_operation(state, [&] {
        return alvis_get_text(ALVIS_VALUE(account), path, buffer, sizeof buffer, &length) == ALVIS_OK &&
               length == (account.*member).size();
    });
}
BENCHMARK_CAPTURE(get_string_with_c_api, short, "login", &Account::login);
BENCHMARK_CAPTURE(get_string_with_c_api, long, "biography", &Account::biography);

void get_string_with_cpp_api(benchmark::State &state, const char *path, std::string Account::*member) {
    Account account = generate_account();
    time_operation(state, [&] {
        const auto text = alvis::value_of(account).get<std::string>(path);
        return text && (*text).size() == (account.*member).size();
    });
}
BENCHMARK_CAPTURE(get_string_with_cpp_api, short, "login", &Account::login);
BENCHMARK_CAPTURE(get_string_with_cpp_api, long, "biography", &Account::biography);

void set_int_with_c_api(benchmark::State &state) {
    Account account = generate_account();
    time_operation(state,
                   [&] { return alvis_set_int(ALVIS_VALUE(account), "age", 37) == ALVIS_OK && account.age == 37; });
}
BENCHMARK(set_int_with_c_api);

void set_int_with_cpp_api(benchmark::State &state) {
    Account account = generate_account();
    time_operation(state, [&] { return alvis::value_of(account).set("age", 37) && account.age == 37; });
}
BENCHMARK(set_int_with_cpp_api);

bool has_child_count(const alvis_value &value, size_t expected_count) {
    const alvis_visit increment_count = [](void *count, const alvis_value *) {
        ++*static_cast<size_t *>(count);
        return 0;
    };
    size_t count = 0;
    return alvis_each(value, increment_count, &count) == ALVIS_OK && count == expected_count;
}

void visit_members_with_c_api(benchmark::State &state) {
    Account account = generate_account();
    time_operation(state, [&] { return has_child_count(ALVIS_VALUE(account), 10); });
}
BENCHMARK(visit_members_with_c_api);

void visit_elements_with_c_api(benchmark::State &state) {
    std::vector<Order> orders = generate_orders().orders;
    time_operation(state, [&] { return has_child_count(ALVIS_VALUE(orders), orders.size()); });
}
BENCHMARK(visit_elements_with_c_api);

// First use

enum class FirstUse { print, equal };
constexpr size_t types_per_operation = 31;

// Returns a negative duration on failure.
template <FirstUse operation, size_t index>
double time_first_use() {
    TwentyMembers<static_cast<size_t>(operation) * types_per_operation + index> left, right;
    char buffer[1024];
    bool is_correct = false;
    const auto start = std::chrono::steady_clock::now();
    if constexpr (operation == FirstUse::print)
        is_correct =
            alvis_print(alvis_to_buffer(buffer, sizeof buffer, nullptr), ALVIS_VALUE(left), nullptr) == ALVIS_OK;
    else
        is_correct = are_equal(ALVIS_VALUE(left), ALVIS_VALUE(right));
    const std::chrono::duration<double> duration = std::chrono::steady_clock::now() - start;
    return is_correct ? duration.count() : -1;
}

template <FirstUse operation, size_t... indices>
std::optional<double> compute_first_use_median(std::index_sequence<indices...>) {
    std::vector<double> seconds{time_first_use<operation, indices>()...};
    std::ranges::sort(seconds);
    return seconds.front() < 0 ? std::nullopt : std::optional(seconds[seconds.size() / 2]);
}

template <FirstUse operation>
void report_first_use(benchmark::State &state) {
    // A type has one first use per process, so repetitions report the same median.
    static const auto median = compute_first_use_median<operation>(std::make_index_sequence<types_per_operation>());
    if (!median) return state.SkipWithError("the operation failed, or its result is incorrect");
    for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(*median);
}
BENCHMARK(report_first_use<FirstUse::print>)->Name("first_use/print")->UseManualTime()->Iterations(1);
BENCHMARK(report_first_use<FirstUse::equal>)->Name("first_use/equal")->UseManualTime()->Iterations(1);

} // namespace
} // namespace bench
