// Seeded test data. It avoids the standard distributions, whose results differ between standard libraries.
#pragma once

#include <cstdint>
#include <iterator>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

class RandomSource {
public:
    explicit RandomSource(uint64_t seed) : engine_(seed) {}

    // Both bounds are inclusive.
    template <class Integer>
    Integer generate_integer(Integer minimum, Integer maximum) {
        return static_cast<Integer>(minimum +
                                    static_cast<Integer>(engine_() % (static_cast<uint64_t>(maximum - minimum) + 1)));
    }

    // All 53 bits are random, as in a computed value.
    double generate_double(double minimum, double maximum) {
        return minimum + (maximum - minimum) * static_cast<double>(engine_() >> 11) * 0x1p-53;
    }

    float generate_float(double minimum, double maximum) {
        return static_cast<float>(generate_double(minimum, maximum));
    }

    // Two decimal digits, as in a price.
    double generate_decimal(int minimum, int maximum) { return generate_integer(minimum * 100, maximum * 100) / 100.0; }

    bool generate_bool(int true_percentage) { return generate_integer(0, 99) < true_percentage; }

    template <class Enum>
    Enum generate_enum(Enum last) {
        return static_cast<Enum>(generate_integer(0, static_cast<int>(last)));
    }

    template <class Array>
    std::string select_string(const Array &choices) {
        return choices[generate_integer<size_t>(0, std::size(choices) - 1)];
    }

    std::string generate_token(int length, std::string_view alphabet = "0123456789abcdef") {
        std::string token;
        for (int index = 0; index < length; index++)
            token += alphabet[generate_integer<size_t>(0, alphabet.size() - 1)];
        return token;
    }

    template <class Array>
    std::string join_words(const Array &words, int minimum_count, int maximum_count, std::string_view separator = " ") {
        std::string text = select_string(words);
        for (int count = generate_integer(minimum_count, maximum_count); count > 1; count--)
            text.append(separator).append(select_string(words));
        return text;
    }

    template <class Generate>
    auto generate_vector(int minimum_size, int maximum_size, Generate generate_element) {
        std::vector<decltype(generate_element())> elements;
        for (int count = generate_integer(minimum_size, maximum_size); count > 0; count--)
            elements.push_back(generate_element());
        return elements;
    }

private:
    std::mt19937_64 engine_;
};

inline constexpr const char *english_words[] = {
    "the",      "of",       "and",     "to",      "in",     "is",       "with",    "for",      "service",  "request",
    "delivery", "customer", "account", "network", "steel",  "wireless", "compact", "standard", "update",   "release",
    "storage",  "display",  "cable",   "adapter", "report", "between",  "after",   "support",  "document", "available"};
inline constexpr const char *person_names[] = {"Ada",    "Grace",    "Dennis", "Barbara", "Margaret", "Niklaus",
                                               "Okafor", "Lindgren", "Tanaka", "Silva",   "Kowalski", "Fernandez"};
inline constexpr const char *city_names[] = {"Oslo",    "Lisbon", "San Francisco", "Nairobi",
                                             "Toronto", "Osaka",  "Buenos Aires",  "Frankfurt am Main"};

} // namespace bench
