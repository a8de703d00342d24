// c++ -std=c++20 -g reflect.cpp -lalvis -o reflect && alvis embed --strip reflect && ./reflect
#include <iostream>
#include <optional>

#include <alvis/alvis.hpp>

enum class Role { reader, writer };

class User {
    std::string name = "ada";
    Role role = Role::reader;
    std::vector<int> scores;
    std::optional<double> rating;
};

int main() {
    User user;
    if (auto read = alvis::from_json(user, R"({"scores": [3, 5], "rating": 4.5})"); !read) {
        std::cerr << read.error().message() << '\n';
        return 1;
    }
    if (!alvis::value_of(user).set("role", "writer")) return 1;
    std::cout << alvis::to_string(user) << '\n' << *alvis::to_json(user) << '\n';
    for (const alvis::Value &field : alvis::fields(user)) std::cout << field.name() << ": " << field << '\n';
}
