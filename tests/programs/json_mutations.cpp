// Seeded mutations of a document. Alvis and simdjson must agree on which of them are valid JSON.
#include <map>
#include <optional>
#include <random>
#include <simdjson.h>

#include "round_trip.hpp"

struct Empty {};

struct Message {
    std::vector<std::string> texts;
    std::vector<double> reals;
    std::vector<int64_t> integers;
    std::map<std::string, std::optional<bool>> flags;
};

static std::string mutate_document(std::string json, std::mt19937 &random) {
    static const std::string fragments[] = {"\"",
                                            "\\",
                                            ",",
                                            ":",
                                            "[",
                                            "]",
                                            "{",
                                            "}",
                                            "0",
                                            "9",
                                            "-",
                                            "+",
                                            ".",
                                            "e",
                                            "E",
                                            " ",
                                            "\n",
                                            "\t",
                                            "\f",
                                            "\x1f",
                                            "\x7f",
                                            "null",
                                            "true",
                                            "[]",
                                            "\\u",
                                            "\\ud800",
                                            "\\udc00",
                                            "\\u0000",
                                            "\x80",
                                            "\xc0\x80",
                                            "\xc3",
                                            "\xe0\x9f\xbf",
                                            "\xed\xa0\x80",
                                            "\xf4\x90\x80\x80",
                                            "\xf0\x9f\x98\x80",
                                            "\xff",
                                            std::string(1, '\0')};
    for (unsigned remaining_count = 1 + random() % 2; remaining_count != 0; remaining_count--) {
        // The first and last bytes are not mutated, so the root is always an object.
        const size_t offset = 1 + random() % (json.size() - 2);
        const size_t erased_count = std::min<size_t>(random() % 3, json.size() - 1 - offset);
        json.replace(offset, erased_count, random() % 4 == 0 ? "" : fragments[random() % std::size(fragments)]);
    }
    return json;
}

static bool has_same_values(const Message &message, simdjson::dom::element root) {
    const auto has_same_elements = [&]<class Element>(const char *key, const auto &elements, Element element) {
        simdjson::dom::array array;
        if (root[key].get(array) != simdjson::SUCCESS) return elements.empty();
        if (array.size() != elements.size()) return false;
        for (size_t index = 0; index < elements.size(); index++) {
            // Alvis also reads 1e2 as an integer, and an array of code units as a string.
            if (array.at(index).get(element) == simdjson::SUCCESS && element != elements[index]) return false;
        }
        return true;
    };
    return has_same_elements("texts", message.texts, std::string_view()) &&
           has_same_elements("reals", message.reals, 0.0) && has_same_elements("integers", message.integers, int64_t());
}

// simdjson refuses numbers beyond 64 bits or the range of double, which the JSON grammar allows.
static bool has_large_number(const std::string &json) {
    size_t digit_count = 0;
    for (size_t index = 0; index < json.size(); index++) {
        digit_count = isdigit(static_cast<unsigned char>(json[index])) ? digit_count + 1 : 0;
        if (digit_count >= 19 || (digit_count == 3 && strchr("eE+", json[index - 3]) != nullptr)) return true;
    }
    return false;
}

int main() {
    const std::string original =
        R"({"texts":["","plain text that is longer than two vectors of 32 bytes each, to the end",)"
        R"("é€😀 \n\"\\\/\u00e9\ud83d\ude00"],"reals":[0,-0.5,1.25e+10,3E-7,0.1234567890123456],)"
        R"( "integers" : [0,-1,123456789012],"flags":{"a":true,"b":false,"c":null}})";
    std::mt19937 random(1);
    simdjson::dom::parser parser;
    int valid_count = 0, decoded_count = 0;
    for (int iteration = 0; iteration < 100'000 && check_failures < 10; iteration++) {
        const std::string json = mutate_document(original, random);
        simdjson::dom::element root;
        const simdjson::error_code error = parser.parse(json).get(root);
        if ((error == simdjson::NUMBER_ERROR || error == simdjson::BIGINT_ERROR) && has_large_number(json)) continue;
        const bool is_valid = error == simdjson::SUCCESS;
        // An allocation of the exact size lets AddressSanitizer detect an overread.
        const std::vector<char> bytes(json.begin(), json.end());
        const std::string_view input(bytes.data(), bytes.size());
        Empty empty;
        const bool is_skipped = bool(alvis::from_json(empty, input, {.ignore_unknown = 1}));
        check_that(is_skipped == is_valid, ((is_valid ? "refused: " : "skipped: ") + json).c_str(), __LINE__);
        Message message;
        const bool is_decoded = bool(alvis::from_json(message, input, {.ignore_unknown = 1}));
        if (is_decoded) check_that(is_valid && has_same_values(message, root), ("decoded: " + json).c_str(), __LINE__);
        valid_count += is_valid;
        decoded_count += is_decoded;
    }
    CHECK(valid_count > 10'000 && decoded_count > 10'000);
    return CHECK_RESULT();
}
