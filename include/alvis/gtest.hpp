// EXPECT_THAT(actual, alvis::Equals(expected)), for GoogleTest 1.11 or later. A failure names each member that differs.
#ifndef ALVIS_GTEST_HPP
#define ALVIS_GTEST_HPP

#include <ostream>

#include <alvis/alvis.hpp>

namespace alvis {
inline namespace api {

// It refers to `expected`, which must outlive it: such a type may not be copyable. The names are GoogleTest's.
template <class T>
class Equals {
public:
    using is_gtest_matcher = void;

    explicit Equals(const T &expected) : expected_(&expected) {}

    bool MatchAndExplain(const T &actual, std::ostream *explanation) const {
        const std::string differences = diff(actual, *expected_);
        if (explanation != nullptr && !differences.empty())
            *explanation << "whose differences are (actual != expected):\n" << differences;
        return differences.empty();
    }
    void DescribeTo(std::ostream *stream) const { *stream << "equals " << to_string(*expected_); }
    void DescribeNegationTo(std::ostream *stream) const { *stream << "differs from " << to_string(*expected_); }

private:
    const T *expected_;
};

} // namespace api
} // namespace alvis

#endif
