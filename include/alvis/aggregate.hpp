// The member types of an aggregate, by structured bindings. Private: include <alvis/alvis.hpp>, not this file.
//
// A binding with the wrong number of names is a hard error. So an aggregate is decomposed only if its members can be
// counted for certain, and if it has no base, no union and no unnamed struct.
#ifndef ALVIS_AGGREGATE_HPP
#define ALVIS_AGGREGATE_HPP

#pragma GCC system_header

#include <string_view>
#include <type_traits>
#include <utility>

namespace alvis {
inline namespace api {
namespace detail {

template <class... Types>
struct TypeList {
    static constexpr size_t size = sizeof...(Types);
};

// "std::vector<int>]", and whatever else follows the type in the function's name.
template <class T>
constexpr const char *get_type_name() {
    const char *name = __PRETTY_FUNCTION__;
    while (*name != '=') name++;
    return name + 2;
}

template <class T>
constexpr bool is_unnamed_class() {
    const std::string_view name = get_type_name<T>();
    return name.find("unnamed struct") != name.npos || name.find("anonymous struct") != name.npos;
}

struct AnyInitializer {
    template <class Member>
    operator Member() const;
};

template <class Aggregate>
struct ObstacleInitializer {
    template <class Member>
        requires(std::is_union_v<Member> ||
                 (std::is_aggregate_v<Member> && std::is_class_v<Member> && is_unnamed_class<Member>()) ||
                 std::is_base_of_v<Member, Aggregate>) &&
                (!std::is_same_v<Member, Aggregate>)
    operator Member() const;
};

constexpr size_t max_member_count = 64;

// An empty pair of braces initialises exactly one member, even an array.
template <size_t count>
struct AggregateProbe {
    template <class T>
    static constexpr bool accepts_braces = count == 0 && requires { T{}; };
    template <class T, class Next>
    static constexpr bool accepts_next = requires { T{Next{}}; };
};

#define ALVIS_PROBE_(count, braces, names)                                                                             \
    template <>                                                                                                        \
    struct AggregateProbe<count> {                                                                                     \
        template <class T>                                                                                             \
        static constexpr bool accepts_braces = requires { T{ALVIS_UNPACK_ braces}; };                                  \
        template <class T, class Next>                                                                                 \
        static constexpr bool accepts_next = requires { T{ALVIS_UNPACK_ braces, Next{}}; };                            \
        template <class T>                                                                                             \
        static auto list_members(T &object) {                                                                          \
            auto &[ALVIS_UNPACK_ names] = object;                                                                      \
            return decltype(list_types(ALVIS_UNPACK_ names))();                                                        \
        }                                                                                                              \
    };
#define ALVIS_UNPACK_(...) __VA_ARGS__
#define ALVIS_APPEND_(list, ...) (ALVIS_UNPACK_ list __VA_ARGS__)
#define ALVIS_EIGHT_PROBES_(count, braces, names, n)                                                                   \
    ALVIS_PROBE_(count + 1, ALVIS_APPEND_(braces, {}), ALVIS_APPEND_(names, n##1))                                     \
    ALVIS_PROBE_(count + 2, ALVIS_APPEND_(braces, {}, {}), ALVIS_APPEND_(names, n##1, n##2))                           \
    ALVIS_PROBE_(count + 3, ALVIS_APPEND_(braces, {}, {}, {}), ALVIS_APPEND_(names, n##1, n##2, n##3))                 \
    ALVIS_PROBE_(count + 4, ALVIS_APPEND_(braces, {}, {}, {}, {}), ALVIS_APPEND_(names, n##1, n##2, n##3, n##4))       \
    ALVIS_PROBE_(count + 5, ALVIS_APPEND_(braces, {}, {}, {}, {}, {}),                                                 \
                 ALVIS_APPEND_(names, n##1, n##2, n##3, n##4, n##5))                                                   \
    ALVIS_PROBE_(count + 6, ALVIS_APPEND_(braces, {}, {}, {}, {}, {}, {}),                                             \
                 ALVIS_APPEND_(names, n##1, n##2, n##3, n##4, n##5, n##6))                                             \
    ALVIS_PROBE_(count + 7, ALVIS_APPEND_(braces, {}, {}, {}, {}, {}, {}, {}),                                         \
                 ALVIS_APPEND_(names, n##1, n##2, n##3, n##4, n##5, n##6, n##7))                                       \
    ALVIS_PROBE_(count + 8, ALVIS_APPEND_(braces, {}, {}, {}, {}, {}, {}, {}, {}),                                     \
                 ALVIS_APPEND_(names, n##1, n##2, n##3, n##4, n##5, n##6, n##7, n##8))
#define ALVIS_B_ {}, {}, {}, {}, {}, {}, {}, {},
#define ALVIS_N_(n) n##1, n##2, n##3, n##4, n##5, n##6, n##7, n##8,

// A const reference binds to a bit-field too.
template <class... Members>
TypeList<Members...> list_types(const Members &...);

// clang-format off
ALVIS_EIGHT_PROBES_(0, (), (), a)
ALVIS_EIGHT_PROBES_(8, (ALVIS_B_), (ALVIS_N_(a)), b)
ALVIS_EIGHT_PROBES_(16, (ALVIS_B_ ALVIS_B_), (ALVIS_N_(a) ALVIS_N_(b)), c)
ALVIS_EIGHT_PROBES_(24, (ALVIS_B_ ALVIS_B_ ALVIS_B_), (ALVIS_N_(a) ALVIS_N_(b) ALVIS_N_(c)), d)
ALVIS_EIGHT_PROBES_(32, (ALVIS_B_ ALVIS_B_ ALVIS_B_ ALVIS_B_), (ALVIS_N_(a) ALVIS_N_(b) ALVIS_N_(c) ALVIS_N_(d)), e)
ALVIS_EIGHT_PROBES_(40, (ALVIS_B_ ALVIS_B_ ALVIS_B_ ALVIS_B_ ALVIS_B_),
                    (ALVIS_N_(a) ALVIS_N_(b) ALVIS_N_(c) ALVIS_N_(d) ALVIS_N_(e)), f)
ALVIS_EIGHT_PROBES_(48, (ALVIS_B_ ALVIS_B_ ALVIS_B_ ALVIS_B_ ALVIS_B_ ALVIS_B_),
                    (ALVIS_N_(a) ALVIS_N_(b) ALVIS_N_(c) ALVIS_N_(d) ALVIS_N_(e) ALVIS_N_(f)), g)
ALVIS_EIGHT_PROBES_(56, (ALVIS_B_ ALVIS_B_ ALVIS_B_ ALVIS_B_ ALVIS_B_ ALVIS_B_ ALVIS_B_),
                    (ALVIS_N_(a) ALVIS_N_(b) ALVIS_N_(c) ALVIS_N_(d) ALVIS_N_(e) ALVIS_N_(f) ALVIS_N_(g)), h)
// clang-format on

#undef ALVIS_PROBE_
#undef ALVIS_UNPACK_
#undef ALVIS_APPEND_
#undef ALVIS_EIGHT_PROBES_
#undef ALVIS_B_
#undef ALVIS_N_

// 0 if the members cannot be counted for certain.
template <class T, size_t count = 0>
constexpr size_t count_members() {
    using Probe = AggregateProbe<count>;
    if constexpr (Probe::template accepts_next<T, ObstacleInitializer<T>>)
        return 0;
    else if constexpr (count < max_member_count && AggregateProbe<count + 1>::template accepts_braces<T>)
        return count_members<T, count + 1>();
    else
        return Probe::template accepts_next<T, AnyInitializer> ? 0 : count;
}

// A trivial aggregate holds nothing that needs type operations, and may end in a flexible array.
template <class T>
concept DecomposableAggregate = std::is_aggregate_v<T> && !std::is_union_v<T> &&
                                !(std::is_trivially_default_constructible_v<T> && std::is_trivially_copyable_v<T>) &&
                                !requires { std::tuple_size<T>::value; } && count_members<T>() != 0;

template <DecomposableAggregate T>
using MemberTypes = decltype(AggregateProbe<count_members<T>()>::list_members(std::declval<T &>()));

} // namespace detail
} // namespace api
} // namespace alvis

#endif
