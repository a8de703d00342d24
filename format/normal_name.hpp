// The one spelling of a type name that Alvis data holds (spec/format.md, "Names"). The converter puts what compilers
// write into it, and the loader what users type, so `Box<char const*>` and `Box<const char *>` meet. Freestanding.
#pragma once

#include "format/text.hpp"

namespace alvis::format {

// The loader's core leaves values and operators to its layer for C++ names.
enum class Names : uint8_t { types, all };

template <Names names>
class NameNormalizer {
public:
    NameNormalizer(Text name, TextBuffer &out) : begin_(name.begin), at_(name.begin), end_(name.end), out_(out) {}

    void run() {
        while (at_ != end_) {
            type(0);
            if (at_ != end_) out_.put(*at_++);
        }
    }

private:
    static constexpr unsigned max_depth = 200;

    // Bit numbers, in the order of `keywords` and of writing.
    enum Keyword : uint8_t { Const, Volatile, Complex, Signed, Unsigned, Short, Long, LongLong, Int, Char, Tag = 13 };
    static constexpr const char *keywords =
        "const\0volatile\0_Complex\0signed\0unsigned\0short\0long\0long\0int\0char\0__int128\0float\0double\0"
        "struct\0class\0union\0enum\0";
    static constexpr unsigned bit(unsigned keyword) { return 1U << keyword; }
    static constexpr unsigned qualifiers = 3;

    static unsigned keyword_bit(Text word) {
        if (word.equals("__complex__")) return bit(Complex);
        unsigned found = 1;
        for (const char *keyword = keywords; *keyword != 0; keyword += __builtin_strlen(keyword) + 1, found <<= 1)
            if (word.equals(keyword)) return found;
        return 0;
    }

    void put_word(Text word) {
        if (is_word(out_.last()) || out_.last() == '>' || out_.last() == ')') out_.put(' ');
        out_.put(word);
    }

    void put_builtin(unsigned &words) {
        if (words == 0) return;
        if ((words & bit(Char)) == 0 && (words & bit(Signed)) != 0)
            words ^= bit(Signed) | (words < bit(Int) ? bit(Int) : 0);
        if (words == bit(Unsigned)) words |= bit(Int);
        if ((words & (bit(Short) | bit(Long))) != 0) words &= ~bit(Int);
        for (const char *keyword = keywords; words != 0; keyword += __builtin_strlen(keyword) + 1, words >>= 1)
            if ((words & 1) != 0) put_word(Text::of(keyword));
    }

    Text take_word() {
        const char *begin = at_;
        while (at_ != end_ && is_word(*at_)) at_++;
        return {begin, at_};
    }

    uint64_t take_digits(unsigned base) {
        uint64_t value = 0;
        for (; at_ != end_ && is_word(*at_); at_++) {
            const auto digit = static_cast<unsigned>(is_digit(*at_) ? *at_ - '0' : (*at_ | 0x20) - 'a' + 10);
            if (digit >= base) break;
            value = (value * base) + digit;
        }
        return value;
    }

    void number() {
        if (end_ - at_ > 1 && at_[0] == '0') {
            const int mark = at_[1] | 0x20;
            const char *start = at_;
            at_ += mark == 'x' || mark == 'b' ? 2 : 0;
            const uint64_t value = take_digits(mark == 'x' ? 16 : mark == 'b' ? 2 : 8);
            if (constexpr int longest_of_64_bits = 18; mark == 'x' && at_ - start > longest_of_64_bits)
                out_.put(Text{start, at_});
            else
                out_.put_number(value);
        }
        // Decimal digits are copied, as they may exceed 64 bits.
        for (; at_ != end_ && (is_digit(*at_) || *at_ == '\''); at_++)
            if (*at_ != '\'') out_.put(*at_);
        while (at_ != end_ && ((*at_ | 0x20) == 'u' || (*at_ | 0x20) == 'l')) at_++;
    }

    // `operator ()` and `operator new []` lose their spaces.
    void operator_symbols() {
        for (; at_ != end_ && !is_word(*at_); at_++)
            if (*at_ != ' ') out_.put(*at_);
    }

    // Becomes a number: compilers disagree on which arguments are written as characters.
    void character() {
        // A plain char is signed. gcc writes -2 as \37777777776, and clang as \xfe.
        const bool is_plain = at_ != begin_ && !is_word(at_[-1]) && (at_[-1] != ')' || !was_unsigned_cast_);
        if (++at_ == end_) return;
        uint64_t value = static_cast<unsigned char>(*at_++);
        if (value == '\\' && at_ != end_) {
            if (is_digit(*at_)) {
                value = take_digits(8);
            } else if (value = static_cast<unsigned char>(*at_++); value == 'x' || (value | 0x20) == 'u') {
                value = take_digits(16);
            } else if (const char *letters = "abtnvfr", *letter = __builtin_strchr(letters, static_cast<int>(value));
                       letter != nullptr) {
                value = static_cast<uint64_t>('\a' + (letter - letters));
            }
        }
        if (at_ != end_) at_++;
        const bool is_negative = is_plain && (value >> 7 == 1 || value >> 7 == 0x1ff'ffff);
        if (is_negative) out_.put('-');
        out_.put_number(is_negative ? 0x100 - (value & 0xff) : value);
    }

    // A bracket and the list inside it. Returns whether the list was one built-in type.
    bool list(unsigned depth) {
        bool builtin = false;
        out_.put(*at_++);
        while (true) {
            builtin = type(depth + 1);
            if (at_ == end_) return false;
            out_.put(*at_);
            if (*at_++ != ',') return builtin;
            out_.put(' ');
        }
    }

    void parenthesis(unsigned depth) {
        const size_t start = out_.size();
        if (is_word(out_.last()) || out_.last() == '>') out_.put(' ');
        const size_t open = out_.size();
        const bool builtin = list(depth);
        if constexpr (names == Names::types) return;
        // clang casts a number to its type, as in `(short)3`, where gcc does not.
        if (builtin && at_ != end_ && (is_digit(*at_) || *at_ == '-' || *at_ == '\'')) {
            was_unsigned_cast_ = out_.from(open).equals("(unsigned char)");
            out_.cut(start);
        } else if (out_.from(open).equals("(void)")) {
            out_.cut(open + 1);
            out_.put(')');
        } else if (is_null_method(out_.from(open))) {
            out_.cut(start);
            out_.put("nullptr");
        }
    }

    // gcc's `((void (S::*)())0)`.
    static bool is_null_method(Text text) {
        return text.size() > 5 && text.begin[1] == '(' && Text{text.end - 3, text.end}.compare_start(")0)") == 0;
    }

    // The address of an object or a function is `(&x)` to gcc, `&x` to clang, and in source may be just `x`.
    bool takes_address() {
        const bool is_wrapped = *at_ == '(';
        const char *name = at_ + (is_wrapped ? 2 : 1);
        if (name >= end_ || name[-1] != '&') return false;
        const char *after = name;
        while (after != end_ && (is_word(*after) || *after == ':' || *after == ' ')) after++;
        if (after == name || (is_wrapped && (after == end_ || *after != ')'))) return false;
        for (; name != after; name++)
            if (*name != ' ') out_.put(*name);
        at_ = after + (is_wrapped ? 1 : 0);
        return true;
    }

    // One type or value, up to a comma or a closing bracket. Returns whether it had a built-in type's keywords.
    bool type(unsigned depth) {
        const size_t start = out_.size();
        unsigned leading = 0; // qualifiers that go in front
        unsigned builtin = 0;
        bool had_builtin = false;
        bool in_declarator = false;
        while (at_ != end_ && *at_ != ',' && *at_ != '>' && *at_ != ')') {
            const char c = *at_;
            if (c == ' ' || c == '\t' || c == '\n') {
                at_++;
            } else if (is_word(c) && !is_digit(c)) {
                const Text word = take_word();
                const unsigned keyword = keyword_bit(word);
                const bool is_scope_or_template = at_ != end_ && (*at_ == ':' || *at_ == '<');
                if ((keyword & qualifiers) != 0 && !in_declarator) {
                    leading |= keyword;
                } else if (keyword > qualifiers && !is_scope_or_template && out_.last() != ':') {
                    if (keyword < bit(Tag)) builtin |= (builtin & keyword & bit(Long)) != 0 ? bit(LongLong) : keyword;
                    had_builtin = builtin != 0;
                } else if (at_ == end_ || *at_ != '\'') { // a character's prefix is dropped
                    put_builtin_before_word(builtin);
                    put_word(word);
                    if constexpr (names == Names::all)
                        if (depth == 0 && word.equals("operator")) operator_symbols();
                }
            } else {
                put_builtin(builtin);
                in_declarator |= c == '*' || c == '&' || c == '[' || (c == '(' && out_.size() != start);
                punctuation(depth, out_.size() == start);
            }
        }
        put_builtin(builtin);
        if ((leading & bit(Volatile)) != 0) out_.insert(start, "volatile ");
        if ((leading & bit(Const)) != 0) out_.insert(start, "const ");
        return had_builtin;
    }

    // `unsigned _BitInt(7)` and `_Complex _Float128` get no `int`.
    void put_builtin_before_word(unsigned &words) {
        if (words == bit(Unsigned)) {
            put_word(Text::of("unsigned"));
            words = 0;
        }
        put_builtin(words);
    }

    void punctuation(unsigned depth, bool at_start) {
        const char c = *at_;
        if constexpr (names == Names::all) {
            if (is_digit(c)) return number();
            if (c == '\'') return character();
            if (at_start && depth != 0 && takes_address()) return;
        }
        if (c == '(' && depth < max_depth) return parenthesis(depth);
        if (c == '<' && depth < max_depth) return static_cast<void>(list(depth));
        at_++;
        if (c == ':' && at_start) return; // the global scope's `::`
        if ((c == '*' || c == '&') && (is_word(out_.last()) || out_.last() == '>')) out_.put(' ');
        out_.put(c);
    }

    const char *begin_;
    const char *at_;
    const char *end_;
    TextBuffer &out_;
    bool was_unsigned_cast_ = false;
};

template <Names names = Names::all>
void normalize_name(Text name, TextBuffer &out) {
    NameNormalizer<names>(name, out).run();
}

} // namespace alvis::format
