// Generates an alvis_type_ops for a C++ type, with links to those of its parts. Include <alvis/alvis.hpp>, not this
// file. Only the parts' types come from templates: their names and offsets come from the data.
#ifndef ALVIS_TYPE_OPS_HPP
#define ALVIS_TYPE_OPS_HPP

#pragma GCC system_header

#include <alvis/operations.hpp>

namespace alvis {
inline namespace api {
namespace detail {

// Each call instantiates only the operations that it can need.
enum class Access {
    read,       // only the containers that the layout cannot describe
    fill,       // also construction and insertion
    copy,       // also the copy constructors that are sure to compile
    registered, // also those that the user asks for
};

template <class T, Access access>
struct TypeOps {
    static const alvis_type_ops table;
};

// A table passes through arrays and pointers.
template <class T, Access access>
constexpr const alvis_type_ops *get_type_ops() {
    using Plain = std::remove_cv_t<std::remove_all_extents_t<std::remove_reference_t<T>>>;
    if constexpr (std::is_pointer_v<Plain>)
        return get_type_ops<std::remove_pointer_t<Plain>, access>();
    else if constexpr (!std::is_class_v<Plain> || !Complete<std::conditional_t<std::is_class_v<Plain>, Plain, int>>)
        return nullptr;
    else if constexpr (access == Access::read && std::is_same_v<Plain, std::string>)
        return nullptr;
    else
        return &TypeOps<Plain, access>::table;
}

template <Access access, class... Children>
const alvis_type_ops *select_child(size_t index, TypeList<Children...>) {
    static const alvis_type_ops *const children[] = {get_type_ops<Children, access>()...};
    return children[index];
}

template <class T, Access access>
const alvis_type_ops *get_child(size_t index) {
    return select_child < access == Access::registered ? Access::copy : access > (index, list_children<T>());
}

inline void *allocate_storage(size_t size, size_t alignment) noexcept {
    if (alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__) return ::operator new(size, std::nothrow);
    return ::operator new(size, std::align_val_t{alignment}, std::nothrow);
}

inline void deallocate_storage(void *memory, size_t alignment) noexcept {
    if (alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__) return ::operator delete(memory);
    ::operator delete(memory, std::align_val_t{alignment});
}

template <Access access>
const alvis_type_ops *get_string_ops() {
    return &TypeOps<std::string, access>::table;
}

template <Access access>
inline constexpr alvis_runtime_ runtime{allocate_storage, deallocate_storage, get_string_ops<access>};

template <class First, class... Rest>
First get_first_type(TypeList<First, Rest...>);

template <class First, class... Rest>
constexpr void set_element_type(alvis_type_ops &ops, TypeList<First, Rest...>) {
    ops.get_element_type = get_type<First>;
    ((ops.get_key_type = get_key_type<Rest>), ...);
}

// The layout describes the standard containers, but for two.
template <class T>
constexpr bool needs_read_ops() {
#ifdef _LIBCPP_VERSION
    if constexpr (category_of<T> == Category::sequence && RandomAccess<T> && requires(T &deque) { deque.pop_front(); })
        return true;
#endif
    return category_of<T> == Category::path || category_of<T> == Category::custom ||
           (!Standard<T> && category_of<T> >= Category::text);
}

template <class T>
constexpr void add_read_ops(alvis_type_ops &ops) {
    constexpr Category category = category_of<T>;
    set_element_type(ops, list_children<T>());
    if constexpr (category != Category::custom) ops.flags |= ALVIS_OPS_DEDUCED_;
    if constexpr (category == Category::optional) {
        ops.kind = ALVIS_OPS_OPTIONAL;
        ops.get_alternative = get_optional_value<T>;
    } else if constexpr (category == Category::set || category == Category::map) {
        ops.kind = category == Category::set ? ALVIS_OPS_SET : ALVIS_OPS_MAP;
        // Without a comparator, nothing says that the order is part of the value.
        if constexpr (!requires { typename T::key_compare; } || requires { typename T::hasher; })
            ops.flags |= ALVIS_OPS_UNORDERED;
        if constexpr (!UniqueKeys<T>) ops.flags |= ALVIS_OPS_DUPLICATE_KEYS;
        ops.size = get_size<T>;
        ops.iterate = iterate_elements<T>;
    } else {
        ops.kind = category == Category::text || category == Category::path ? ALVIS_OPS_TEXT : ALVIS_OPS_SEQUENCE;
        ops.size = get_size<T>;
        if constexpr (category != Category::sequence || requires { requires Contiguous<T>; })
            ops.data = get_data<T>;
        else
            ops.iterate = iterate_elements<T>;
    }
}

template <class T>
constexpr void add_sequence_ops(alvis_type_ops &ops) {
    using Element = typename T::value_type;
    constexpr bool is_movable = std::is_move_constructible_v<Element>;
    if constexpr (is_movable && requires(T &object) { object.reserve(1); }) ops.reserve = reserve_elements<T>;
    if constexpr (BackInsertable<T> && (std::is_arithmetic_v<Element> || std::is_enum_v<Element>)) {
        ops.append_range = append_numbers<T>;
    } else if constexpr (!std::is_default_constructible_v<Element>) {
    } else if constexpr (ForwardList<T>) {
        ops.append = append_element<T>;
        ops.finish = reverse_elements<T>;
    } else if constexpr (BackInsertable<T> &&
                         (is_movable || (Standard<T> && !requires(T &object) { object.data(); }))) {
        ops.append = append_element<T>;
    } else if constexpr (is_movable && requires(T &object) { object.resize(1), object.data(); }) {
        ops.resize = resize_elements<T>;
    }
}

template <class T>
constexpr void add_pointer_ops(alvis_type_ops &ops) {
    using Element = typename T::element_type;
    constexpr bool uses_new = requires(T &pointer) { pointer.operator->(); } && Complete<Element> &&
                              (requires { typename T::weak_type; } || requires { requires Standard<typename T::deleter_type> && std::is_empty_v<typename T::deleter_type>; });
    if constexpr (Complete<Element>) ops.clear = clear_object<T>;
    if constexpr (uses_new) {
        if constexpr (std::is_default_constructible_v<Element>) ops.emplace = emplace_value<T>;
        if constexpr (std::has_virtual_destructor_v<Element>) ops.adopt_ = adopt_pointer<T>;
    }
}

template <class T>
constexpr void add_fill_ops(alvis_type_ops &ops) {
    constexpr Category category = category_of<T>;
    if constexpr (category == Category::custom) {
        if constexpr (requires(T &object) { container_traits<T>::resize(object, 1); }) {
            ops.clear = clear_object<T>;
            ops.resize = resize_elements<T>;
        }
    } else if constexpr (category == Category::text || category == Category::path) {
        if constexpr (requires(T &text) { text.clear(); }) {
            ops.clear = clear_object<T>;
            ops.assign_text = assign_text<T>;
        }
    } else if constexpr (category == Category::smart_pointer) {
        add_pointer_ops<T>(ops);
    } else if constexpr (category == Category::optional) {
        ops.clear = clear_object<T>;
        if constexpr (requires { (typename T::value_type()); } &&
                      (!Standard<T> || requires(T &object) { object.emplace(); }))
            ops.emplace = emplace_value<T>;
    } else if constexpr (category == Category::variant) {
        ops.emplace = emplace_value<T>;
    } else if constexpr (category == Category::expected) {
        if constexpr (std::is_default_constructible_v<T> && std::is_default_constructible_v<typename T::error_type> &&
                      std::is_move_assignable_v<T>)
            ops.emplace = emplace_value<T>;
    } else if constexpr (category == Category::priority_queue) {
        ops.clear = clear_object<T>;
        ops.insert = insert_key<T>;
    } else if constexpr (category >= Category::sequence && category <= Category::map &&
                         requires(T &object) { object.clear(); }) {
        ops.clear = clear_object<T>;
        if constexpr (category == Category::sequence)
            add_sequence_ops<T>(ops);
        else if constexpr (std::is_move_constructible_v<typename T::key_type> &&
                           std::is_default_constructible_v<decltype(get_first_type(list_children<T>()))>)
            ops.insert = insert_key<T>;
    }
}

template <class T, Access access>
constexpr void add_lifetime_ops(alvis_type_ops &ops) {
    if constexpr (std::is_default_constructible_v<T>) {
        ops.construct = construct_object<T>;
        if constexpr (access == Access::registered && std::is_polymorphic_v<T>) ops.create_ = create_object<T>;
    }
    if constexpr (!std::is_trivially_copyable_v<T> || !std::is_copy_constructible_v<T>) {
        if constexpr (std::is_destructible_v<T> && !std::is_abstract_v<T>) ops.destroy = destroy_object<T>;
        // A class that declares only a destructor would be moved by a shallow copy.
        constexpr bool is_shallow = category_of<T> <= Category::aggregate && std::is_nothrow_copy_constructible_v<T>;
        if constexpr (std::is_nothrow_move_constructible_v<T> && !is_shallow)
            ops.move = move_object<T>;
        else if constexpr (
            category_of<T> >= Category::custom && requires(T &object) { object.swap(object); } &&
            !requires { requires !std::is_empty_v<typename T::allocator_type>; })
            if constexpr (category_of<T> <= Category::map || deduce_copyable<T, false>()) ops.swap = swap_objects<T>;
        if constexpr (!Standard<T> && category_of<T> >= Category::custom && category_of<T> <= Category::sequence &&
                      !requires { requires !std::is_empty_v<typename T::allocator_type>; })
            ops.flags |= ALVIS_OPS_REPLACEABLE_;
        if constexpr (access >= Access::copy && (access == Access::registered || !is_shallow))
            if constexpr (deduce_copyable<T, access == Access::registered>()) {
                ops.copy = copy_object<T>;
                if constexpr (std::is_move_assignable_v<T>) ops.assign = assign_object<T>;
            }
    }
}

template <class T, Access access>
constexpr alvis_type_ops make_type_ops() {
    alvis_type_ops ops{};
    ops.object_size_ = sizeof(T);
    ops.child_count_ = list_children<T>().size;
    if constexpr (list_children<T>().size != 0) ops.get_child_ = get_child<T, access>;
    if constexpr (std::is_trivially_copyable_v<T> && std::is_copy_constructible_v<T>)
        ops.flags = ALVIS_OPS_TRIVIALLY_COPYABLE;
    if constexpr (needs_read_ops<T>()) add_read_ops<T>(ops);
    if constexpr (access != Access::read) {
        ops.runtime_ = &runtime < access == Access::fill ? Access::fill : Access::copy > ;
        add_lifetime_ops<T, access>(ops);
        add_fill_ops<T>(ops);
    }
    return ops;
}

template <class T, Access access>
const alvis_type_ops TypeOps<T, access>::table = make_type_ops<T, access>();

template <class T>
bool register_type() {
    static_assert(std::is_class_v<T>, "ALVIS_REGISTER_TYPE takes a class");
    return alvis_register_type_ops(type_of<T>().c(), &TypeOps<T, Access::registered>::table) == ALVIS_OK;
}

} // namespace detail
} // namespace api
} // namespace alvis

// Gives this class type operations wherever it occurs: as another class's private member, as a base's member, or behind
// a pointer to its base. For namespace scope, in any source file of the module.
#define ALVIS_REGISTER_TYPE(...)                                                                                       \
    [[maybe_unused]] static const bool ALVIS_NUMBERED_(alvis_registration_, __COUNTER__) =                             \
        ::alvis::detail::register_type<__VA_ARGS__>()

#endif
