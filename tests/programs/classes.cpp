// Holds the core API to the compiler's own view of this program's C++ types.
#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <alvis/alvis.h>

#include "check.h"

namespace geo {
inline namespace v2 {
enum class Colour : signed char { red = -1, green = 1 };
enum Side { left, right };
struct Root {
    int root;
};
struct Tagged {
    char tag;
};
class Shape : public Tagged, protected virtual Root {
public:
    struct Corner {
        short x, y;
    };
    static int count;
    __attribute__((used)) int area(int scale) const { return scale + secret; }
    __attribute__((used)) double area(double scale) const { return scale; }
    __attribute__((used)) bool operator<(const Shape &) const { return true; }
    Corner corner{};
    int Root::*pick = nullptr;
    int (Shape::*measure)(int) const = nullptr;
    std::nullptr_t nothing = nullptr;
    const int &alias = count;

protected:
    int guarded = 0;

private:
    int secret = 0;
};
int Shape::count = 3;
} // namespace v2
template <class T, int N = 2>
struct Row {
    T cell[N];
};
template <Colour, Side, char, bool>
struct Style {};
} // namespace geo

using Length = std::size_t;
// The DWARF has only the typedefs that something uses.
ALVIS_KEEP(Length);
ALVIS_KEEP(std::string);
struct Both : geo::Tagged, geo::Root {};

template <class T>
alvis_type type_of() {
    static T object __attribute__((used));
    return alvis_type_resolve(ALVIS_TYPE_OF(object));
}

#define FINDS(...) finds(db, #__VA_ARGS__, type_of<__VA_ARGS__>(), sizeof(__VA_ARGS__))

static void finds(const alvis_db &db, const char *name, alvis_type expected, size_t size) {
    alvis_type found;
    const bool is_right = alvis_find_type(&db, name, &found) == ALVIS_OK && alvis_type_resolve(found).id == expected.id;
    check_that(is_right && alvis_type_size(found) == size, name, __LINE__);
}

static void names(const alvis_db &db) {
    FINDS(geo::Shape);
    FINDS(::geo::v2::Shape::Corner);
    FINDS(geo::Row<char>);
    FINDS(geo::Row<unsigned long int, 3u>);
    FINDS(geo::Row<char const *, 0x10>);
    FINDS(geo::Row<Length, 5>);
    FINDS(geo::Row<geo::Shape::Corner *>);
    FINDS(geo::Row<void (*)(int, ...)>);
    FINDS(geo::Row<int[3]>);
    FINDS(geo::Row<geo::Row<short>>);
    FINDS(geo::Style<geo::Colour::red, geo::right, 'x', true>);
    FINDS(std::string);
    FINDS(std::vector<int>);
    FINDS(std::vector<std::string>);
    FINDS(std::map<std::string, std::vector<geo::Colour>>);
    FINDS(std::array<Length, 4>);
    alvis_type none;
    CHECK(alvis_find_type(&db, "geo::Row<unsigned long>", &none) == ALVIS_NOT_FOUND);
    CHECK(alvis_find_type(&db, "Shape", &none) == ALVIS_NOT_FOUND);
}

static void data_model() {
    const alvis_type shape = type_of<geo::Shape>();
    const geo::Shape object{};
    const auto offset_of = [&](const void *part) {
        return 8U * static_cast<size_t>(static_cast<const char *>(part) - reinterpret_cast<const char *>(&object));
    };
    alvis_member member;
    CHECK(alvis_base_count(shape) == 2);
    CHECK(alvis_base_at(shape, 0, &member) == ALVIS_OK && member.flags == 0);
    CHECK(member.bit_offset == offset_of(static_cast<const geo::Tagged *>(&object)));
    CHECK(alvis_base_at(shape, 1, &member) == ALVIS_OK &&
          member.flags == (ALVIS_MEMBER_VIRTUAL | ALVIS_MEMBER_PROTECTED));
    CHECK(member.bit_offset == 3 * sizeof(void *) * 8);
    CHECK(alvis_find_member(shape, "tag", &member) == ALVIS_OK && member.bit_offset == offset_of(&object.tag));
    CHECK(alvis_find_member(shape, "root", &member) == ALVIS_NO_ADDRESS);
    CHECK(alvis_find_member(type_of<Both>(), "root", &member) == ALVIS_OK && member.bit_offset == 32);
    CHECK(alvis_find_member(shape, "secret", &member) == ALVIS_OK && member.flags == ALVIS_MEMBER_PRIVATE);
    CHECK(alvis_find_member(shape, "guarded", &member) == ALVIS_OK && member.flags == ALVIS_MEMBER_PROTECTED);
    CHECK(alvis_find_member(shape, "count", &member) == ALVIS_NOT_FOUND);
    CHECK(alvis_find_member(shape, "alias", &member) == ALVIS_OK &&
          alvis_type_kind(member.type) == ALVIS_KIND_REFERENCE);
    CHECK(alvis_find_member(shape, "nothing", &member) == ALVIS_OK && alvis_type_size(member.type) == sizeof(void *));
    CHECK(alvis_type_encoding(member.type) == ALVIS_ENCODING_NULLPTR);
    CHECK(alvis_find_member(shape, "pick", &member) == ALVIS_OK && alvis_type_size(member.type) == sizeof object.pick);
    CHECK_TEXT(alvis_type_name(alvis_type_class(member.type)), "Root");
    CHECK(alvis_find_member(shape, "measure", &member) == ALVIS_OK &&
          alvis_type_size(member.type) == sizeof object.measure);
    CHECK(alvis_type_flags(type_of<geo::Colour>()) == ALVIS_TYPE_SCOPED);

    alvis_argument argument;
    CHECK(alvis_argument_at(type_of<geo::Row<char>>(), 0, &argument) == ALVIS_OK && argument.flags == 0);
    CHECK_TEXT(alvis_type_name(argument.type), "char");
    CHECK(alvis_argument_at(type_of<geo::Row<char>>(), 1, &argument) == ALVIS_OK && argument.value == 2);
}

static void symbols(const alvis_db &db) {
    alvis_symbol found[3];
    size_t count = 0;
    void *pointer = nullptr;
    char text[128];
    CHECK(alvis_find_variable(&db, "geo::Shape::count", found) == ALVIS_OK);
    CHECK(alvis_symbol_pointer(&db, found[0], &pointer) == ALVIS_OK && pointer == &geo::Shape::count);
    CHECK(alvis_find_function(&db, "geo::Shape::area", found) == ALVIS_AMBIGUOUS);
    CHECK(alvis_find_symbols(&db, "geo::Shape::area", found, 3, &count) == ALVIS_OK && count == 2);
    CHECK(alvis_find_function(&db, "geo::Shape::operator<", found) == ALVIS_OK);
    CHECK(alvis_spell_symbol(found[0], text, sizeof text, nullptr) == ALVIS_OK);
    CHECK(strstr(text, "bool geo::v2::Shape::operator<(const geo::v2::Shape *") == text);
}

int main() {
    alvis_db db;
    CHECK(alvis_open_self(&db) == ALVIS_OK);
    names(db);
    data_model();
    symbols(db);
    return CHECK_RESULT();
}
