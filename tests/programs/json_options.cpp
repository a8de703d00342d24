// The options, error messages and limits of alvis::to_json and alvis::from_json.
#include <map>
#include <memory>
#include <optional>

#include "round_trip.hpp"

enum class Level { debug, warning };
ALVIS_ALIAS(Level, warning, "warn");

struct Listener {
    std::string host_name = "localhost";
    uint16_t port = 80;
    bool operator==(const Listener &) const = default;
};
ALVIS_REQUIRED(Listener, port);
ALVIS_ALIAS(Listener, host_name, "address");

struct Settings {
    int max_size_ = 1;
    Level level = Level::debug;
    std::optional<int> retry_count;
    std::vector<uint8_t> key{0xfb, 0xff, 0, 1};
    std::vector<Listener> listeners{{}};
    std::map<std::string, int> user_limits{{"a_b", 1}};
    bool operator==(const Settings &) const = default;
};

struct Collision {
    int max_size, maxSize;
};

struct Tree {
    std::vector<Tree> children;
};

struct Page {
    char data[65536];
};

// Returns the error of reading `json`, and checks that the target is unchanged.
static alvis_error get_read_error(std::string_view json, const alvis_json_options &options = {}) {
    Settings target;
    alvis_error error{};
    const alvis_status status = alvis_from_json(ALVIS_VALUE(target), json.data(), json.size(), &options, &error);
    check_that(status != ALVIS_OK && status == error.status, ("accepted: " + std::string(json)).c_str(), __LINE__);
    check_that(target == Settings(), ("target changed: " + std::string(json)).c_str(), __LINE__);
    return error;
}

static void check_options(const alvis_json_options &options, const char *expected_json, int line) {
    check_text(get_text(alvis::to_json(Settings(), options)).c_str(), expected_json, line);
    Settings target{9, Level::warning, {}, {7}, {}, {}};
    check_text(get_error_message(alvis::from_json(target, expected_json, options)).c_str(), "", line);
    check_that(target == Settings(), "the decoded value differs", line);
}

static void test_options() {
    check_options({},
                  R"({"max_size_":1,"level":"debug","retry_count":null,"key":[251,255,0,1],)"
                  R"("listeners":[{"host_name":"localhost","port":80}],"user_limits":{"a_b":1}})",
                  __LINE__);
    check_options({.strip_trailing_underscore = 1, .base64 = 1},
                  R"({"max_size":1,"level":"debug","retry_count":null,"key":"+/8AAQ==",)"
                  R"("listeners":[{"host_name":"localhost","port":80}],"user_limits":{"a_b":1}})",
                  __LINE__);
    check_options({.camel_case = 1, .strip_trailing_underscore = 1, .omit_empty_optionals = 1, .require_all = 1},
                  R"({"maxSize":1,"level":"debug","key":[251,255,0,1],)"
                  R"("listeners":[{"hostName":"localhost","port":80}],"userLimits":{"a_b":1}})",
                  __LINE__);
    CHECK_STRING(get_text(alvis::to_json(Listener(), {.indent = 2})),
                 "{\n  \"host_name\": \"localhost\",\n  \"port\": 80\n}");
    CHECK_SUBSTRING(get_error_message(alvis::to_json(Collision(), {.camel_case = 1})), "maxSize");
    CHECK_SUBSTRING(get_read_error(R"({"max_size_":5})", {.require_all = 1}).message, "level");
    CHECK_SUBSTRING(get_read_error(R"({"key":"+/8*AQ=="})", {.base64 = 1}).message, "base64");
    CHECK_SUBSTRING(get_read_error(R"({"key":"AAAAA"})", {.base64 = 1}).message, "base64");

    Settings target;
    CHECK(alvis::from_json(target, R"({"level":"warn","listeners":[{"address":"old","port":1}]})"));
    CHECK(target.level == Level::warning && target.listeners.at(0).host_name == "old");
    CHECK(alvis::from_json(target, R"({"extra":[{"a":null}],"max_size_":4})", {.ignore_unknown = 1}));
    CHECK(target.max_size_ == 4);
    CHECK(alvis::from_json(target, R"({"max_size_":"5"})") && target.max_size_ == 5);
    get_read_error(R"({"max_size_":4,"extra":[1,}})", {.ignore_unknown = 1});
}

static void test_errors() {
    const alvis_error error =
        get_read_error("{\"max_size_\": 5, \"key\": [],\r\n \"listeners\": [{\"port\": 1},\r\n  {\"port\": 70000}]}");
    CHECK(error.status == ALVIS_OUT_OF_RANGE && error.line == 3 && error.column == 12);
    CHECK_TEXT(error.path, "listeners[1].port");
    for (const char *expected : {"line 3, column 12", "listeners[1].port", "70000", "65535"})
        CHECK_SUBSTRING(error.message, expected);

    const char *const cases[][2] = {
        {R"({"listeners":[{"host_name":"a"}]})", "port"},
        {R"({"listners":[]})", "listeners"},
        {R"({"level":"warnign"})", "warning"},
        {R"({"level":7})", "7"},
        {R"({"level":"debug | warning"})", "debug | warning"},
        {R"({"max_size_":2,"max_size_":3})", "given twice"},
        {R"({"user_limits":{"x":2,"x":3}})", "given twice"},
        {R"({"listeners":[{"port":1,"address":"a","host_name":"b"}]})", "given twice"},
        {R"({"max_size_":2.5})", "integer"},
        {R"({"max_size_":007})", "leading zero"},
        {R"({"max_size_":0x1f})", "hexadecimal"},
        {R"({"max_size_":2,})", "comma"},
        {R"({"max_size_":2} 3)", "column 17"},
        {R"({"max_size_":"2x"})", "2x"},
        {R"({"user_limits":{"\udfff":1}})", "surrogate"},
        {R"({"user_limits":{"\ud83d":1}})", "surrogate"},
        {"{\"user_limits\":{\"\t\":1}}", "control character"},
        {"{\"user_limits\":{\"caf\xe9\":1}}", "UTF-8"},
        {"{\u201clevel\u201d:0}", "typographic"},
        {"{\"max_size_\":\u00a02}", "no-break space"},
        {"{'max_size_':2}", "quote"},
        {"", "end"},
    };
    for (const auto &[json, expected] : cases) CHECK_SUBSTRING(get_read_error(json).message, expected);

    const std::string complete = R"({"key":[1],"retry_count":3,"user_limits":{"\u00e9":2},"listeners":[{"port":1}]})";
    for (size_t size = 1; size < complete.size(); size++) {
        // An allocation of the exact size lets AddressSanitizer detect an overread.
        const std::vector<char> prefix(complete.begin(), complete.begin() + size);
        get_read_error({prefix.data(), size});
    }
}

// Either `json` sets max_size_ to 2, or the error message contains `cause`.
static void check_file_format(std::string_view json, const char *cause, int line) {
    Settings target;
    const auto result = alvis::from_json(target, json);
    if (result) return check_that(target.max_size_ == 2, cause, line);
    check_substring(get_error_message(result), cause, line);
}

static void test_file_formats() {
    Settings target;
    CHECK(alvis::from_json(target, "\xef\xbb\xbf{\r\n\t\"max_size_\": 2\r\n}\r\n") && target.max_size_ == 2);
    check_file_format("// note\n{\"max_size_\":2}", "comment", __LINE__);
    check_file_format("{\"max_size_\":2 /* note */}", "comment", __LINE__);
    check_file_format("# note\n{\"max_size_\":2}", "comment", __LINE__);
    std::string little_endian, big_endian;
    for (const char character : std::string_view("{\"max_size_\":2}"))
        little_endian += {character, 0}, big_endian += {0, character};
    for (const std::string &json : {"\xff\xfe" + little_endian, "\xfe\xff" + big_endian, little_endian, big_endian})
        check_file_format(json, "UTF-16", __LINE__);
}

static std::string repeat_text(const char *text, size_t count) {
    std::string result;
    while (count-- != 0) result += text;
    return result;
}

static void test_limits() {
    const auto create_nested_json = [](size_t depth) {
        return repeat_text("{\"children\":[", depth) + repeat_text("]}", depth);
    };
    Tree tree;
    CHECK(alvis::from_json(tree, create_nested_json(200)));
    CHECK(alvis::from_json(tree, create_nested_json(200'000)).error().status() == ALVIS_TOO_DEEP);
    CHECK_SUBSTRING(get_error_message(alvis::from_json(tree, create_nested_json(9), {.max_depth = 17})), "17");
    CHECK(get_text(alvis::to_json(tree)) == create_nested_json(200));
    CHECK(alvis::to_json(tree, {.max_depth = 17}).error().status() == ALVIS_TOO_DEEP);
    CHECK(get_read_error("{\"extra\":" + std::string(1'000'000, '['), {.ignore_unknown = 1}).status == ALVIS_TOO_DEEP);

    // 30 KB of input would create 650 MB of elements.
    std::vector<Page> pages;
    CHECK(alvis::from_json(pages, "[{}" + repeat_text(",{}", 10'000) + "]").error().status() == ALVIS_TOO_LARGE);
    CHECK_SUBSTRING(get_error_message(alvis::from_json(pages, "[{},{}]", {.max_memory = 100'000})), "100000");
    CHECK(pages.empty() && alvis::from_json(pages, "[{},{}]") && pages.size() == 2);
    CHECK(get_read_error("{\"key\":[0" + repeat_text(",0", 5000) + "]}", {.max_memory = 1000}).status ==
          ALVIS_TOO_LARGE);
}

int main() {
    setvbuf(stdout, nullptr, _IONBF, 0);
    test_options();
    test_errors();
    test_file_formats();
    test_limits();
    return CHECK_RESULT();
}
