// Errors, databases, types and symbols for C++. Include <alvis/alvis.hpp>, not this file.
#ifndef ALVIS_TYPES_HPP
#define ALVIS_TYPES_HPP

#include <cstdlib>
#include <string>
#include <string_view>
#include <type_traits>

#include <alvis/alvis.h>

namespace alvis {
// The loader has names of its own in namespace alvis.
inline namespace api {

// Text that ends with a NUL.
class Name {
public:
    Name(const char *text) : text_(text) {}
    Name(const std::string &text) : text_(text.c_str()) {}
    operator const char *() const { return text_; }

private:
    const char *text_;
};

class Error {
public:
    explicit Error(alvis_status status = ALVIS_OK) : status_(status) {}
    explicit Error(const alvis_error &error)
        : status_(error.status), message_(error.status != ALVIS_OK ? error.message : "") {}

    [[nodiscard]] alvis_status status() const { return status_; }
    [[nodiscard]] std::string_view message() const {
        return message_.empty() ? alvis_status_text(status_) : std::string_view(message_);
    }

private:
    alvis_status status_;
    std::string message_;
};

struct Nothing {};

// A value or an error. Using the value of a failure prints the error and aborts.
template <class T = Nothing>
class [[nodiscard]] Result {
public:
    Result(T value) : value_(static_cast<T &&>(value)) {}
    Result(Error error) : error_(static_cast<Error &&>(error)) {}

    explicit operator bool() const { return error_.status() == ALVIS_OK; }
    [[nodiscard]] const Error &error() const { return error_; }
    const T &operator*() const & { return require(), value_; }
    T operator*() && { return require(), static_cast<T &&>(value_); }
    const T *operator->() const { return &**this; }
    [[nodiscard]] T value_or(T otherwise) const { return *this ? value_ : otherwise; }
    // A range-based for takes the result itself.
    [[nodiscard]] auto begin() const
        requires requires(const T &range) { range.begin(); }
    {
        return (**this).begin();
    }
    [[nodiscard]] auto end() const
        requires requires(const T &range) { range.end(); }
    {
        return (**this).end();
    }

private:
    void require() const {
        if (*this) return;
        fprintf(stderr, "alvis: %.*s\n", static_cast<int>(error_.message().size()), error_.message().data());
        std::abort();
    }

    T value_{};
    Error error_;
};

// One of a type's lists, whose elements are made when they are asked for.
template <class Element, class Raw, alvis_status (*at)(alvis_type, uint32_t, Raw *)>
class Range {
public:
    struct Iterator {
        using difference_type = ptrdiff_t;
        using value_type = Element;

        Element operator*() const {
            Raw raw;
            at(owner, index, &raw);
            return Element(raw);
        }
        Iterator &operator++() { return ++index, *this; }
        Iterator operator++(int) { return {owner, index++}; }
        bool operator==(const Iterator &other) const { return index == other.index; }

        alvis_type owner;
        uint32_t index;
    };

    Range(alvis_type owner, uint32_t size) : owner_(owner), size_(size) {}
    [[nodiscard]] Iterator begin() const { return {owner_, 0}; }
    [[nodiscard]] Iterator end() const { return {owner_, size_}; }
    [[nodiscard]] size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    Element operator[](uint32_t index) const { return *Iterator{owner_, index}; }

private:
    alvis_type owner_;
    uint32_t size_;
};

namespace detail {
// `write` is one of the C API's calls that fill a buffer.
template <class Write>
std::string spelled(Write write) {
    size_t length = 0;
    write(nullptr, 0, &length);
    std::string text(length, '\0');
    write(text.data(), length + 1, nullptr);
    return text;
}
} // namespace detail

struct Member;
struct Enumerator;
struct Argument;

// False if it came from a call that failed.
class Type {
public:
    explicit Type(alvis_type type = {}) : type_(type) {}

    [[nodiscard]] alvis_type c() const { return type_; }
    explicit operator bool() const { return type_.data != nullptr; }
    [[nodiscard]] Error error() const { return Error(alvis_type_status(type_)); }
    // Typedefs and qualifiers do not count.
    bool operator==(const Type &other) const {
        const alvis_type one = resolved().c();
        const alvis_type two = other.resolved().c();
        return one.data == two.data && one.id == two.id;
    }

    [[nodiscard]] alvis_kind kind() const { return alvis_type_kind(type_); }
    [[nodiscard]] unsigned flags() const { return alvis_type_flags(type_); }
    [[nodiscard]] std::string_view name() const { return alvis_type_name(type_); }
    [[nodiscard]] std::string qualified_name() const {
        return detail::spelled(
            [&](char *to, size_t room, size_t *length) { alvis_type_qualified_name(type_, to, room, length); });
    }
    [[nodiscard]] std::string spelling(Name declared = "") const {
        return detail::spelled(
            [&](char *to, size_t room, size_t *length) { alvis_spell_type(type_, declared, to, room, length); });
    }
    [[nodiscard]] uint64_t size() const { return alvis_type_size(type_); }
    [[nodiscard]] uint64_t alignment() const { return alvis_type_alignment(type_); }
    [[nodiscard]] uint64_t length() const { return alvis_type_length(type_); }
    [[nodiscard]] Type target() const { return Type(alvis_type_target(type_)); }
    [[nodiscard]] Type resolved() const { return Type(alvis_type_resolve(type_)); }

    [[nodiscard]] Range<Member, alvis_member, alvis_member_at> members() const {
        return {type_, alvis_member_count(type_)};
    }
    [[nodiscard]] Range<Member, alvis_member, alvis_base_at> bases() const { return {type_, alvis_base_count(type_)}; }
    [[nodiscard]] Range<Enumerator, alvis_enumerator, alvis_enumerator_at> enumerators() const {
        return {type_, alvis_enumerator_count(type_)};
    }
    [[nodiscard]] Range<Type, alvis_type, alvis_parameter_at> parameters() const {
        return {type_, alvis_parameter_count(type_)};
    }
    [[nodiscard]] Range<Argument, alvis_argument, alvis_argument_at> arguments() const {
        return {type_, alvis_argument_count(type_)};
    }
    [[nodiscard]] Result<Member> member(Name path) const;

private:
    alvis_type type_;
};

struct Member {
    Member() = default;
    explicit Member(const alvis_member &raw)
        : name(raw.name), type(raw.type), bit_offset(raw.bit_offset), bit_size(raw.bit_size), flags(raw.flags) {}

    std::string_view name;
    Type type;
    uint64_t bit_offset = 0;
    uint64_t bit_size = 0;
    unsigned flags = 0; // alvis_member_flag
};

struct Enumerator {
    explicit Enumerator(const alvis_enumerator &raw) : name(raw.name), value(raw.value), high(raw.high) {}

    std::string_view name;
    int64_t value;
    int64_t high;
};

struct Argument {
    explicit Argument(const alvis_argument &raw) : type(raw.type), value(raw.value), flags(raw.flags) {}

    Type type;
    int64_t value;
    unsigned flags; // alvis_argument_flag
};

inline Result<Member> Type::member(Name path) const {
    alvis_member found;
    if (const alvis_status status = alvis_find_member(type_, path, &found)) return Error(status);
    return Member(found);
}

template <class T>
Type type_of() {
    // Asking for its size makes clang describe a class that it would only declare.
    if constexpr (std::is_class_v<T>) static_assert(sizeof(T) != 0);
    // An alias in the marker would become the type's name.
    if constexpr (std::is_reference_v<T>)
        return type_of<std::remove_reference_t<T>>();
    else
        return Type(ALVIS_TYPE_OF(T));
}

// A function or a variable. False if it came from a call that failed.
class Symbol {
public:
    explicit Symbol(alvis_symbol symbol = {}) : symbol_(symbol) {}

    [[nodiscard]] alvis_symbol c() const { return symbol_; }
    explicit operator bool() const { return symbol_.data != nullptr; }
    [[nodiscard]] Error error() const { return type().error(); }
    [[nodiscard]] Type type() const { return Type(alvis_symbol_type(symbol_)); }
    [[nodiscard]] unsigned flags() const { return alvis_symbol_flags(symbol_); }
    [[nodiscard]] std::string name() const {
        return detail::spelled(
            [&](char *to, size_t room, size_t *length) { alvis_symbol_name(symbol_, to, room, length); });
    }
    [[nodiscard]] std::string_view parameter_name(uint32_t index) const { return alvis_parameter_name(symbol_, index); }

private:
    alvis_symbol symbol_;
};

// False if it failed to open; every query then repeats that failure.
class Database {
public:
    // Inlined, so that the module is the caller's.
    [[gnu::always_inline]] static Database self() {
        Database opened;
        opened.status_ = alvis_open_self(&opened.db_);
        return opened;
    }
    static Database open(Name path) {
        Database opened;
        opened.status_ = alvis_open_file(&opened.db_, path);
        return opened;
    }
    Database() = default;
    Database(Database &&other) noexcept { *this = static_cast<Database &&>(other); }
    Database &operator=(Database &&other) noexcept {
        std::swap(db_, other.db_);
        std::swap(status_, other.status_);
        return *this;
    }
    ~Database() { alvis_close(&db_); }

    [[nodiscard]] const alvis_db *c() const { return &db_; }
    explicit operator bool() const { return status_ == ALVIS_OK; }
    [[nodiscard]] Error error() const { return Error(status_); }
    [[nodiscard]] Type type(Name name) const { return find<Type>(alvis_find_type, name); }
    [[nodiscard]] Symbol function(Name name) const { return find<Symbol>(alvis_find_function, name); }
    [[nodiscard]] Symbol variable(Name name) const { return find<Symbol>(alvis_find_variable, name); }

private:
    template <class Found, class Raw>
    Found find(alvis_status (*look_up)(const alvis_db *, const char *, Raw *), const char *name) const {
        Raw raw;
        look_up(&db_, name, &raw);
        return Found(raw);
    }

    alvis_db db_{};
    alvis_status status_ = ALVIS_CLOSED;
};

} // namespace api
} // namespace alvis

#endif
