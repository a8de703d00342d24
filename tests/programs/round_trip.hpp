// Checks for programs that test the value operations through the C++ API.
#ifndef ROUND_TRIP_HPP
#define ROUND_TRIP_HPP
#include <alvis/alvis.hpp>

#include "check.h"

inline std::string get_text(const alvis::Result<std::string> &result) {
    return result ? *result : "error: " + std::string(result.error().message());
}

// Returns "" on success.
template <class T>
std::string get_error_message(const alvis::Result<T> &result) {
    return result ? "" : std::string(result.error().message());
}

inline void check_substring(const std::string &actual, const char *expected, int line) {
    if (actual.find(expected) != actual.npos) return;
    printf("line %d: \"%s\" does not contain \"%s\"\n", line, actual.c_str(), expected);
    check_failures++;
}

// `source` and `target` must differ. Reads the JSON of `source` into `target`, and checks that they are then equal.
inline void check_values(alvis::Value source, alvis::Value target, const char *expected_json, int line) {
    const std::string printed = alvis::to_string(source);
    const bool has_internals = printed.find("._") != printed.npos || printed.find("/*") != printed.npos;
    check_that(!has_internals, ("to_string shows internals or an error: " + printed).c_str(), line);
    const auto json = alvis::to_json(source);
    check_text(get_text(json).c_str(), expected_json, line);
    if (!json) return;
    check_that(!alvis::equal(source, target).value_or(true), "equal is not false before from_json", line);
    check_that(!alvis::diff(source, target).empty(), "diff is empty before from_json", line);
    const uint64_t initial_hash = alvis::hash(target).value_or(0);
    const auto result = alvis::from_json(target, *json);
    check_text(get_error_message(result).c_str(), "", line);
    if (!result) return;
    check_text(alvis::diff(source, target).c_str(), "", line);
    check_that(alvis::equal(source, target).value_or(false), "equal is not true after from_json", line);
    check_that(alvis::hash(source).value_or(0) == alvis::hash(target).value_or(1), "hashes differ", line);
    check_that(alvis::hash(source).value_or(0) != initial_hash, "hash ignores the contents", line);
    check_text(get_text(alvis::to_json(target)).c_str(), expected_json, line);
}

// Returns the decoded object. `source` must differ from T().
template <class T>
T check_round_trip(T source, const char *expected_json, int line) {
    T target{};
    check_values(alvis::value_of(source), alvis::value_of(target), expected_json, line);
    // An object gets fewer type operations than a Value does.
    check_text(get_text(alvis::to_json(source)).c_str(), expected_json, line);
    return target;
}

// Also compares with the type's own operator==, which is independent of Alvis.
template <class T>
void check_comparable_round_trip(const T &source, const char *expected_json, int line) {
    check_that(check_round_trip(source, expected_json, line) == source, "operator== is false after from_json", line);
}

#define CHECK_STRING(actual, expected) check_text(std::string(actual).c_str(), expected, __LINE__)
#define CHECK_SUBSTRING(actual, expected) check_substring(actual, expected, __LINE__)
#define CHECK_ROUND_TRIP(expected_json, ...) check_round_trip(__VA_ARGS__, expected_json, __LINE__)
#define CHECK_COMPARABLE(expected_json, ...) check_comparable_round_trip(__VA_ARGS__, expected_json, __LINE__)

#endif
