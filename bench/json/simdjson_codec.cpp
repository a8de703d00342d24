// Bindings on simdjson's string_builder and On-Demand parser. The member lists expand at compile time to the code that
// an author writes per struct: one append for each key, and a chain of comparisons with literals.
// Unlike Alvis, they neither validate UTF-8 when writing nor detect duplicate keys, which favours simdjson.
#include <charconv>
#include <cstring>
#include <utility>

#include <simdjson.h>

#include "codec.hpp"
#include "simdjson_members.hpp"

namespace bench {
namespace {

using simdjson::error_code;
using Builder = simdjson::builder::string_builder;
using JsonValue = simdjson::ondemand::value;

static_assert(PaddedText::padding_size >= simdjson::SIMDJSON_PADDING);

template <class T>
constexpr auto members = get_members(static_cast<const T *>(nullptr));
template <class T>
constexpr auto member_indices = std::make_index_sequence<std::tuple_size_v<decltype(members<T>)>>();
template <class Enum>
constexpr auto enumerator_names = get_enumerator_names(Enum{});

template <class T>
concept Optional = requires(T object) { object.has_value(); };
template <class T>
concept Map = requires { typename T::mapped_type; };
template <class T>
concept Vector = std::is_same_v<T, std::vector<typename T::value_type>>;

template <class T>
void write_value(Builder &builder, const T &source);

template <size_t index, class T>
[[gnu::always_inline]] inline void write_member(Builder &builder, const T &source) {
    constexpr auto member = std::get<index>(members<T>);
    constexpr std::string_view prefix = member.prefix.substr(index == 0 ? 1 : 0);
    builder.append_raw(prefix);
    write_value(builder, source.*member.pointer);
}

template <class T, size_t... indices>
void write_struct(Builder &builder, const T &source, std::index_sequence<indices...>) {
    builder.start_object();
    (write_member<indices>(builder, source), ...);
    builder.end_object();
}

template <class T>
void write_container(Builder &builder, const T &source) {
    builder.append(Map<T> ? '{' : '[');
    bool is_first = true;
    for (const auto &element : source) {
        if (!std::exchange(is_first, false)) builder.append_comma();
        if constexpr (Map<T>) {
            write_value(builder, element.first);
            builder.append_colon();
            write_value(builder, element.second);
        } else {
            write_value(builder, element);
        }
    }
    builder.append(Map<T> ? '}' : ']');
}

template <class T>
void write_value(Builder &builder, const T &source) {
    if constexpr (std::is_same_v<T, float>) {
        // string_builder would widen it to double, and write up to 17 digits.
        char digits[24];
        const char *end = std::to_chars(digits, std::end(digits), source).ptr;
        builder.append_raw(digits, static_cast<size_t>(end - digits));
    } else if constexpr (std::is_arithmetic_v<T>) {
        builder.append(source);
    } else if constexpr (std::is_enum_v<T>) {
        builder.append('"');
        builder.append_raw(enumerator_names<T>[static_cast<size_t>(source)]);
        builder.append('"');
    } else if constexpr (std::is_same_v<T, std::string>) {
        builder.escape_and_append_with_quotes(std::string_view(source));
    } else if constexpr (Optional<T>) {
        source ? write_value(builder, *source) : builder.append_null();
    } else if constexpr (Map<T> || Vector<T>) {
        write_container(builder, source);
    } else {
        write_struct(builder, source, member_indices<T>);
    }
}

template <class T>
error_code read_value(JsonValue value, T &target);

// Returns whether `key` names the member.
template <size_t index, class T>
[[gnu::always_inline]] inline bool read_member(std::string_view key, JsonValue value, T &target, error_code &error) {
    constexpr auto member = std::get<index>(members<T>);
    // A memcmp of constant size is inlined. With operator==, reads are up to a quarter slower.
    constexpr const char *expected_key = member.key.data();
    constexpr size_t key_size = member.key.size();
    const char *actual_key = key.data();
    if (key.size() != key_size || std::memcmp(actual_key, expected_key, key_size) != 0) return false;
    error = read_value(value, target.*member.pointer);
    return true;
}

template <class T, size_t... indices>
error_code read_struct(JsonValue value, T &target, std::index_sequence<indices...>) {
    simdjson::ondemand::object object;
    SIMDJSON_TRY(value.get_object().get(object));
    for (auto result : object) {
        simdjson::ondemand::field field;
        SIMDJSON_TRY(std::move(result).get(field));
        // Unescaping copies the key, so it is done only for a key that does not match verbatim.
        std::string_view key = field.escaped_key();
        error_code error = simdjson::SUCCESS;
        for (bool is_unescaped = false; !(read_member<indices>(key, field.value(), target, error) || ...);) {
            if (std::exchange(is_unescaped, true)) return simdjson::NO_SUCH_FIELD;
            SIMDJSON_TRY(field.unescaped_key().get(key));
        }
        if (error) return error;
    }
    return simdjson::SUCCESS;
}

template <class T>
error_code read_map(JsonValue value, T &target) {
    simdjson::ondemand::object object;
    SIMDJSON_TRY(value.get_object().get(object));
    for (auto result : object) {
        simdjson::ondemand::field field;
        std::string_view key;
        SIMDJSON_TRY(std::move(result).get(field));
        SIMDJSON_TRY(field.unescaped_key().get(key));
        // The hint makes sorted input linear.
        SIMDJSON_TRY(read_value(field.value(), target.try_emplace(target.end(), std::string(key))->second));
    }
    return simdjson::SUCCESS;
}

template <class T>
error_code read_vector(JsonValue value, T &target) {
    simdjson::ondemand::array array;
    SIMDJSON_TRY(value.get_array().get(array));
    for (auto result : array) {
        JsonValue element;
        SIMDJSON_TRY(result.get(element));
        SIMDJSON_TRY(read_value(element, target.emplace_back()));
    }
    return simdjson::SUCCESS;
}

template <class T>
error_code read_number(JsonValue value, T &target) {
    std::conditional_t<std::is_floating_point_v<T>, double, std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>
        number{};
    SIMDJSON_TRY(value.get(number));
    if constexpr (std::is_integral_v<T>)
        if (!std::in_range<T>(number)) return simdjson::NUMBER_OUT_OF_RANGE;
    target = static_cast<T>(number);
    return simdjson::SUCCESS;
}

template <class T>
error_code read_enum(JsonValue value, T &target) {
    std::string_view name;
    SIMDJSON_TRY(value.get_string().get(name));
    for (size_t index = 0; index < enumerator_names<T>.size(); index++) {
        if (name != enumerator_names<T>[index]) continue;
        target = static_cast<T>(index);
        return simdjson::SUCCESS;
    }
    return simdjson::INCORRECT_TYPE;
}

template <class T>
error_code read_value(JsonValue value, T &target) {
    if constexpr (std::is_same_v<T, bool>) {
        return value.get_bool().get(target);
    } else if constexpr (std::is_arithmetic_v<T>) {
        return read_number(value, target);
    } else if constexpr (std::is_enum_v<T>) {
        return read_enum(value, target);
    } else if constexpr (std::is_same_v<T, std::string>) {
        std::string_view text;
        SIMDJSON_TRY(value.get_string().get(text));
        target.assign(text);
        return simdjson::SUCCESS;
    } else if constexpr (Optional<T>) {
        bool is_null = false;
        SIMDJSON_TRY(value.is_null().get(is_null));
        if (!is_null) return read_value(value, target.emplace());
        target.reset();
        return simdjson::SUCCESS;
    } else if constexpr (Map<T>) {
        return read_map(value, target);
    } else if constexpr (Vector<T>) {
        return read_vector(value, target);
    } else {
        return read_struct(value, target, member_indices<T>);
    }
}

template <class T>
error_code read_document(simdjson::ondemand::parser &parser, std::string_view json, T &target) {
    simdjson::ondemand::document document;
    JsonValue root;
    SIMDJSON_TRY(parser.iterate(json.data(), json.size(), json.size() + PaddedText::padding_size).get(document));
    SIMDJSON_TRY(document.get_value().get(root));
    SIMDJSON_TRY(read_value(root, target));
    return document.at_end() ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
}

template <OutputMode output_mode>
struct SimdjsonAdapter {
    template <class T, class Consume>
    bool write_json(const T &source, Consume consume) {
        builder.clear();
        write_value(builder, source);
        std::string_view json;
        if (!check_status(builder.view().get(json))) return false;
        if constexpr (output_mode == OutputMode::new_string)
            consume(std::string(json));
        else
            consume(json);
        return true;
    }

    template <class T>
    bool read_json(T &target, const PaddedText &text) {
        return check_status(read_document(parser, text.get_view(), target));
    }

    bool check_status(error_code error) {
        if (error) error_message = simdjson::error_message(error);
        return !error;
    }

    Builder builder;
    simdjson::ondemand::parser parser;
    std::string error_message;
};

[[maybe_unused]] const bool is_registered =
    register_codec<SimdjsonAdapter<OutputMode::new_string>>(reference_name, OutputMode::new_string) &&
    register_codec<SimdjsonAdapter<OutputMode::reused_buffer>>(reference_name, OutputMode::reused_buffer);

} // namespace
} // namespace bench
