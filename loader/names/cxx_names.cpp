// Turns a name as people write it into the name that a compiler wrote: `Box<size_t>` into `Box<unsigned long>`.
#define ALVIS_C_NAMES_
#include "format/normal_name.hpp"
#include "format/view.hpp"
#include "loader/core/lists.hpp"
#include "loader/names/short_forms.hpp"
#include "loader/spell/speller.hpp"

namespace alvis::loader {
namespace {

constexpr size_t max_expanded_name = 4096;

// A program's data rarely has the typedefs that its templates were instantiated with, so the standard ones are known.
const char *standard_meaning(const void *data, Text name) {
    const format::View view(data);
    const bool is_64_bit = view.field<uint8_t>(format::header::pointer_size) == 8;
    const bool has_wide_long =
        is_64_bit && (view.field<uint8_t>(format::header::flags) & format::header::windows_target) == 0;
    const char *wide = has_wide_long ? "unsigned long" : "unsigned long long";
    const char *word = is_64_bit ? wide : "unsigned int";
    constexpr size_t sign = sizeof "unsigned";
    const char *const meanings[][2] = {{"int8_t", "signed char"},
                                       {"uint8_t", "unsigned char"},
                                       {"int16_t", "short"},
                                       {"uint16_t", "unsigned short"},
                                       {"int32_t", "int"},
                                       {"uint32_t", "unsigned int"},
                                       {"int64_t", wide + sign},
                                       {"uint64_t", wide},
                                       {"size_t", word},
                                       {"uintptr_t", word},
                                       {"ptrdiff_t", word + sign},
                                       {"intptr_t", word + sign},
                                       {"string", "std::basic_string<char>"},
                                       {"wstring", "std::basic_string<wchar_t>"},
                                       {"string_view", "std::basic_string_view<char>"}};
    const SplitName split = split_name(name);
    for (const auto &[alias, meaning] : meanings)
        if (split.leaf.equals(alias) &&
            (split.scope.equals("std::") || (split.scope.empty() && __builtin_strchr(meaning, ':') == nullptr)))
            return meaning;
    return nullptr;
}

// Copies a name in normal form, and replaces each name inside it with the full spelling of what it stands for.
class NameExpander {
public:
    NameExpander(const void *data, const char *name, TextBuffer &out) : data_(data), at_(name), out_(out) {}

    void run() {
        qualified_name(0);
        out_.put(at_);
    }

private:
    void qualified_name(unsigned depth) {
        const size_t start = out_.size();
        while (true) {
            while (format::is_word(*at_)) out_.put(*at_++);
            if (*at_ == '<' && depth < max_depth / 4) arguments(depth + 1);
            const bool is_scope = at_[0] == ':' && at_[1] == ':';
            if (is_scope || depth != 0 || standard_meaning(data_, out_.from(start)) != nullptr) substitute(start);
            if (!is_scope) return;
            out_.put("::");
            at_ += 2;
        }
    }

    void arguments(unsigned depth) {
        out_.put(*at_++);
        while (*at_ != 0 && *at_ != '>') {
            if (format::is_word(*at_))
                qualified_name(depth);
            else if (const char c = *at_++; c != ' ' || out_.last() != '*')
                out_.put(c);
        }
        if (*at_ != 0) out_.put(*at_++);
    }

    void substitute(size_t start) {
        Matches matches;
        look_up_short_form(data_, out_.from(start), 0, matches);
        if (const char *meaning = matches.count() == 0 ? standard_meaning(data_, out_.from(start)) : nullptr) {
            out_.cut(start);
            out_.put(meaning);
            look_up_short_form(data_, out_.from(start), 0, matches);
            if (matches.count() == 0) return;
        }
        if (matches.count() == 0) return substitute_enumerator(start);
        const alvis_type type{data_, matches.best()};
        // `const P` is a constant pointer, which the pointee's spelling after `const` would not be.
        const bool follows_const = start >= 6 && Text::of("const ").compare_start(out_.from(start - 6).begin) == 0;
        if (follows_const && alvis_type_kind(alvis_type_resolve(type)) == ALVIS_KIND_POINTER) return;
        out_.cut(start);
        Speller(out_, Spelling::as_template_argument).declare(type, nullptr);
    }

    // Compilers write `ns::Colour::red` as `(ns::Colour)1`.
    void substitute_enumerator(size_t start) {
        out_.terminate();
        const SplitName name = split_name(out_.from(start));
        if (name.leaf.empty() || format::is_digit(*name.leaf.begin) || *at_ == ':') return;
        Matches owners;
        if (name.scope.size() > 2) look_up_type(data_, {name.scope.begin, name.scope.end - 2}, ALVIS_KIND_ENUM, owners);
        for (alvis_type type{data_, 1}; type.id <= rows(data_, Table::type_names); type.id++) {
            if (alvis_type_kind(type) != ALVIS_KIND_ENUM) continue;
            const bool is_unscoped = (alvis_type_flags(type) & ALVIS_TYPE_SCOPED) == 0;
            if (type.id != owners.best() && !(is_unscoped && scope_of(type).matches(name.scope))) continue;
            alvis_enumerator found;
            if (alvis_find_enumerator(type, name.leaf.begin, &found) != ALVIS_OK) continue;
            out_.cut(start);
            out_.put('(');
            write_qualified_name(type, out_);
            out_.put(found.high < 0 ? ")-" : ")");
            const auto bits = static_cast<uint64_t>(found.value);
            return out_.put_number(found.high < 0 ? 0 - bits : bits);
        }
    }

    const void *data_;
    const char *at_;
    TextBuffer &out_;
};

// Tries a name in normal form as it stands, and then expanded.
void look_up_expanded(const void *data, Text name, Lookup lookup, unsigned filter, Matches &matches) {
    lookup(data, name, filter, matches);
    if (matches.count() != 0 || name.empty() || __builtin_strpbrk(name.begin, "<:") == nullptr) return;
    char bytes[max_expanded_name];
    TextBuffer expanded(bytes, sizeof bytes);
    NameExpander(data, name.begin, expanded).run();
    lookup(data, expanded.from(0), filter, matches);
}

// g++ writes a null pointer as 0, or as -1 if it is one to a data member. The base-3 digits of `choice` say which,
// for each in turn. Returns how many there are.
unsigned write_nulls_as_numbers(const char *name, unsigned choice, TextBuffer &out) {
    constexpr Text null = Text::of("nullptr");
    unsigned count = 0;
    for (const char *at = name; *at != 0;) {
        if (format::is_word(out.last()) || null.compare_start(at) != 0 || format::is_word(at[null.size()])) {
            out.put(*at++);
            continue;
        }
        constexpr const char *spellings[] = {"0", "-1", "nullptr"};
        out.put(spellings[choice % 3]);
        choice /= 3;
        count++;
        at += null.size();
    }
    out.terminate();
    return count;
}

// `Any<0>` of a `template <auto>` may hold an integer, and is then no `Any<nullptr>`.
bool has_integer_for_null(alvis_type type, Text typed) {
    const Text leaf = split_name(typed).leaf;
    const List arguments = list_of(type, ListKind::arguments);
    for (const char *at = __builtin_strstr(leaf.begin, "nullptr"); at != nullptr;
         at = __builtin_strstr(at + 1, "nullptr")) {
        const Position position = position_after({leaf.begin, at});
        if (position.depth != 1 || position.argument >= arguments.count) continue;
        const alvis_type held = alvis_type_resolve(member_in(arguments, position.argument).type);
        if (alvis_type_kind(held) == ALVIS_KIND_BASE && alvis_type_encoding(held) != ALVIS_ENCODING_NULLPTR)
            return true;
    }
    return false;
}

void look_up_with_nulls(const void *data, Text name, Lookup lookup, unsigned filter, Matches &matches) {
    // Every mixture of the first four is tried.
    constexpr unsigned max_choices = 3 * 3 * 3 * 3;
    for (unsigned choice = 0, choices = 1; choice < choices && choice < max_choices; choice++) {
        char bytes[max_typed_name];
        TextBuffer spelled(bytes, sizeof bytes);
        const unsigned nulls = write_nulls_as_numbers(name.begin, choice, spelled);
        if (nulls == 0) return;
        choices = nulls == 1 ? 3 : max_choices;
        Matches trial;
        look_up_expanded(data, spelled.from(0), lookup, filter, trial);
        if (trial.count() != 0 && (lookup != look_up_short_form || !has_integer_for_null({data, trial.best()}, name)))
            return look_up_expanded(data, spelled.from(0), lookup, filter, matches);
    }
}

} // namespace

void look_up_cxx_name(const void *data, Text typed, Lookup lookup, unsigned filter, Matches &matches) {
    if (lookup == look_up_type) lookup = look_up_short_form;
    char name[max_typed_name];
    TextBuffer normal(name, sizeof name);
    format::normalize_name(typed, normal);
    normal.terminate();
    if (normal.overflowed()) return;
    look_up_expanded(data, normal.from(0), lookup, filter, matches);
    if (matches.count() == 0) look_up_with_nulls(data, normal.from(0), lookup, filter, matches);
}

} // namespace alvis::loader

#ifdef __ELF__
// alvis.h sends C++ callers here, which links this file into their programs.
#define FORWARD(function, Found)                                                                                       \
    extern "C" ALVIS_API alvis_status function##_in_cxx(const alvis_db *db, const char *name, Found *found) {          \
        return function(db, name, found);                                                                              \
    }
#define FORWARD_LIST(function, Found)                                                                                  \
    extern "C" ALVIS_API alvis_status function##_in_cxx(const alvis_db *db, const char *name, Found *list,             \
                                                        size_t capacity, size_t *count) {                              \
        return function(db, name, list, capacity, count);                                                              \
    }
FORWARD(alvis_find_type, alvis_type)
FORWARD(alvis_find_function, alvis_symbol)
FORWARD(alvis_find_variable, alvis_symbol)
FORWARD_LIST(alvis_find_types, alvis_type)
FORWARD_LIST(alvis_find_symbols, alvis_symbol)
#endif
