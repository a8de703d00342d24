// Recognises containers by what they can do, so that none of their headers is needed. Include <alvis/alvis.hpp>, not
// this file. docs/type-operations.md is the manual.
#ifndef ALVIS_CONCEPTS_HPP
#define ALVIS_CONCEPTS_HPP

#pragma GCC system_header

#include <alvis/aggregate.hpp>

namespace alvis {
inline namespace api {

// Specialise it for a container that the concepts do not recognise, or recognise wrongly:
//     static auto get_elements(T &);         anything with data() and size(), such as a std::span
//     static void resize(T &, size_t);       unless its size is fixed
// A specialisation without get_elements says that the type is not a container.
template <class T>
struct container_traits {
    using is_not_specialised = void;
};

namespace detail {
struct Deduced {};
} // namespace detail

// Specialise it as a bool to say whether T's copy constructor compiles. std::is_copy_constructible cannot tell: it is
// true of a class that holds a vector of unique_ptr.
template <class T>
inline constexpr detail::Deduced is_copyable{};

namespace detail {

template <class T>
concept Standard = __builtin_strncmp(get_type_name<T>(), "std::", 5) == 0;
template <class T>
concept HasTraits = !requires { typename container_traits<T>::is_not_specialised; };
template <class T>
concept Complete = requires { sizeof(T); };

template <class T>
using IteratorOf = decltype(std::declval<T &>().begin());
template <class T>
concept RandomAccess = requires(T &object) { *(object.begin() + 1); };
// Its iterator fits an alvis_iterator.
template <class T>
concept SmallIterator = sizeof(IteratorOf<T>) <= 4 * sizeof(void *) && std::is_trivially_destructible_v<IteratorOf<T>>;
template <class T>
concept Range = requires(T &object) {
    typename T::value_type;
    *object.begin();
    object.end();
} && !std::is_same_v<typename T::value_type, T> && Complete<typename T::value_type>;
template <class T>
concept ReadableRange =
    Range<T> && requires(T &object) { static_cast<size_t>(object.size()); } && (SmallIterator<T> || RandomAccess<T>);
template <class T>
concept Contiguous = std::is_same_v<std::remove_cv_t<std::remove_pointer_t<decltype(std::declval<T &>().data())>>,
                                    typename T::value_type>;
// Not a range of proxies.
template <class T>
concept HoldsElements =
    std::is_lvalue_reference_v<decltype(*std::declval<T &>().begin())> &&
    std::is_same_v<std::remove_cvref_t<decltype(*std::declval<T &>().begin())>, typename T::value_type>;

enum class Category {
    object,
    aggregate,
    custom, // by container_traits
    text,
    path,
    sequence,
    set,
    map,
    optional,
    variant,
    expected,
    tuple,
    array,
    adaptor,
    priority_queue,
    smart_pointer,
};

template <class T>
constexpr Category get_standard_category() {
    if constexpr (requires(T &object) { object.native(), object.filename(); })
        return Category::path;
    else if constexpr (requires(T &object) { object.valueless_by_exception(); })
        return Category::variant;
    else if constexpr (requires { typename T::unexpected_type; })
        return Category::expected;
    else if constexpr (requires(T &object) {
                           typename T::container_type;
                           object.pop();
                       })
        return requires { typename T::value_compare; } ? Category::priority_queue : Category::adaptor;
    else if constexpr (requires(T &object) {
                           object.get(), object.reset();
                           typename T::element_type;
                       })
        return Category::smart_pointer;
    else if constexpr (requires { std::tuple_size<T>::value; })
        return requires { typename T::value_type; } ? Category::array : Category::tuple;
    else
        return Category::object;
}

template <class T>
constexpr Category get_range_category() {
    if constexpr (!Standard<T> && !ReadableRange<T>)
        return Category::object;
    else if constexpr (requires {
                           typename T::key_type;
                           typename T::mapped_type;
                       })
        return Category::map;
    else if constexpr (!Standard<T> && !HoldsElements<T>)
        return Category::object;
    else if constexpr (requires { typename T::key_type; })
        return Category::set;
    else
        return requires {
            typename T::traits_type;
            requires Contiguous<T>;
        } ? Category::text : Category::sequence;
}

template <class T>
constexpr Category get_category() {
    if constexpr (requires(T &object) { container_traits<T>::get_elements(object); })
        return Category::custom;
    else if constexpr (HasTraits<T>)
        return DecomposableAggregate<T> ? Category::aggregate : Category::object;
    else if constexpr (Standard<T> &&
                       get_standard_category<std::conditional_t<Standard<T>, T, Deduced>>() != Category::object)
        return get_standard_category<T>();
    else if constexpr (requires(T &object) {
                           typename T::value_type;
                           object.has_value(), object.reset(), &*object;
                       })
        return Category::optional;
    else if constexpr (Range<T>)
        return get_range_category<T>();
    else
        return DecomposableAggregate<T> ? Category::aggregate : Category::object;
}

template <class T>
inline constexpr Category category_of = get_category<T>();

template <template <class...> class Template, class... Arguments>
TypeList<Arguments...> list_arguments(const Template<Arguments...> *);

// The types of the parts, in the order in which alvis_type_ops::get_child_ numbers them.
template <class T>
constexpr auto list_children() {
    constexpr Category category = category_of<T>;
    if constexpr (category == Category::aggregate)
        return MemberTypes<T>();
    else if constexpr (category == Category::custom)
        return TypeList<
            std::remove_pointer_t<decltype(container_traits<T>::get_elements(std::declval<T &>()).data())>>();
    else if constexpr (category == Category::map)
        return TypeList<typename T::mapped_type, typename T::key_type>();
    else if constexpr (category == Category::variant || category == Category::tuple)
        return decltype(list_arguments(static_cast<T *>(nullptr)))();
    else if constexpr (category == Category::expected)
        return TypeList<typename T::value_type, typename T::error_type>();
    else if constexpr (category == Category::adaptor)
        return TypeList<typename T::container_type>();
    else if constexpr (category == Category::smart_pointer)
        return TypeList<typename T::element_type>();
    else if constexpr (category == Category::sequence && HoldsElements<T>)
        return TypeList<std::remove_reference_t<decltype(*std::declval<T &>().begin())>>();
    else if constexpr (category == Category::object)
        return TypeList<>();
    else
        return TypeList<typename T::value_type>();
}

template <class T, bool trusts_classes, int depth = 12>
constexpr bool deduce_copyable();

template <bool trusts_classes, int depth, class... Parts>
constexpr bool are_copyable(TypeList<Parts...>) {
    return (deduce_copyable<std::remove_cv_t<std::remove_all_extents_t<Parts>>, trusts_classes, depth>() && ...);
}

// Whether T's copy constructor is sure to compile. `trusts_classes` takes that on trust of a class whose members are
// private, unless it is polymorphic: those often own their children through unique_ptr.
template <class T, bool trusts_classes, int depth>
constexpr bool deduce_copyable() {
    if constexpr (!std::is_class_v<T>)
        return true;
    else if constexpr (std::is_same_v<decltype(is_copyable<T>), const bool>)
        return is_copyable<T>;
    else if constexpr (!std::is_copy_constructible_v<T>)
        return false;
    else if constexpr (std::is_trivially_copyable_v<T> || depth == 0 || category_of<T> == Category::smart_pointer)
        return true;
    else if constexpr (category_of<T> == Category::object)
        return Standard<T> ||
               (trusts_classes && (!std::is_polymorphic_v<T> || std::is_nothrow_copy_constructible_v<T>));
    else
        return are_copyable<trusts_classes, depth - 1>(list_children<T>());
}

} // namespace detail
} // namespace api
} // namespace alvis

#endif
