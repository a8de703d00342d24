// The functions that go into an alvis_type_ops. Private: include <alvis/alvis.hpp>, not this file. No exception leaves
// them, since the loader has no unwind tables.
#ifndef ALVIS_OPERATIONS_HPP
#define ALVIS_OPERATIONS_HPP

#pragma GCC system_header

#include <new>
#include <string>

#include <alvis/concepts.hpp>
#include <alvis/types.hpp>

#ifdef __cpp_exceptions
#define ALVIS_TRY_ try
#define ALVIS_ON_EXCEPTION_(...)                                                                                       \
    catch (...) {                                                                                                      \
        __VA_ARGS__;                                                                                                   \
    }
#else
#define ALVIS_TRY_
#define ALVIS_ON_EXCEPTION_(...)
#endif

namespace alvis {
inline namespace api {
namespace detail {

template <class T>
T &cast_object(const void *object) {
    return *static_cast<T *>(const_cast<void *>(object));
}

template <class T>
void *get_address(const T &object) {
    return const_cast<void *>(static_cast<const volatile void *>(__builtin_addressof(object)));
}

template <class T>
alvis_type get_type(size_t) {
    return type_of<T>().c();
}
template <class T>
alvis_type get_key_type() {
    return type_of<T>().c();
}

template <class T>
int construct_object(void *target) noexcept {
    ALVIS_TRY_ { ::new (target) T(); }
    ALVIS_ON_EXCEPTION_(return 1)
    return 0;
}

template <class T>
void *create_object() noexcept {
    ALVIS_TRY_ { return new T(); }
    ALVIS_ON_EXCEPTION_(return nullptr)
}

template <class T>
void destroy_object(void *object) noexcept {
    cast_object<T>(object).~T();
}

template <class T>
int copy_object(void *target, const void *source) noexcept {
    ALVIS_TRY_ { ::new (target) T(cast_object<const T>(source)); }
    ALVIS_ON_EXCEPTION_(return 1)
    return 0;
}

template <class T>
void move_object(void *target, void *source) noexcept {
    ::new (target) T(std::move(cast_object<T>(source)));
}

// Through a copy, so that a failure changes nothing.
template <class T>
int assign_object(void *target, const void *source) noexcept {
    ALVIS_TRY_ { cast_object<T>(target) = T(cast_object<const T>(source)); }
    ALVIS_ON_EXCEPTION_(return 1)
    return 0;
}

template <class T>
void swap_objects(void *left, void *right) noexcept {
    cast_object<T>(left).swap(cast_object<T>(right));
}

template <class T>
decltype(auto) get_elements(const void *object) {
    if constexpr (category_of<T> == Category::custom)
        return container_traits<T>::get_elements(cast_object<T>(object));
    else if constexpr (category_of<T> == Category::path)
        return cast_object<T>(object).native();
    else
        return cast_object<T>(object);
}

template <class T>
size_t get_size(const void *object) noexcept {
    return static_cast<size_t>(get_elements<T>(object).size());
}

template <class T>
void *get_data(const void *object) noexcept {
    return const_cast<void *>(static_cast<const void *>(get_elements<T>(object).data()));
}

template <class T>
void iterate_elements(const void *object, size_t index, alvis_iterator *iterator) noexcept {
    const auto set_position = [&](const auto &position) {
        if constexpr (category_of<T> == Category::map) {
            iterator->key = get_address(position->first);
            iterator->element = get_address(position->second);
        } else {
            iterator->element = get_address(*position);
        }
    };
    if constexpr (SmallIterator<T>) {
        using Iterator = IteratorOf<T>;
        void *state = iterator->state;
        if (index == 0)
            ::new (state) Iterator(cast_object<T>(object).begin());
        else
            ++cast_object<Iterator>(state);
        set_position(cast_object<Iterator>(state));
    } else {
        set_position(cast_object<T>(object).begin() + static_cast<ptrdiff_t>(index));
    }
}

template <class T>
void *get_optional_value(const void *object, size_t *) noexcept {
    return cast_object<T>(object).has_value() ? get_address(*cast_object<T>(object)) : nullptr;
}

template <class T>
void clear_object(void *object) noexcept {
    T &container = cast_object<T>(object);
    if constexpr (category_of<T> == Category::custom)
        container_traits<T>::resize(container, 0);
    else if constexpr (category_of<T> == Category::priority_queue)
        while (!container.empty()) container.pop();
    else if constexpr (category_of<T> == Category::optional || category_of<T> == Category::smart_pointer)
        container.reset();
    else
        container.clear();
}

template <class T>
int reserve_elements(void *object, size_t capacity) noexcept {
    ALVIS_TRY_ { cast_object<T>(object).reserve(capacity); }
    ALVIS_ON_EXCEPTION_(return 1)
    return 0;
}

template <class T>
int resize_elements(void *object, size_t size) noexcept {
    ALVIS_TRY_ {
        if constexpr (category_of<T> == Category::custom)
            container_traits<T>::resize(cast_object<T>(object), size);
        else
            cast_object<T>(object).resize(size);
    }
    ALVIS_ON_EXCEPTION_(return 1)
    return get_size<T>(object) == size ? 0 : 1;
}

template <class T>
concept BackInsertable = requires(T &object, typename T::value_type &element) { object.push_back(std::move(element)); };
template <class T>
concept ForwardList = requires(T &object) { object.before_begin(), object.reverse(); };

// A container of fixed capacity may not check it.
template <class T>
bool has_spare_capacity(const T &container, size_t count) {
    if constexpr (!Standard<T> && requires { container.max_size(); })
        return count <= static_cast<size_t>(container.max_size()) - static_cast<size_t>(container.size());
    else
        return true;
}

template <class T>
void *append_element(void *object) noexcept {
    T &container = cast_object<T>(object);
    ALVIS_TRY_ {
        if constexpr (ForwardList<T>) {
            return get_address(container.emplace_front());
        } else {
            if (!has_spare_capacity(container, 1)) return nullptr;
            [[maybe_unused]] const auto old_size = container.size();
            if constexpr (requires { container.emplace_back(); })
                container.emplace_back();
            else
                container.push_back(typename T::value_type());
            // A full ring buffer drops an element instead.
            if (!Standard<T> && container.size() == old_size) return nullptr;
            if constexpr (requires { container.back(); })
                return get_address(container.back());
            else
                return get_address(*(container.begin() + static_cast<ptrdiff_t>(container.size() - 1)));
        }
    }
    ALVIS_ON_EXCEPTION_(return nullptr)
}

template <class T>
void reverse_elements(void *object) noexcept {
    cast_object<T>(object).reverse();
}

template <class T>
int append_numbers(void *object, const void *elements, size_t count) noexcept {
    using Element = typename T::value_type;
    T &container = cast_object<T>(object);
    if (!has_spare_capacity(container, count)) return 1;
    const size_t expected_size = static_cast<size_t>(container.size()) + count;
    ALVIS_TRY_ {
        if constexpr (requires { container.reserve(count); })
            if (container.size() == 0) container.reserve(count);
        for (size_t index = 0; index < count; index++)
            container.push_back(Element(static_cast<const Element *>(elements)[index]));
    }
    ALVIS_ON_EXCEPTION_(return 1)
    return static_cast<size_t>(container.size()) == expected_size ? 0 : 1;
}

template <class T>
int assign_text(void *object, const void *units, size_t count) noexcept {
    T &text = cast_object<T>(object);
    const auto *first = static_cast<const typename T::value_type *>(units);
    if constexpr (std::is_same_v<T, std::string>) {
        // The constructor is inlined and allocates the exact size, which assign() does not.
        if (text.empty()) {
            text.~T();
            ALVIS_TRY_ { ::new (object) T(first, count); }
            ALVIS_ON_EXCEPTION_(::new (object) T(); return 1)
            return 0;
        }
    }
    ALVIS_TRY_ {
        if constexpr (category_of<T> == Category::path)
            text = T(typename T::string_type(first, count));
        else
            text.assign(first, count);
    }
    ALVIS_ON_EXCEPTION_(return 1)
    return 0;
}

template <class T>
concept UniqueKeys = requires(T &object, typename T::value_type &entry) { object.insert(std::move(entry)).second; } ||
                     requires(T &object, typename T::key_type &key) { object[key]; };

template <class T>
void *insert_key(void *object, void *key, int *is_duplicate) noexcept {
    T &container = cast_object<T>(object);
    const auto old_size = container.size();
    void *result = object;
    ALVIS_TRY_ {
        if constexpr (category_of<T> == Category::priority_queue) {
            container.push(std::move(cast_object<typename T::value_type>(key)));
        } else {
            auto &&moved = std::move(cast_object<typename T::key_type>(key));
            // Sorted input goes at the end, in constant time.
            if constexpr (category_of<T> == Category::set &&
                          requires { container.insert(container.end(), std::move(moved)); })
                container.insert(container.end(), std::move(moved));
            else if constexpr (category_of<T> == Category::set)
                container.insert(std::move(moved));
            else if constexpr (!UniqueKeys<T>)
                result = get_address(
                    container.emplace_hint(container.end(), std::move(moved), typename T::mapped_type())->second);
            else if constexpr (requires {
                                   typename T::key_compare;
                                   container.try_emplace(container.cend(), std::move(moved));
                               })
                result = get_address(container.try_emplace(container.cend(), std::move(moved))->second);
            else
                result = get_address(container[std::move(moved)]);
        }
    }
    ALVIS_ON_EXCEPTION_(return nullptr)
    *is_duplicate = container.size() == old_size;
    return *is_duplicate != 0 ? nullptr : result;
}

template <size_t index, class Alternative, class T>
void *emplace_variant(T &variant) {
    if constexpr (std::is_default_constructible_v<Alternative>)
        return get_address(variant.template emplace<index>());
    else
        return nullptr;
}

template <class T, class... Alternatives, size_t... indexes>
void *emplace_variant(T &variant, size_t index, TypeList<Alternatives...>, std::index_sequence<indexes...>) {
    void *result = nullptr;
    ((result = index == indexes ? emplace_variant<indexes, Alternatives>(variant) : result), ...);
    return result;
}

template <class T>
void *emplace_value(void *object, size_t index) noexcept {
    T &holder = cast_object<T>(object);
    ALVIS_TRY_ {
        if constexpr (category_of<T> == Category::variant) {
            return emplace_variant(holder, index, list_children<T>(),
                                   std::make_index_sequence<list_children<T>().size>());
        } else if constexpr (category_of<T> == Category::expected) {
            holder = index == 0 ? T() : T(typename T::unexpected_type(typename T::error_type()));
            if constexpr (!std::is_void_v<typename T::value_type>)
                if (index == 0) return get_address(*holder);
            return index == 0 ? object : get_address(holder.error());
        } else if constexpr (category_of<T> == Category::smart_pointer) {
            holder.reset(new std::remove_cv_t<typename T::element_type>());
            return get_address(*holder);
        } else {
            if constexpr (requires { holder.emplace(); })
                holder.emplace();
            else
                holder.emplace(typename T::value_type());
            return get_address(*holder);
        }
    }
    ALVIS_ON_EXCEPTION_(return nullptr)
}

template <class T>
int adopt_pointer(void *object, void *pointee) noexcept {
    ALVIS_TRY_ { cast_object<T>(object).reset(static_cast<typename T::element_type *>(pointee)); }
    ALVIS_ON_EXCEPTION_(return 1)
    return 0;
}

} // namespace detail
} // namespace api
} // namespace alvis

#endif
