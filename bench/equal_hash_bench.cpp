// alvis::equal and alvis::hash. They are apart from operations_bench.cpp so that it also builds against version 1.0.
#include <alvis/alvis.hpp>

#include "operations.hpp"

namespace bench {
namespace {

BENCHMARK_BOTH_SHAPES(compare_with_operator);

template <class T>
void compare_with_cpp_api(benchmark::State &state, const T &source) {
    time_comparison(state, source, [](const T &left, const T &right) {
        const auto is_equal = alvis::equal(left, right);
        return is_equal && *is_equal;
    });
}
BENCHMARK_BOTH_SHAPES(compare_with_cpp_api);

template <class T>
void hash_with_cpp_api(benchmark::State &state, const T &source) {
    time_operation(state, [&] { return static_cast<bool>(alvis::hash(source)); });
}
BENCHMARK_BOTH_SHAPES(hash_with_cpp_api);

} // namespace
} // namespace bench
