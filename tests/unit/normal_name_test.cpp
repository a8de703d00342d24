#include <string>

#include "format/normal_name.hpp"
#include "tests/unit/catch.hpp"

namespace {

std::string normal(const char *name) {
    std::string text(1024, '\0');
    alvis::format::TextBuffer out(text.data(), text.size());
    alvis::format::normalize_name(alvis::format::Text::of(name), out);
    return text.substr(0, out.size());
}

} // namespace

TEST_CASE("gcc's, clang's and people's spellings meet in one normal form") {
    const std::pair<const char *, const char *> spellings[] = {
        {"long unsigned int", "unsigned long"},
        {"long long int", "long long"},
        {"unsigned", "unsigned int"},
        {"signed", "int"},
        {"signed char", "signed char"},
        {"__int128 unsigned", "unsigned __int128"},
        {"double _Complex", "_Complex double"},
        {"unsigned _BitInt", "unsigned _BitInt"},
        {"Box<char const*>", "Box<const char *>"},
        {"Box<char const* const>", "Box<const char *const>"},
        {"Box<Box<int> >", "Box<Box<int>>"},
        {"Box<Box<int> const volatile&>", "Box<const volatile Box<int> &>"},
        {"Row<char,3UL>", "Row<char, 3>"},
        {"Row<(short)-3, 'a', (unsigned char)'\\x80', 0x10>", "Row<-3, 97, 128, 16>"},
        {"Row<010, 0b11, 1'000, 0>", "Row<8, 3, 1000, 0>"},
        {"Row<'\\37777777776', '\\xfe', L'\\xfe'>", "Row<-2, -2, 254>"},
        {"Hook<(& ns::state), &run, int (&)[3]>", "Hook<ns::state, run, int (&)[3]>"},
        {"Q::operator long int", "Q::operator long"},
        {"Q::operator ()", "Q::operator()"},
        {"operator new []", "operator new[]"},
        {"Box<int [3]>", "Box<int[3]>"},
        {"Box<void(*)(void)>", "Box<void (*)()>"},
        {"Box<int(int, char const*)>", "Box<int (int, const char *)>"},
        {"::ns::Box<struct ::point>", "ns::Box<point>"},
        {"Box<(anonymous namespace)::Hidden const*>", "Box<const (anonymous namespace)::Hidden *>"},
        {"Tint<(ns::Colour)1>", "Tint<(ns::Colour)1>"},
    };
    for (const auto &[written, expected] : spellings) {
        CHECK(normal(written) == expected);
        CHECK(normal(expected) == expected);
    }
}
