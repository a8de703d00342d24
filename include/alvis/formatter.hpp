// std::format("{}", alvis::value_of(x)). It takes a string's width, fill and precision. Include <alvis/alvis.hpp>, not
// this file.
#ifndef ALVIS_FORMATTER_HPP
#define ALVIS_FORMATTER_HPP

#if __has_include(<format>)

// <format> would double the time that a small file takes to compile, and a declaration is enough here.
#if __has_include(<__fwd/format.h>)
#include <__fwd/format.h>
#elif defined(__GLIBCXX__)
namespace std {
template <class, class>
struct formatter;
}
#else
#include <format>
#endif

template <class Character>
struct std::formatter<alvis::Value, Character> : std::formatter<std::basic_string_view<Character>, Character> {
    template <class Context>
    auto format(const alvis::Value &value, Context &context) const {
        return std::formatter<std::basic_string_view<Character>, Character>::format(alvis::to_string(value), context);
    }
};

#endif
#endif
