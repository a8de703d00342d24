// Guarantees of the C++ API: dynamic types, opaque classes, unusual layouts, assignment and allocation failure.
// test_value_guarantees.py builds it.
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <unordered_set>
#include <variant>

#include "round_trip.hpp"

static long remaining_allocation_count = -1, live_allocation_count;

void *operator new(size_t size, const std::nothrow_t &) noexcept {
    if (remaining_allocation_count-- == 0) return nullptr;
    live_allocation_count++;
    return malloc(size);
}
void *operator new(size_t size) {
    if (void *memory = operator new(size, std::nothrow)) return memory;
    throw std::bad_alloc();
}
void operator delete(void *memory) noexcept {
    live_allocation_count -= memory != nullptr;
    free(memory);
}
void operator delete(void *memory, size_t) noexcept { operator delete(memory); }

struct Catalog {
    std::string title;
    std::map<std::string, std::vector<std::string>> sections;
    std::unordered_set<int> ids;
    std::optional<std::string> note;
    std::variant<int, std::string> owner;
    bool operator==(const Catalog &) const = default;
};

static void test_allocation_failure() {
    const std::string text(40, 't');
    const Catalog original{text, {{"old", {text}}}, {1}, {}, 1};
    const Catalog expected{text + text, {{text, {text, text, text}}, {"b", {}}}, {2, 3}, text, text};
    const std::string json = get_text(alvis::to_json(expected));
    Catalog target = original;
    const alvis_value value = ALVIS_VALUE(target);
    void *copy = nullptr;
    const auto check_each_failure = [&](const Catalog &initial, auto run_operation) {
        const long live_count = live_allocation_count;
        for (long limit = 0;; limit++) {
            remaining_allocation_count = limit;
            const alvis_status status = run_operation();
            remaining_allocation_count = -1;
            if (status != ALVIS_NO_MEMORY) return CHECK(status == ALVIS_OK && limit >= 10);
            CHECK(live_allocation_count == live_count && target == initial && copy == nullptr);
        }
    };
    check_each_failure(original, [&] { return alvis_from_json(value, json.data(), json.size(), nullptr, nullptr); });
    check_each_failure(expected, [&] { return alvis_copy(value, &copy, nullptr, nullptr); });
    CHECK(copy != nullptr && *static_cast<Catalog *>(copy) == expected);
    CHECK(alvis_free(ALVIS_VALUE(*static_cast<Catalog *>(copy)), nullptr, nullptr) == ALVIS_OK);
}

struct Event {
    virtual ~Event() = default;
};
struct Opened : Event {
    int code = 1;
};
struct Closed : Event {
    int code = 1;
};
template <class Callback>
struct Deferred : Event {
    int code = 1;
};
namespace {
// Another translation unit defines a different class with this name.
struct Internal : Event {
    int code = 1;
};
} // namespace
Event *create_other_event();

// Each operation must either see the derived class's member, or fail.
template <class Derived>
static void check_not_sliced(int line) {
    Derived left, right;
    right.code = 2;
    check_that(!alvis::equal<Event>(left, right).value_or(false), "equal compares only the base", line);
    if (const auto json = alvis::to_json<Event>(right)) check_substring(*json, "\"code\":2", line);
}

static void test_dynamic_types() {
    struct Local : Event {
        int code = 1;
    };
    const auto callback = [] {};
    delete create_other_event();
    check_not_sliced<Local>(__LINE__);
    check_not_sliced<Deferred<decltype(callback)>>(__LINE__);
    check_not_sliced<Internal>(__LINE__);
    for (const std::string &difference :
         {alvis::diff<std::variant<Opened, Closed>>(Opened(), Closed()),
          alvis::diff<std::shared_ptr<Event>>(std::make_shared<Opened>(), std::make_shared<Closed>())}) {
        CHECK_SUBSTRING(difference, "Opened");
        CHECK_SUBSTRING(difference, "Closed");
    }
    auto left = std::make_unique<Opened>(), right = std::make_unique<Opened>();
    right->code = 2;
    CHECK_SUBSTRING(alvis::diff<Event>(*left, *right), "code: 1 != 2");
}

class SampleBuffer {
public:
    explicit SampleBuffer(float last) : samples_(new float[2]{0, last}) {}
    ~SampleBuffer() { delete[] samples_; }

private:
    float *samples_;
};

class InlineStorage {
public:
    ~InlineStorage() {}

private:
    alignas(8) unsigned char storage_[32] = {};
};

static void test_opaque_classes() {
    CHECK_SUBSTRING(get_error_message(alvis::equal(SampleBuffer(1), SampleBuffer(2))), "SampleBuffer");
    CHECK_SUBSTRING(get_error_message(alvis::to_json(SampleBuffer(1))), "SampleBuffer");
    CHECK_SUBSTRING(get_error_message(alvis::to_json(InlineStorage())), "InlineStorage");
}

struct [[gnu::packed]] PackedKey {
    uint64_t id;
    bool operator<(const PackedKey &other) const { return id < other.id; }
};
struct alignas(64) AlignedKey {
    int id;
};
struct Incident {
    short severity;
    std::logic_error cause;
};
struct Prefix {
    Prefix() {}
    long number = 0;
    char flag = 0;
};
struct Overlapping {
    [[no_unique_address]] Prefix prefix;
    char suffix = 0;
};
static_assert(sizeof(Overlapping) == sizeof(Prefix));
struct WideField {
    short value : 24;
};

// Uses only the layout, as a program that includes only <alvis/alvis.h> does.
template <class T>
static std::string print_from_layout(const T &object) {
    return alvis::to_string(alvis::Value(alvis_value_of(alvis::type_of<T>().c(), &object)));
}

static void test_layouts() {
    CHECK_STRING(print_from_layout(std::set<PackedKey>{{5}, {6}}), "{{.id = 5}, {.id = 6}}");
    CHECK_STRING(print_from_layout(std::map<short, PackedKey>{{1, {5}}}), "{[1] = {.id = 5}}");
    CHECK_STRING(print_from_layout(std::map<int, AlignedKey>{{1, {5}}}), "{[1] = {.id = 5}}");
    CHECK_STRING(print_from_layout(std::map<int, std::string>{{1, "one"}}), "{[1] = \"one\"}");
    CHECK_SUBSTRING(print_from_layout(std::map<int, Incident>{{1, {3, std::logic_error("")}}}), "[1] = {.severity = 3");
    static WideField wide;
    wide.value = -3;
    CHECK_STRING(alvis::to_string(wide), "{.value = -3}");

    Overlapping source, target;
    source.prefix.flag = source.suffix = 'a';
    target.suffix = 'b';
    CHECK(alvis::value_of(target).set("prefix", source.prefix) && target.prefix.flag == 'a' && target.suffix == 'b');

    std::unordered_set<std::shared_ptr<int>> ascending, descending;
    for (int index = 0; index < 8; index++)
        ascending.insert(std::make_shared<int>(index)), descending.insert(std::make_shared<int>(7 - index));
    CHECK_STRING(alvis::diff(ascending, descending), "");
    CHECK(alvis::hash(ascending).value_or(0) == alvis::hash(descending).value_or(1));
}

struct Point {
    Point() = default;
    Point(const Point &) = default;
    int x;
};
struct Worker {
    Point origin;
    int queue_size = 16;
    int (*handler)(int) = abs;
};
ALVIS_SKIP(Worker, queue_size);

static void test_assignment() {
    Catalog catalog{"", {{"a", {"x"}}}, {}, {}, 0};
    const alvis::Value value = alvis::value_of(catalog);
    CHECK(value.set("note", "text") && catalog.note == "text");
    CHECK(value.set("sections[\"a\"][0]", "y") && catalog.sections["a"][0] == "y");
    CHECK(value.set("ids", std::unordered_set<int>{4, 5}) && catalog.ids.contains(5));

    std::vector<Worker> workers;
    CHECK_STRING(get_error_message(alvis::from_json(workers, R"([{"origin":{"x":3}}])")), "");
    CHECK(workers.size() == 1 && workers[0].origin.x == 3 && workers[0].queue_size == 16 && workers[0].handler);
}

int main() {
    setvbuf(stdout, nullptr, _IONBF, 0);
    test_dynamic_types();
    test_opaque_classes();
    test_layouts();
    test_assignment();
    test_allocation_failure();
    return CHECK_RESULT();
}
