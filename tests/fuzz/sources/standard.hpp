// What the JSON fuzzer reads into by way of the standard library's layer. The fuzzer and its data both have it.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

struct Branch {
    std::string name;
    std::optional<std::vector<int>> marks;
    std::vector<Branch> kids;
};
struct Animal {
    virtual ~Animal() = default;
    int legs = 4;
};
struct Bird : virtual Animal {
    std::string song = "la";
};
struct Classes {
    Branch tree;
    std::vector<std::pair<std::string, std::optional<std::string>>> pairs;
    std::array<std::string, 2> two;
    std::tuple<int, std::array<char, 4>> tuple;
    std::variant<int, std::string> either = "text";
    std::unique_ptr<Animal> pet = std::make_unique<Bird>();
    std::shared_ptr<Branch> shared = std::make_shared<Branch>();
    std::weak_ptr<Branch> weak = shared;
    std::vector<std::chrono::seconds> times;
    std::atomic<int> hits = 0;
    std::filesystem::path path = "a/b";
    std::string_view view = "view";
    std::span<int> span;
    std::vector<bool> bits{true};
    std::deque<int> deque{1};
    std::list<int> list{1};
    std::forward_list<int> forward{1};
    std::set<int> set{1, 2};
    std::map<std::string, int> map{{"a", 1}};
    std::unordered_set<int> hashed{1};
    std::unordered_map<int, int> table{{1, 2}};
};
