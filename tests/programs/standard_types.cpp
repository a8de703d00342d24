// Standard types, whose JSON must be the same with every compiler, standard library and target.
#include <array>
#include <atomic>
#include <bitset>
#include <chrono>
#include <complex>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <queue>
#include <set>
#include <stack>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <version>
#ifdef __cpp_lib_expected
#include <expected>
#endif
#if __has_include(<format>)
#include <format>
#endif

#include "round_trip.hpp"

enum class Color { red, green };

struct Endpoint {
    std::string host = "localhost";
    int port = 80;
    std::optional<int> timeout = 30;
};

struct Shape {
    virtual ~Shape() = default;
    int id = 1;
};
struct Circle : Shape {
    std::vector<int> radii{2};
};
ALVIS_REGISTER_TYPE(Circle);
#ifdef _GLIBCXX_DEBUG
// A debug vector tracks its iterators, so it cannot be filled from its layout.
ALVIS_REGISTER_TYPE(std::vector<int>);
#endif

struct Service {
    std::mutex mutex;
    std::function<int()> callback;
    int request_count = 0;
};

static void test_containers() {
    CHECK_COMPARABLE(R"(["a",""])", std::vector<std::string>{"a", ""});
    CHECK_COMPARABLE("[true,false,true]", std::vector<bool>{true, false, true});
    CHECK_COMPARABLE("[1,2]", std::array<int, 2>{1, 2});
    CHECK_COMPARABLE("[1,2]", std::list<int64_t>{1, 2});
    CHECK_COMPARABLE("[1.5,2.5]", std::forward_list<double>{1.5, 2.5});
    CHECK_COMPARABLE("[1,2]", std::set<int>{2, 1});
    CHECK_COMPARABLE("[1,1,2]", std::multiset<int>{1, 2, 1});
    CHECK_COMPARABLE("[42]", std::unordered_set<uint64_t>{42});
    CHECK_COMPARABLE("[-5,3,20,100]", std::unordered_set<int>{20, -5, 100, 3});
    CHECK_COMPARABLE("[4,4]", std::unordered_multiset<int>{4, 4});
    CHECK_COMPARABLE(R"({"a":1,"b\"":2})", std::map<std::string, int>{{"a", 1}, {"b\"", 2}});
    CHECK_COMPARABLE(R"({"-1":0.5,"2":1.5})", std::map<int, double>{{-1, 0.5}, {2, 1.5}});
    CHECK_COMPARABLE(R"({"green":"red"})", std::map<Color, Color>{{Color::green, Color::red}});
    CHECK_COMPARABLE(R"({"a":1,"b":2,"c":3})", std::unordered_map<std::string, int>{{"b", 2}, {"c", 3}, {"a", 1}});
    CHECK_COMPARABLE(R"([["a",1],["a",2]])", std::multimap<std::string, int>{{"a", 1}, {"a", 2}});
    CHECK_COMPARABLE("[[0,2],[1,2],[1,2]]", std::unordered_multimap<int, int>{{1, 2}, {0, 2}, {1, 2}});
    const std::unordered_multimap<int, int> forward{{1, 1}, {1, 2}, {1, 3}}, backward{{1, 3}, {1, 2}, {1, 1}};
    CHECK_STRING(get_text(alvis::to_json(forward)), get_text(alvis::to_json(backward)).c_str());
    CHECK_COMPARABLE("[1,2]", std::stack<int>({1, 2}));
    CHECK_COMPARABLE("[1,2]", std::queue<int>({1, 2}));
    CHECK_ROUND_TRIP("[5]", std::priority_queue<int>(std::less<int>(), {5}));
    std::priority_queue<int> heap;
    CHECK(alvis::from_json(heap, "[1,9,3]") && heap.top() == 9);

    // Several blocks, of which the first is partly used.
    std::deque<int> numbers;
    std::string expected_json = "[-1";
    for (int index = 0; index < 2500; index++) numbers.push_back(index), expected_json += "," + std::to_string(index);
    numbers.push_front(-1);
    CHECK_COMPARABLE((expected_json + "]").c_str(), numbers);

    std::unordered_set<uint64_t> ascending, descending(500);
    for (int index = 0; index < 50; index++) ascending.insert(index), descending.insert(49 - index);
    CHECK(alvis::equal(ascending, descending).value_or(false));
    CHECK(alvis::hash(ascending).value_or(0) == alvis::hash(descending).value_or(1));
}

static void test_strings() {
    CHECK_COMPARABLE(R"("a\u0000\n, longer than the inline buffer")",
                     std::string("a\0\n, longer than the inline buffer", 34));
    CHECK_COMPARABLE(R"("é😀")", std::wstring(L"é😀"));
    CHECK_COMPARABLE(R"("é😀")", std::u8string(u8"é😀"));
    CHECK_COMPARABLE(R"("é😀")", std::u16string(u"é😀"));
    CHECK_COMPARABLE(R"("é😀")", std::u32string(U"é😀"));
    // Invalid Unicode is written as an array of code units.
    CHECK_COMPARABLE("[55296]", std::u16string(1, 0xd800));
    CHECK_COMPARABLE("[255]", std::string("\xff"));
    std::filesystem::path path = CHECK_ROUND_TRIP(R"("/etc/hosts")", std::filesystem::path("/etc/hosts"));
    CHECK(path.filename() == "hosts");
#if !defined(__GLIBCXX__) || _GLIBCXX_USE_CXX11_ABI
    CHECK_COMPARABLE(R"(["ada"])", std::pmr::vector<std::pmr::string>{"ada"});
#endif
    std::pmr::monotonic_buffer_resource arena;
    std::pmr::vector<int> numbers(&arena);
    CHECK(alvis::from_json(numbers, "[1,2]") && numbers.size() == 2 && numbers[1] == 2);
    CHECK(numbers.get_allocator().resource() == &arena);
}

static void test_wrappers() {
    using Nested = std::optional<std::optional<int>>;
    CHECK_COMPARABLE("[null,[null],[3]]", std::vector<Nested>{Nested(), Nested(std::in_place), Nested(3)});
    CHECK_COMPARABLE(R"([{"$type":"monostate"},{"$type":"int32","value":5},{"$type":"string","value":"5"}])",
                     std::vector<std::variant<std::monostate, int, std::string>>{{}, 5, "5"});
    CHECK_COMPARABLE(R"([1,"a",2.5])", std::tuple<int, std::string, double>{1, "a", 2.5});
    CHECK_COMPARABLE("[1,true]", std::pair<int, bool>{1, true});
    CHECK_ROUND_TRIP("7", std::make_unique<int>(7));
    CHECK_ROUND_TRIP(R"("a")", std::make_shared<std::string>("a"));
    const char *circle_json = R"({"$type":"Circle","id":1,"radii":[2]})";
    const auto unique = CHECK_ROUND_TRIP(circle_json, std::unique_ptr<Shape>(new Circle));
    CHECK(dynamic_cast<Circle *>(unique.get()) != nullptr);
    const auto shared = CHECK_ROUND_TRIP(circle_json, std::shared_ptr<Shape>(new Circle));
    CHECK(dynamic_cast<Circle *>(shared.get()) != nullptr);
    CHECK_SUBSTRING(alvis::to_string(unique), "Circle");

    // Sharing is part of the value, and JSON does not preserve it.
    const auto number = std::make_shared<int>(1);
    const std::vector aliased{number, number}, distinct{number, std::make_shared<int>(1)};
    CHECK_STRING(alvis::diff(aliased, distinct), "[1]: 1 != 1 /* shared differently */\n");
#ifdef __cpp_lib_expected
    using Expected = std::expected<int, std::string>;
    CHECK_COMPARABLE(R"([{"$type":"value","value":1},{"$type":"error","value":"bad"}])",
                     std::vector<Expected>{1, std::unexpected("bad")});
    CHECK_COMPARABLE(R"({"$type":"error","value":2})", std::expected<void, int>(std::unexpect, 2));
#endif
}

static void test_scalar_classes() {
    using namespace std::chrono;
    CHECK_COMPARABLE(R"("00101")", std::bitset<5>(5));
    CHECK_COMPARABLE(("\"1" + std::string(69, '0') + '"').c_str(), std::bitset<70>().set(69));
    CHECK_COMPARABLE("[1.5,-2.5]", std::complex<double>(1.5, -2.5));
    CHECK_COMPARABLE("1500", milliseconds(1500));
    CHECK_COMPARABLE(R"("2001-09-09T01:46:40.25Z")", system_clock::time_point(milliseconds(1'000'000'000'250)));
    CHECK_COMPARABLE(R"("1969-12-31T23:59:59Z")", sys_seconds(seconds(-1)));
    sys_seconds time;
    CHECK(alvis::from_json(time, R"("1970-01-01T02:00:00+01:00")") && time == sys_seconds(hours(1)));
    CHECK(!alvis::from_json(time, R"("2023-02-29T00:00:00Z")"));
    std::atomic<int> counter = 3, decoded_counter = 0;
    check_values(alvis::value_of(counter), alvis::value_of(decoded_counter), "3", __LINE__);
    const std::error_code code = make_error_code(std::errc::invalid_argument);
    CHECK(alvis::to_string(code).find("._") == std::string::npos);
    CHECK(!alvis::equal(code, std::error_code(code.value(), std::system_category())).value_or(true));
}

static void test_members() {
    std::map<std::string, std::vector<Endpoint>> routes;
    CHECK_STRING(get_error_message(alvis::from_json(routes, R"({"a":[{"port":1},{"timeout":null}]})")), "");
    CHECK_STRING(alvis::to_string(routes), R"({["a"] = {{.host = "localhost", .port = 1, .timeout = 30}, )"
                                           R"({.host = "localhost", .port = 80, .timeout = nullopt}}})");
    Service left, right;
    left.callback = right.callback = [] { return 1; };
    right.request_count = 2;
    const std::lock_guard lock(left.mutex);
    CHECK_STRING(alvis::diff(left, right), "request_count: 0 != 2\n");
#if __has_include(<format>)
    CHECK_STRING(std::format("{:>8}", alvis::value_of(std::array<int, 2>{1, 2})), "  {1, 2}");
#endif
}

int main() {
    setvbuf(stdout, nullptr, _IONBF, 0);
    test_containers();
    test_strings();
    test_wrappers();
    test_scalar_classes();
    test_members();
    return CHECK_RESULT();
}
