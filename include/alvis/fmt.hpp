// fmt::print("{}", alvis::value_of(x)). It takes a string's width, fill and precision.
#ifndef ALVIS_FMT_HPP
#define ALVIS_FMT_HPP

#include <fmt/format.h>

#include <alvis/alvis.hpp>

template <>
struct fmt::formatter<alvis::Value> : fmt::formatter<fmt::string_view> {
    template <class Context>
    auto format(const alvis::Value &value, Context &context) const {
        return fmt::formatter<fmt::string_view>::format(alvis::to_string(value), context);
    }
};

#endif
