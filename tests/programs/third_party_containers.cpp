// Containers from Abseil, Boost, Eigen and GLM, and a user-defined vector, as members of aggregates.
#include <Eigen/Core>
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <boost/circular_buffer.hpp>
#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>
#include <boost/container/static_vector.hpp>
#include <boost/optional.hpp>
#include <glm/vec3.hpp>
#include <gmock/gmock.h>
#include <span>

#include "round_trip.hpp"
#include <alvis/gtest.hpp>

template <>
struct alvis::container_traits<Eigen::VectorXd> {
    static auto get_elements(Eigen::VectorXd &vector) { return std::span(vector.data(), vector.size()); }
    static void resize(Eigen::VectorXd &vector, size_t size) { vector.resize(size); }
};

template <>
struct alvis::container_traits<glm::vec3> {
    static auto get_elements(glm::vec3 &vector) { return std::span(&vector.x, 3); }
};

template <class T>
class UserVector {
public:
    using value_type = T;

    UserVector() = default;
    UserVector(const UserVector &other) {
        for (const T &element : other) push_back(element);
    }
    UserVector &operator=(UserVector other) {
        std::swap(elements_, other.elements_);
        std::swap(size_, other.size_);
        return *this;
    }
    ~UserVector() { delete[] elements_; }

    T *begin() const { return elements_; }
    T *end() const { return elements_ + size_; }
    size_t size() const { return size_; }
    void clear() { *this = UserVector(); }
    void push_back(const T &element) {
        T *grown = new T[size_ + 1];
        std::copy(begin(), end(), grown);
        grown[size_++] = element;
        delete[] std::exchange(elements_, grown);
    }
    bool operator==(const UserVector &other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

private:
    T *elements_ = nullptr;
    size_t size_ = 0;
};

struct Item {
    std::string name;
    int quantity = 7;
    bool operator==(const Item &) const = default;
};

struct Inventory {
    absl::flat_hash_map<std::string, Item> by_name;
    absl::InlinedVector<int, 2> inlined;
    boost::container::small_vector<std::string, 1> labels;
    boost::container::flat_map<int, std::string> by_id;
    boost::optional<std::string> note;
    UserVector<Item> items;
    bool operator==(const Inventory &) const = default;
};

struct Body {
    Eigen::VectorXd weights;
    glm::vec3 position;
    std::vector<glm::vec3> path;
};

template <class T>
static void check_copy(T &source, int line) {
    void *memory = nullptr;
    alvis_error error{};
    if (alvis_copy(ALVIS_VALUE(source), &memory, nullptr, &error) != ALVIS_OK)
        return check_that(0, error.message, line);
    T &copy = *static_cast<T *>(memory);
    check_text(alvis::diff(source, copy).c_str(), "", line);
    check_that(alvis_free(ALVIS_VALUE(copy), nullptr, &error) == ALVIS_OK, error.message, line);
}

static void test_deduced_containers() {
    Inventory source{{{"a", {"bolt", 1}}}, {1, 2, 3}, {"x", "y"}, {{2, "b"}, {1, "a"}}, std::string(20, 'n'), {}};
    source.items.push_back({"nut", 2});
    CHECK_COMPARABLE(R"({"by_name":{"a":{"name":"bolt","quantity":1}},"inlined":[1,2,3],"labels":["x","y"],)"
                     R"("by_id":{"1":"a","2":"b"},"note":"nnnnnnnnnnnnnnnnnnnn",)"
                     R"("items":[{"name":"nut","quantity":2}]})",
                     source);
    CHECK_STRING(alvis::to_string(source),
                 R"({.by_name = {["a"] = {.name = "bolt", .quantity = 1}}, .inlined = {1, 2, 3}, )"
                 R"(.labels = {"x", "y"}, .by_id = {[1] = "a", [2] = "b"}, .note = "nnnnnnnnnnnnnnnnnnnn", )"
                 R"(.items = {{.name = "nut", .quantity = 2}}})");
    check_copy(source, __LINE__);

    Inventory changed = source;
    changed.by_name["a"].quantity = 5;
    changed.inlined[2] = 9;
    changed.by_id[2] = "c";
    changed.items.begin()->quantity = 3;
    CHECK_STRING(alvis::diff(source, changed), "by_name[\"a\"].quantity: 1 != 5\ninlined[2]: 3 != 9\n"
                                               "by_id[2]: \"b\" != \"c\"\nitems[0].quantity: 2 != 3\n");
    CHECK(alvis::value_of(changed).get<int>("by_name[\"a\"].quantity").value_or(0) == 5);

    CHECK(testing::Value(source, alvis::Equals(source)));
    testing::StringMatchResultListener listener;
    CHECK(!testing::ExplainMatchResult(alvis::Equals(changed), source, &listener));
    CHECK_SUBSTRING(listener.str(), "inlined[2]: 3 != 9");
    EXPECT_THAT(source, testing::Not(alvis::Equals(changed)));

    changed = source;
    CHECK(!alvis::from_json(changed, R"({"by_name":{},"inlined":[4],"note":null,"items":[{},{"quantity":"x"}]})"));
    CHECK(changed == source);
    CHECK(!alvis::from_json(changed, R"({"by_id":{"1":"a","1":"b"}})"));
    CHECK(changed == source);
    CHECK_STRING(get_error_message(alvis::from_json(changed, R"({"note":null,"items":[{}],"by_name":{"z":{}}})")), "");
    CHECK(!changed.note && changed.items.size() == 1 && changed.items.begin()->quantity == 7);
    CHECK(changed.by_name.size() == 1 && changed.by_name["z"].quantity == 7 && changed.inlined == source.inlined);

    Inventory ascending, descending;
    descending.by_name.reserve(4096);
    for (int index = 0; index < 300; index++) {
        ascending.by_name[std::to_string(index)].quantity = index;
        descending.by_name[std::to_string(299 - index)].quantity = 299 - index;
    }
    CHECK(alvis::equal(ascending, descending).value_or(false));
    CHECK(alvis::hash(ascending).value_or(0) == alvis::hash(descending).value_or(1));
    CHECK(alvis::from_json(changed, get_text(alvis::to_json(ascending))) && changed == ascending);
}

static void test_bounded_containers() {
    boost::container::static_vector<int, 2> bounded{7};
    CHECK(!alvis::from_json(bounded, "[1,2,3]") && bounded.size() == 1 && bounded[0] == 7);

    // push_back discards an element when the buffer is full, and a default-constructed buffer has capacity 0.
    boost::circular_buffer<int> ring(3, 5);
    const bool is_decoded = bool(alvis::from_json(ring, "[7,8,9]"));
    CHECK_STRING(alvis::to_string(ring), is_decoded ? "{7, 8, 9}" : "{5, 5, 5}");
    CHECK(!alvis::from_json(ring, "[1,2,3,4]") || ring.size() == 4);
}

static void test_container_traits() {
    Body source{Eigen::VectorXd(3), {1, 2, 3.5}, {{4, 5, 6}}};
    source.weights << 0.5, 1.5, 2.5;
    Body target =
        CHECK_ROUND_TRIP(R"({"weights":[0.5,1.5,2.5],"position":[1.0,2.0,3.5],"path":[[4.0,5.0,6.0]]})", source);
    CHECK(target.weights.size() == 3 && target.weights == source.weights && target.path == source.path);
    check_copy(source, __LINE__);
    target = source;
    target.weights[2] = 9.5;
    CHECK_STRING(alvis::diff(source, target), "weights[2]: 2.5 != 9.5\n");
    CHECK(!alvis::from_json(target, R"({"weights":[1],"position":[7,8,9,10]})"));
    CHECK(target.weights.size() == 3 && target.position == source.position);
}

int main(int argument_count, char **arguments) {
    setvbuf(stdout, nullptr, _IONBF, 0);
    testing::InitGoogleTest(&argument_count, arguments);
    test_deduced_containers();
    test_bounded_containers();
    test_container_traits();
    CHECK(!testing::Test::HasFailure());
    return CHECK_RESULT();
}
