#include "converter/annotations/count_expression.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "converter/annotations/checks.hpp"
#include "converter/support/error.hpp"

namespace alvis::annotations {
namespace {

// Every operator is binary, so this also limits the operands to four.
constexpr std::size_t max_token_count = 7;

struct Operator {
    std::string_view text;
    int precedence;
};
constexpr auto operators =
    std::to_array<Operator>({{"|", 1}, {"&", 2}, {"<<", 3}, {">>", 3}, {"+", 4}, {"-", 4}, {"*", 5}, {"/", 5}});

// Empty unless `literal` is a C integer literal of at most 63 bits.
std::optional<uint64_t> parse_integer_literal(std::string literal) {
    std::erase(literal, '\'');
    literal.erase(literal.find_last_not_of("uUlLzZ") + 1);
    const char prefix = literal.size() > 1 && literal[0] == '0' ? static_cast<char>(literal[1] | 0x20) : '\0';
    int base = prefix != 0 ? 8 : 10;
    if (prefix == 'x' || prefix == 'b') base = prefix == 'x' ? 16 : 2;
    const char *end = literal.data() + literal.size();
    int64_t value = 0;
    const auto result = std::from_chars(literal.data() + (base == 16 || base == 2 ? 2 : 0), end, value, base);
    return result.ec == std::errc() && result.ptr == end ? std::optional(static_cast<uint64_t>(value)) : std::nullopt;
}

void check_token_count(std::size_t token_count) {
    if (token_count > max_token_count)
        fail("the expression has {} tokens, but the limit is {} tokens with 4 operands; a pointer difference takes 5",
             token_count, max_token_count);
}

// Precedence climbing. A note has at most 255 bytes, which bounds the recursion.
class CountCompiler {
public:
    CountCompiler(const Graph &graph, const Layouts &layouts, NodeId record, std::string_view expression)
        : graph_(graph), layouts_(layouts), record_(record), rest_(expression) {}

    std::vector<CountToken> compile_expression() {
        require_integer(parse_binary(1));
        if (!rest_.empty()) fail("expected one of + - * / << >> & | at \"{}\"", rest_);
        check_token_count(tokens_.size());
        return std::move(tokens_);
    }

private:
    // The index of the token, if a subexpression is a pointer member.
    using PointerOperand = std::optional<std::size_t>;

    bool consume_text(std::string_view text) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
        if (!rest_.starts_with(text)) return false;
        rest_.remove_prefix(text.size());
        return true;
    }

    void require_integer(PointerOperand operand) const {
        if (operand)
            fail("{} is not an integer or an enum; a pointer is allowed only in a difference of two pointers",
                 tokens_[*operand].text);
    }

    PointerOperand parse_binary(int min_precedence) {
        PointerOperand left = parse_operand();
        while (true) {
            const auto found = std::ranges::find_if(operators, [&](const Operator &candidate) {
                return candidate.precedence >= min_precedence && consume_text(candidate.text);
            });
            if (found == operators.end()) return left;
            if (found->text == "-" && rest_.starts_with('>')) fail("a path cannot follow a pointer with ->");
            emit_operator(found->text, left, parse_binary(found->precedence + 1));
            left.reset();
        }
    }

    PointerOperand parse_operand() {
        if (consume_text("(")) {
            const PointerOperand inner = parse_binary(1);
            if (!consume_text(")")) fail("expected an operator or ')' at \"{}\"", rest_);
            return inner;
        }
        const std::string word = consume_word();
        if (word.empty() || word[0] == '.' || word == "sizeof")
            fail("expected a member, an integer literal or '(' at \"{}{}\"", word, rest_);
        if (format::is_digit(word[0])) {
            const std::optional<uint64_t> value = parse_integer_literal(word);
            if (!value) fail("{} is not an integer literal of at most 63 bits", word);
            tokens_.push_back({std::to_string(*value)});
            return std::nullopt;
        }
        std::vector<Step> steps = resolve_operand(graph_, record_, word);
        const bool is_pointer = graph_[graph_.resolve(steps.back().type)].kind == Kind::pointer;
        tokens_.push_back({word, std::move(steps), is_pointer});
        return is_pointer ? PointerOperand(tokens_.size() - 1) : std::nullopt;
    }

    // A literal or a path. A path may have spaces around its punctuation.
    std::string consume_word() {
        const auto is_path_punctuation = [](char character) {
            return std::string_view(".[]").find(character) != std::string_view::npos;
        };
        std::string word;
        for (; !rest_.empty(); rest_.remove_prefix(1)) {
            const char character = rest_[0];
            if (character == ' ' && !word.empty() && rest_.size() > 1 &&
                (is_path_punctuation(word.back()) || is_path_punctuation(rest_[1])))
                continue;
            if (!format::is_word(character) && !is_path_punctuation(character) && character != '\'') break;
            word += character;
        }
        return word;
    }

    // As in GNU C, void has size 1.
    [[nodiscard]] uint64_t get_pointee_size(const CountToken &pointer) const {
        const NodeId pointee = graph_[graph_.resolve(pointer.steps.back().type)].type;
        const uint64_t size = graph_.resolve(pointee) == NodeId::void_type ? 1 : layouts_[pointee].size;
        if (size == 0) fail("{} points to a type whose size is 0 or unknown", pointer.text);
        return size;
    }

    void emit_operator(std::string_view text, PointerOperand left, PointerOperand right) {
        if (text == "-" && left && right) {
            const uint64_t size = get_pointee_size(tokens_[*left]);
            if (const uint64_t right_size = get_pointee_size(tokens_[*right]); right_size != size)
                fail("{} points to elements of size {}, but {} to elements of size {}", tokens_[*left].text, size,
                     tokens_[*right].text, right_size);
            tokens_.insert(tokens_.end(), {{"-"}, {std::to_string(size)}, {"/"}});
            return;
        }
        require_integer(left);
        require_integer(right);
        if (text == "/" && tokens_.back().text == "0") fail("the expression divides by 0");
        tokens_.push_back({std::string(text)});
    }

    const Graph &graph_;
    const Layouts &layouts_;
    NodeId record_;
    std::string_view rest_;
    std::vector<CountToken> tokens_;
};

} // namespace

std::vector<CountToken> compile_count_expression(const Graph &graph, const Layouts &layouts, NodeId record,
                                                 std::string_view expression) {
    return CountCompiler(graph, layouts, record, expression).compile_expression();
}

void check_postfix_expression(const Graph &graph, NodeId record, std::string_view expression) {
    constexpr std::string_view syntax_error =
        "the argument of a tag must be a single path; use the macro for an expression";
    if (expression.find_first_of(" +-*/<>&|()") == std::string_view::npos && !expression.empty() &&
        !format::is_digit(expression[0]) && expression[0] != '.') {
        resolve_governor(graph, record, expression);
        return;
    }
    std::size_t token_count = 0;
    std::size_t stack_size = 0;
    for (std::size_t begin = 0, end = 0; begin <= expression.size(); begin = end + 1, token_count++) {
        end = std::min(expression.find(' ', begin), expression.size());
        const std::string_view token = expression.substr(begin, end - begin);
        if (std::ranges::find(operators, token, &Operator::text) != operators.end()) {
            if (stack_size-- < 2) fail("{}", syntax_error);
            continue;
        }
        stack_size++;
        if (token.empty() || token.find_first_of("+-*/<>&|()") != std::string_view::npos) fail("{}", syntax_error);
        // The scope of a path that starts with a dot is known only at run time.
        if (token.find_first_not_of("0123456789") != std::string_view::npos && token[0] != '.')
            resolve_operand(graph, record, token);
    }
    if (stack_size != 1) fail("{}", syntax_error);
    check_token_count(token_count);
}

std::optional<std::string_view> get_sizeof_operand(std::string_view expression) {
    constexpr std::string_view keyword = "sizeof";
    if (!expression.starts_with(keyword)) return std::nullopt;
    std::string_view operand = expression.substr(keyword.size());
    if (!operand.empty() && format::is_word(operand[0])) return std::nullopt;
    if (operand.starts_with(' ')) operand.remove_prefix(1);
    int depth = 0;
    for (std::size_t index = 0; index < operand.size(); index++) {
        const char character = operand[index];
        if (character == '-' && operand.substr(index).starts_with("->"))
            index++;
        else if (character == '(' || character == ')')
            depth += character == '(' ? 1 : -1;
        else if (depth == 0 && !format::is_word(character) && character != '.')
            return std::nullopt;
    }
    return operand.starts_with('(') && operand.ends_with(')') ? operand.substr(1, operand.size() - 2) : operand;
}

} // namespace alvis::annotations
