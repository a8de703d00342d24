// JSON's floats beside the standard library's: the same shortest digits, and the same value for any text.
#include <alvis/alvis.hpp>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <random>

namespace {

int failure_count = 0;

// Without the sign, the point, the exponent, and the zeros at either end.
std::string get_digits(std::string_view text) {
    std::string digits;
    for (const char character : text.substr(0, text.find('e')))
        if (character > '0' || (character == '0' && !digits.empty())) digits += character;
    return digits.erase(digits.find_last_not_of('0') + 1);
}

template <class Float>
void check_reading(const std::string &text) {
    Float expected = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), expected).ec != std::errc()) return;
    Float actual = 0;
    if (alvis::from_json(actual, text) && actual == expected) return;
    if (failure_count++ < 10) printf("%s is read as %a\n", text.c_str(), static_cast<double>(actual));
}

template <class Float>
void check_writing(Float number) {
    if (!std::isfinite(number)) return;
    char expected[64] = {};
    std::to_chars(expected, expected + sizeof expected, number, std::chars_format::scientific);
    const std::string actual = *alvis::to_json(number);
    Float parsed = 0;
    std::from_chars(actual.data(), actual.data() + actual.size(), parsed);
    if ((parsed != number || get_digits(actual) != get_digits(expected)) && failure_count++ < 10)
        printf("%s is written as %s\n", expected, actual.c_str());
    check_reading<Float>(actual);
}

} // namespace

int main(int argument_count, char **arguments) {
    std::mt19937_64 random(16);
    for (long round = argument_count > 1 ? atol(arguments[1]) : 100'000; round != 0; round--) {
        const auto single = std::bit_cast<float>(static_cast<uint32_t>(random()));
        const double decimal = static_cast<double>(random() >> (14 + (random() % 50))) / std::pow(10, random() % 12);
        check_writing(single);
        check_writing(std::bit_cast<double>(random()));
        check_writing(decimal);
        check_writing(std::nextafter(decimal, 0));
        check_writing(static_cast<float>(-decimal));
        // Near the midpoint of two floats, where rounding twice would be wrong.
        const auto low = static_cast<float>(decimal);
        char text[64];
        snprintf(text, sizeof text, "%.15e", (double{low} + std::nextafter(low, INFINITY)) / 2);
        check_reading<float>(text);
    }
    return failure_count != 0;
}
