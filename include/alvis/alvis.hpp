// Alvis for C++20: a thin layer on <alvis/alvis.h>. docs/cpp-api.md is the manual.
//
// Nothing here throws, but for what std::string and std::vector do when memory runs out.
#ifndef ALVIS_ALVIS_HPP
#define ALVIS_ALVIS_HPP

#if __cplusplus < 202002L
#error "<alvis/alvis.hpp> needs C++20: compile with -std=c++20, or use <alvis/alvis.h>"
#else

#include <cstdlib>
#include <iosfwd>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <alvis/alvis.h>
#include <alvis/type_ops.hpp>
#include <alvis/types.hpp>

namespace alvis {
inline namespace api {

class Value;

namespace detail {

inline alvis_output append_to(std::string &text) {
    const alvis_write append = [](void *string, const char *bytes, size_t size) noexcept {
        ALVIS_TRY_ { static_cast<std::string *>(string)->append(bytes, size); }
        ALVIS_ON_EXCEPTION_(return 1)
        return 0;
    };
    return alvis_to_callback(append, &text);
}

// `call` takes an alvis_output and an alvis_error.
template <class Call>
Result<std::string> collect_text(Call call) {
    std::string text;
    alvis_error error;
    if (call(append_to(text), &error) != ALVIS_OK) return Error(error);
    return text;
}

template <Access access, class T>
[[gnu::always_inline]] inline alvis_value make_value(alvis_type type, T &object) {
    // Naming this function links the part of the loader that knows C++.
    __asm__("" : : "r"(&alvis_value_of));
    const unsigned flags = (std::is_polymorphic_v<T> && !std::is_final_v<T> ? ALVIS_VALUE_INDIRECT : 0) |
                           (std::is_const_v<T> ? ALVIS_VALUE_CONST : 0);
    void *address = const_cast<void *>(reinterpret_cast<const volatile void *>(__builtin_addressof(object)));
    return {type, address, "", 0, 0, flags, 0, get_type_ops<T, access>(), nullptr, nullptr, nullptr};
}

// For ALVIS_VALUE, whose operand may be a temporary or `*pointer`.
template <Access access, class T>
[[gnu::always_inline]] inline alvis_value make_macro_value(alvis_type type, T &&object) {
    // It is built here, since copying the result of a call would stall. The compiler assumes that a reference is not
    // null.
    alvis_value value = make_value<access>(type, object);
    void *address = value.address;
    __asm__("" : "+r"(address));
    if (address == nullptr && type.data != nullptr) value.type = {nullptr, ALVIS_NULL_POINTER};
    value.flags = ALVIS_VALUE_INDIRECT;
    return value;
}

// Of an object, or of a Value.
template <Access access, class T>
[[gnu::always_inline]] inline alvis_value to_c_value(T &object) {
    if constexpr (std::is_same_v<std::remove_cv_t<T>, Value>)
        return object.c();
    else
        return make_value<access>(type_of<std::remove_cv_t<T>>().c(), object);
}

} // namespace detail

// An object and its type. It owns nothing.
class Value {
public:
    explicit Value(const alvis_value &value) : value_(value) {}

    [[nodiscard]] const alvis_value &c() const { return value_; }
    [[nodiscard]] Error error() const { return Error(alvis_type_status(value_.type)); }
    explicit operator bool() const { return value_.type.data != nullptr; }
    [[nodiscard]] std::string_view name() const { return value_.name; }
    [[nodiscard]] Type type() const { return Type(value_.type); }
    [[nodiscard]] Value unlocked() const { return Value(alvis_value_unlock(value_)); }

    Value operator[](Name path) const { return Value(alvis_value_at(value_, path)); }

    // A number, an enum or a std::string, converted with range checks.
    template <class T>
    [[nodiscard]] Result<T> get(Name path = "") const {
        if constexpr (std::is_same_v<T, std::string>) {
            const char *characters = nullptr;
            size_t length = 0;
            if (alvis_get_string_(&value_, path, &characters, &length) == ALVIS_OK)
                return std::string(characters, length);
            const alvis_status status = alvis_get_text(value_, path, nullptr, 0, &length);
            if (status != ALVIS_TRUNCATED) return Error(status);
            std::string text(length, '\0');
            alvis_get_text(value_, path, text.data(), length + 1, nullptr);
            return text;
        } else if constexpr (std::is_enum_v<T>) {
            const auto number = get<std::underlying_type_t<T>>(path);
            return number ? Result<T>(static_cast<T>(*number)) : number.error();
        } else {
            static_assert(std::is_arithmetic_v<T>, "use pointer<T>() for other types");
            T number{};
            const alvis_status status = read(path, number);
            return status == ALVIS_OK ? Result<T>(number) : Error(status);
        }
    }

    // The object itself, if that is exactly its type; otherwise null.
    template <class T>
    [[nodiscard]] T *pointer(Name path = "") const {
        const alvis_value found = alvis_value_at(value_, path);
        const bool keeps_const =
            std::is_const_v<T> || (found.flags & (ALVIS_VALUE_CONST | ALVIS_VALUE_UNLOCKED)) != ALVIS_VALUE_CONST;
        const bool fits = found.bit_size == 0 && (found.flags & ALVIS_VALUE_VIEW) == 0 && keeps_const;
        return found.type.data != nullptr && fits && Type(found.type) == type_of<T>() ? static_cast<T *>(found.address)
                                                                                      : nullptr;
    }

    // Text is parsed, as alvis_set_text does.
    template <class T>
    [[nodiscard]] Result<> set(Name path, const T &source) const {
        if constexpr (std::is_convertible_v<const T &, const char *> && !std::is_null_pointer_v<T>) {
            return Error(alvis_set_text(value_, path, source));
        } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) {
            const std::string text(source);
            if (text.find('\0') == text.npos) return set(path, text.c_str());
            return Error(alvis_set_value(value_, path, detail::to_c_value<detail::Access::read>(text)));
        } else if constexpr (std::is_same_v<T, int> || std::is_same_v<T, int64_t>) {
            return Error(alvis_set_int(value_, path, source));
        } else {
            return Error(alvis_set_value(value_, path, detail::to_c_value<detail::Access::registered>(source)));
        }
    }

private:
    template <class T>
    alvis_status read(const char *path, T &number) const {
        alvis_status status;
        if constexpr (std::is_same_v<T, double>) {
            status = alvis_get_double(value_, path, &number);
        } else if constexpr (std::is_floating_point_v<T> || sizeof(T) > sizeof(int64_t)) {
            status = alvis_set_value(alvis_value_of(type_of<T>().c(), &number), "", alvis_value_at(value_, path));
        } else {
            uint64_t bits;
            status = alvis_get_integer_(&value_, path, std::is_signed_v<T>, &bits);
            const auto wide = static_cast<std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>(bits);
            number = static_cast<T>(wide);
            if (static_cast<decltype(wide)>(number) != wide) status = ALVIS_OUT_OF_RANGE;
        }
        return status;
    }

    alvis_value value_;
};

// Every function below takes an object, or a Value.
template <class T>
Value value_of(T &&object) {
    return Value(detail::to_c_value<detail::Access::copy>(object));
}

// As a C initialiser. A failure gives a comment that explains it.
template <class T>
std::string to_string(const T &object, alvis_print_options options = {}) {
    std::string text;
    options.allocator = alvis_default_allocator();
    if (const alvis_status status =
            alvis_print(detail::append_to(text), detail::to_c_value<detail::Access::read>(object), &options))
        text.append("/* ").append(alvis_status_text(status)).append(" */");
    return text;
}

// Also follows raw pointers.
template <class T>
std::string to_deep_string(const T &object, const alvis_print_options &options = {}) {
    std::string text;
    if (const alvis_status status =
            alvis_print_deep(detail::append_to(text), detail::to_c_value<detail::Access::read>(object), &options))
        text.append("/* ").append(alvis_status_text(status)).append(" */");
    return text;
}

// std::cout << alvis::value_of(x)
template <class Traits>
std::basic_ostream<char, Traits> &operator<<(std::basic_ostream<char, Traits> &stream, const Value &value) {
    return stream << to_string(value);
}

// Members, with those of bases; or elements.
template <class T>
Result<std::vector<Value>> fields(T &&object) {
    std::vector<Value> all;
    const alvis_visit add = [](void *list, const alvis_value *child) noexcept {
        return static_cast<std::vector<Value> *>(list)->emplace_back(*child), 0;
    };
    if (const alvis_status status = alvis_each(value_of(object).c(), add, &all)) return Error(status);
    return all;
}

template <class T>
Result<std::string> to_json(const T &object, const alvis_json_options &options = {}) {
    return detail::collect_text([&](alvis_output output, alvis_error *error) {
        return alvis_to_json(output, detail::to_c_value<detail::Access::read>(object), &options, error);
    });
}

template <class T>
Result<> from_json(T &&object, std::string_view text, const alvis_json_options &options = {}) {
    alvis_error error;
    const alvis_status status =
        alvis_from_json(detail::to_c_value<detail::Access::fill>(object), text.data(), text.size(), &options, &error);
    return status == ALVIS_OK ? Result<>(Nothing{}) : Error(error);
}

template <class T>
Result<std::string> to_json_schema(const alvis_json_options &options = {}) {
    alvis_value value = alvis_value_of(type_of<T>().c(), &options);
    value.type_ops_ = detail::get_type_ops<T, detail::Access::read>();
    return detail::collect_text(
        [&](alvis_output output, alvis_error *error) { return alvis_to_json_schema(output, value, &options, error); });
}

// As a condition, it is true only if the values are equal, and not merely if they could be compared.
struct [[nodiscard]] Equality : Result<bool> {
    using Result::Result;
    explicit operator bool() const { return value_or(false); }
};

template <class T>
Equality equal(const T &left, const T &right) {
    int is_equal = 0;
    alvis_error error;
    const alvis_status status =
        alvis_equal(detail::to_c_value<detail::Access::read>(left), detail::to_c_value<detail::Access::read>(right),
                    &is_equal, nullptr, &error);
    return status == ALVIS_OK ? Equality(is_equal != 0) : Equality(Error(error));
}

template <class T>
Result<uint64_t> hash(const T &object) {
    uint64_t result = 0;
    alvis_error error;
    const alvis_status status = alvis_hash(detail::to_c_value<detail::Access::read>(object), &result, nullptr, &error);
    return status == ALVIS_OK ? Result<uint64_t>(result) : Error(error);
}

// A line for each difference, and so "" for equal values. Values that cannot be compared give the reason.
template <class T>
std::string diff(const T &left, const T &right) {
    const auto lines = detail::collect_text([&](alvis_output output, alvis_error *error) {
        return alvis_print_diff(output, detail::to_c_value<detail::Access::read>(left),
                                detail::to_c_value<detail::Access::read>(right), nullptr, error);
    });
    return lines ? *lines : std::string(lines.error().message()) + '\n';
}

template <class Enum>
    requires std::is_enum_v<Enum>
Result<std::string_view> enum_name(Enum value) {
    alvis_enumerator found;
    if (const alvis_status status =
            alvis_find_enumerator_by_value(type_of<Enum>().c(), static_cast<int64_t>(value), &found))
        return Error(status);
    return std::string_view(found.name);
}

template <class Enum>
    requires std::is_enum_v<Enum>
Result<Enum> enum_value(Name name) {
    alvis_enumerator found;
    if (const alvis_status status = alvis_find_enumerator(type_of<Enum>().c(), name, &found)) return Error(status);
    return static_cast<Enum>(found.value);
}

} // namespace api
} // namespace alvis

#undef ALVIS_VALUE
#undef ALVIS_READ_ONLY_VALUE_
#define ALVIS_VALUE(...)                                                                                               \
    ::alvis::detail::make_macro_value<::alvis::detail::Access::copy>(ALVIS_TYPE_OF(__VA_ARGS__), (__VA_ARGS__))
#define ALVIS_READ_ONLY_VALUE_(...)                                                                                    \
    ::alvis::detail::make_macro_value<::alvis::detail::Access::read>(ALVIS_TYPE_OF(__VA_ARGS__), (__VA_ARGS__))

#include <alvis/formatter.hpp>

#endif
#endif
