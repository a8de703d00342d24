// <alvis/alvis.hpp>, with each standard type held to the real container.
#include <array>
#include <atomic>
#include <chrono>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#define FMT_HEADER_ONLY
#include <alvis/fmt.hpp>

#include "check.h"

#define SAME(actual, ...) CHECK_TEXT(std::string(actual).c_str(), std::string(__VA_ARGS__).c_str())
#define HAS(actual, part)                                                                                              \
    do {                                                                                                               \
        const std::string seen(actual);                                                                                \
        SAME(seen.find(part) != seen.npos ? part : seen, part);                                                        \
    } while (0)
using alvis::to_string;

enum class Colour : long long { red = -1, green = 1LL << 40 };
template <class T, int size>
struct Box {
    T items[size];
};

struct Shape {
    virtual ~Shape() = default;
    int id = 1;
};
struct Named : virtual Shape {
    std::string name = "n";
    int tag = 2;
};
struct Sized : virtual Shape {
    int size = 3;
};
class Circle : public Named, public Sized {
    [[maybe_unused]] double radius = 0.5;
    [[maybe_unused]] unsigned tag : 3 = 4;
};

struct Server {
    std::string host;
    int port;
    std::vector<std::string> aliases;
    std::optional<std::string> note;
};
struct Guarded {
    ~Guarded() { value = 0; }
    int value;
};
struct Config {
    std::string name = "short";
    std::vector<Server> servers;
    std::optional<int> limit = 5;
    std::map<std::string, int> counts;
    std::vector<Guarded> guarded;
};
struct Chain {
    std::shared_ptr<Chain> next;
};
struct Celsius {
    int tenths;
};

struct Vault {
    std::map<std::string, std::string> keys;
    std::vector<int> pins;
};
ALVIS_REDACT(Vault, keys);
ALVIS_REDACT(Vault, pins);
struct Limits {
    std::chrono::milliseconds timeout{5};
    std::atomic<int> retries{3};
    std::filesystem::path root = "/a/b";
    std::set<int> ports;
    std::vector<const char *> labels;
};

template <class Range, class Spell>
static std::string listed(const Range &range, Spell spell) {
    std::string text;
    for (const auto &each : range) text += (text.empty() ? "" : ", ") + spell(each);
    return "{" + text + "}";
}

static void types() {
    const alvis::Type box = alvis::type_of<Box<short, 3>>();
    SAME(box.name(), "Box<short, 3>");
    const Box<short, 3> used{};
    SAME(to_string(used), "{.items = {0, 0, 0}}");
    CHECK(box.size() == sizeof used && box.arguments()[1].value == 3 &&
          box.arguments()[0].type == alvis::type_of<short>());
    SAME(listed(alvis::type_of<Circle>().members(), [](auto member) { return std::string(member.name); }),
         "{radius, tag}");
    SAME(listed(alvis::type_of<Circle>().bases(), [](auto base) { return base.type.qualified_name(); }),
         "{Named, Sized}");
    SAME(listed(alvis::type_of<int(char, double *)>().parameters(), [](auto type) { return type.spelling(); }),
         "{char, double *}");
    CHECK(alvis::type_of<Colour>().enumerators().size() == 2 && *alvis::enum_value<Colour>("green") == Colour::green);
    SAME(*alvis::enum_name(Colour::red), "red");
    CHECK(!alvis::enum_name(Colour{5}) && !alvis::enum_value<Colour>("blue"));
    CHECK(alvis::Database::self().type("Box<short, 3>") == box);
    CHECK(alvis::Database::open("missing").type("int").error().status() == ALVIS_UNREADABLE);
}

static void classes() {
    auto circle = std::make_unique<Circle>();
    const char *whole = "{.id = 1, .name = \"n\", .Named::tag = 2, .size = 3, .radius = 0.5, .tag = 4}";
    SAME(to_string(*circle), whole);
    SAME(to_string(static_cast<Sized &>(*circle)), std::string("(Circle)") + whole);
    const alvis::Value value = alvis::value_of(static_cast<Shape &>(*circle));
    CHECK(value.set("id", 9) && circle->id == 9 && value.set("name", "a name that is too long for the inline buffer"));
    CHECK(*value.get<std::string>("name") == circle->name && value.pointer<std::string>("name") == &circle->name);
    CHECK(!value.set("tag", 8) && *value.get<float>("radius") == 0.5F && !value.get<int>("radius") &&
          !value.pointer<long>("id"));
    SAME(listed(alvis::fields(value), [](auto field) { return std::string(field.name()); }),
         "{id, name, tag, size, radius, tag}");
    const std::unique_ptr<Shape> base = std::make_unique<Circle>();
    SAME(to_string(base), std::string("(Circle)") + whole);

    void *copy = nullptr;
    alvis_error error;
    Server server{std::string(40, 'h'), 80, {"alias"}, "note"};
    CHECK(alvis_copy(ALVIS_VALUE(server), &copy, nullptr, &error) == ALVIS_OK);
    Server &copied = *static_cast<Server *>(copy);
    CHECK(copied.host == server.host && copied.host.data() != server.host.data() && copied.aliases == server.aliases);
    CHECK(alvis_free(ALVIS_VALUE(copied), nullptr, &error) == ALVIS_OK);
    Guarded guarded{2};
    const alvis::Value without_type_ops(alvis_value_of(alvis::type_of<Guarded>().c(), &guarded));
    const Guarded source{3};
    CHECK(!without_type_ops.set("", alvis::Value(alvis_value_of(without_type_ops.c().type, &source))) &&
          guarded.value == 2);
    CHECK(alvis_clear(without_type_ops.c(), nullptr, nullptr) == ALVIS_UNSAFE && guarded.value == 2);
    CHECK(alvis::value_of(guarded).set("", Guarded{1}) && guarded.value == 1);
    std::ostringstream stream;
    stream << alvis::value_of(guarded);
    SAME(stream.str() + fmt::format("{:>13}", alvis::value_of(guarded)), "{.value = 1} {.value = 1}");
}

static void containers() {
    struct All {
        std::string text;
        std::vector<short> vector;
        std::vector<bool> bits;
        std::deque<long> deque;
        std::list<long double> list;
        std::forward_list<char16_t> forward;
        std::multiset<short> set;
        std::map<signed char, double> map;
        std::unordered_set<int> hashed;
        std::unordered_map<std::string, int> table;
    } all;
    const auto number = [](auto each) { return std::to_string(static_cast<long>(each)); };
    for (int round = 0, seed = 1; round < 1500; round++, seed = seed * 75 % 65537) {
        if (round < 30 || round % 499 == 0) {
            const auto shown = [&](const char *name) { return to_string(alvis::value_of(all)[name]); };
            SAME(shown("text"), '"' + all.text + '"');
            SAME(shown("vector"), listed(all.vector, number));
            SAME(shown("bits"), listed(all.bits, [](bool bit) { return std::string(bit ? "true" : "false"); }));
            SAME(shown("deque"), listed(all.deque, number));
            SAME(shown("list"), listed(all.list, [&](auto each) { return number(each) + ".0L"; }));
            SAME(shown("forward"), listed(all.forward, number));
            SAME(shown("set"), listed(all.set, number));
            SAME(shown("map"), listed(all.map, [&](auto each) {
                     return "[" + number(each.first) + "] = " + number(each.second) + ".0";
                 }));
            SAME(shown("hashed"), listed(all.hashed, number));
            SAME(shown("table"),
                 listed(all.table, [&](auto each) { return "[\"" + each.first + "\"] = " + number(each.second); }));
        }
        all.text += static_cast<char>('a' + seed % 26), all.vector.push_back(seed), all.bits.push_back(seed % 3 == 0);
        seed % 2 != 0 ? all.deque.push_back(seed) : all.deque.push_front(seed);
        all.list.push_back(seed), all.forward.push_front(seed), all.set.insert(seed % 99), all.map[seed] = round;
        all.hashed.insert(seed), all.table[number(seed)] = round;
    }
    All other = all;
    other.table.rehash(9999), other.hashed.rehash(9999);
    SAME(alvis::diff(all, other), "");
    other.table["1"] = -1, other.vector.push_back(7);
    SAME(alvis::diff(all, other), "vector[1500]: (absent) != 7\ntable[\"1\"]: 0 != -1\n");
}

static void wrappers() {
    std::array<int, 3> array{1, 2, 3};
    std::variant<int, std::string, double> variant = std::string("s");
    const auto shared = std::make_shared<int>(4);
    const std::tuple all(array, std::span(array), std::span<int>(array).first(2), std::string_view("view").substr(1),
                         std::pair(1, 'c'), std::optional<int>(), std::optional<std::string>("o"), variant, shared,
                         std::unique_ptr<int>(), std::tuple<int>(5));
    SAME(to_string(all), "{{1, 2, 3}, {1, 2, 3}, {1, 2}, \"iew\", {1, 'c'}, nullopt, \"o\", \"s\", 4, nullptr, {5}}");
    SAME(*alvis::to_json(all),
         R"([[1,2,3],[1,2,3],[1,2],"iew",[1,"c"],null,"o",{"$type":"string","value":"s"},4,null,[5]])");
    SAME(*alvis::to_json(std::map<int, int>{{1, 2}, {3, 4}}), R"({"1":2,"3":4})");
    const auto ring = std::make_shared<Chain>();
    ring->next = ring;
    HAS(to_string(ring), "/* cycle */");
    CHECK(alvis::to_json(ring).error().status() == ALVIS_CYCLE);
    ring->next = nullptr;

    const alvis::Type celsius = alvis::type_of<Celsius>();
    static const alvis_type_ops celsius_ops = {.kind = ALVIS_OPS_OPTIONAL,
                                               .get_element_type = [](size_t) { return alvis::type_of<int>().c(); },
                                               .get_alternative = [](const void *object, size_t *) -> void * {
                                                   return const_cast<int *>(
                                                       &static_cast<const Celsius *>(object)->tenths);
                                               }};
    CHECK(alvis_register_type_ops(celsius.c(), &celsius_ops) == ALVIS_OK);
    SAME(to_string(std::vector<Celsius>{{215}}), "{215}");
}

static void json() {
    Config config;
    config.servers.push_back({std::string(40, 'x'), 1, {std::string(40, 'y')}, std::string(40, 'z')});
    const std::string servers =
        R"("servers":[{"host":"a host with a name of some length","port":80,"aliases":["a","b"],"note":"also of some length, for the heap"}])";
    const Config before = config;
    const std::string filled = R"({"name":"a name that is long enough for the heap",)" + servers +
                               R"(,"counts":{"a":1},"guarded":[{"value":1}])";
    HAS(alvis::from_json(config, filled + R"(,"limit":"x"})").error().message(), "limit: ");
    // With no type operations, nothing can construct a map node or a class with a destructor.
    const alvis::Value without_type_ops(alvis_value_of(alvis::type_of<Config>().c(), &config));
    HAS(alvis::from_json(without_type_ops, filled + "}").error().message(), "ALVIS_REGISTER_TYPE");
    SAME(alvis::diff(before, config), "");
    SAME(alvis::from_json(config, "{\"name\":\"n\"," + servers + ",\"limit\":null}").error().message(), "success");
    CHECK(config.name == "n" && config.servers.size() == 1 && config.servers[0].aliases[1] == "b" && !config.limit);
    config.counts["k"] = 1;
    SAME(*alvis::to_json(config), "{\"name\":\"n\"," + servers + R"(,"limit":null,"counts":{"k":1},"guarded":[]})");
    config.servers.push_back(config.servers[0]);
    config.servers[0].aliases.resize(100);

    CHECK(alvis::from_json(config, filled + "}") && config.counts == std::map<std::string, int>{{"a", 1}});
    CHECK(config.guarded.size() == 1 && config.guarded[0].value == 1);
    CHECK(alvis::from_json(config, R"({"servers":[{"host":"h"}]})") && config.servers.size() == 1);
    CHECK(config.servers[0].host == "h" && config.servers[0].port == 0 && config.servers[0].aliases.empty());
}

static void differences() {
    SAME(alvis::diff(Vault{{{"a", "b"}}, {1, 2}}, Vault{{{"c", "d"}}, {0, 2, 3}}),
         "keys: {/* redacted */} != {/* redacted */}\npins: {/* redacted */} != {/* redacted */}\n");
    using Either = std::variant<int, int>;
    SAME(alvis::diff(Either(std::in_place_index<0>, 4), Either(std::in_place_index<1>, 4)),
         "/* index 0 */ (int)4 != /* index 1 */ (int)4\n");
    using Table = std::unordered_multimap<int, int>;
    SAME(alvis::diff(Table{{1, 1}, {1, 2}}, Table{{1, 2}, {1, 1}}), "");
    CHECK(!alvis::diff(Table{{1, 1}, {1, 2}}, Table{{1, 1}, {1, 1}}).empty());
}

static void settings() {
    Limits limits;
    SAME(*alvis::to_json(limits), R"({"timeout":5,"retries":3,"root":"/a/b","ports":[],"labels":[]})");
    SAME(alvis::from_json(limits, R"({"timeout":7,"root":"/a/b","ports":[]})").error().message(), "success");
    CHECK(alvis::value_of(limits).set("retries", std::string("0x10")) && limits.retries == 16);
    CHECK(limits.timeout.count() == 7 && alvis::value_of(limits).set("root", "/c") && limits.root == "/c");
    CHECK(alvis::from_json(limits, R"({"root":"/d/e"})") && limits.root.filename() == "e");
    HAS(alvis::from_json(limits, R"({"labels":["new"]})").error().message(), "ALVIS_STRING(struct Limits, labels);");
}

int main() {
    types();
    classes();
    containers();
    wrappers();
    json();
    differences();
    settings();
    return CHECK_RESULT();
}
