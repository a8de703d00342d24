#include "loader/serialize/json/iso8601.hpp"

namespace alvis::runtime::json {
namespace {

constexpr int64_t seconds_per_day = 86400;
constexpr int64_t fraction_unit = 1'000'000'000'000'000'000; // fractions of a second are counted in attoseconds

bool is_leap_year(int64_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

int64_t get_month_length(int64_t year, int64_t month) {
    if (month == 2) return is_leap_year(year) ? 29 : 28;
    return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

// From 1970 to the start of a year that is not negative.
int64_t count_days_before(int64_t year) {
    constexpr int64_t days_before_1970 = 719528;
    return (year * 365) + ((year + 3) / 4) - ((year + 99) / 100) + ((year + 399) / 400) - days_before_1970;
}

int64_t divide_down(int64_t dividend, int64_t divisor) {
    return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}

void write_field(OutputBuffer &out, char prefix, int64_t value, int64_t first_unit) {
    out.write(prefix);
    for (; first_unit != 0; first_unit /= 10) out.write(static_cast<char>('0' + (value / first_unit % 10)));
}

class Parser {
public:
    explicit Parser(Text text) : text_(text) {}

    [[nodiscard]] bool is_done() const { return text_.empty(); }
    bool take(const char *characters) {
        const bool is_match =
            !text_.empty() && *text_.begin != 0 && __builtin_strchr(characters, *text_.begin) != nullptr;
        if (is_match) text_.begin++;
        return is_match;
    }
    // Exactly `digit_count` digits, or for 0 any number of them up to 12.
    bool take_number(size_t digit_count, int64_t limit, int64_t &number) {
        size_t count = 0;
        for (number = 0;
             count < (digit_count != 0 ? digit_count : 12) && !text_.empty() && format::is_digit(*text_.begin); count++)
            number = (number * 10) + (*text_.begin++ - '0');
        return count != 0 && count >= digit_count && number <= limit;
    }
    // If there is one. Digits past the last unit make it inexact.
    bool take_fraction(int64_t &fraction) {
        if (!take(".,")) return true;
        const char *start = text_.begin;
        for (int64_t unit = fraction_unit / 10; !text_.empty() && format::is_digit(*text_.begin); unit /= 10) {
            const int digit = *text_.begin++ - '0';
            fraction = unit != 0 ? fraction + (digit * unit) : fraction | (digit != 0 ? 1 : 0);
        }
        return text_.begin != start;
    }

private:
    Text text_;
};

alvis_status convert_to_ticks(int64_t seconds, int64_t fraction, const TypePlan &plan, Integer &ticks) {
    const auto numerator = static_cast<int64_t>(plan.period_numerator);
    const auto denominator = static_cast<int64_t>(plan.period_denominator);
    if (seconds % numerator != 0 || fraction % (fraction_unit / denominator) != 0) return ALVIS_OUT_OF_RANGE;
    // The most negative value has a fraction, and its whole second does not fit.
    const int64_t borrow = seconds < 0 && fraction != 0 ? 1 : 0;
    int64_t count = 0;
    if (__builtin_mul_overflow((seconds / numerator) + borrow, denominator, &count) ||
        __builtin_add_overflow(count, (fraction / (fraction_unit / denominator)) - (borrow * denominator), &count))
        return ALVIS_OUT_OF_RANGE;
    ticks = Integer::from_signed(count);
    return ALVIS_OK;
}

bool parse_time_of_day(Parser &parser, int64_t &seconds, int64_t &fraction) {
    int64_t hour = 0;
    int64_t minute = 0;
    int64_t second = 0;
    if (!parser.take("Tt ") || !parser.take_number(2, 23, hour) || !parser.take(":") ||
        !parser.take_number(2, 59, minute))
        return false;
    if (parser.take(":") && !(parser.take_number(2, 59, second) && parser.take_fraction(fraction))) return false;
    seconds += (hour * 3600) + (minute * 60) + second;
    if (parser.take("Zz")) return true;
    const bool is_west = parser.take("-");
    if ((!is_west && !parser.take("+")) || !parser.take_number(2, 23, hour)) return false;
    minute = 0;
    if ((parser.take(":") || !parser.is_done()) && !parser.take_number(2, 59, minute)) return false;
    seconds += ((hour * 3600) + (minute * 60)) * (is_west ? 1 : -1);
    return true;
}

} // namespace

bool has_iso8601_form(const TypePlan &plan) {
    const bool is_decimal = plan.period_numerator == 1 && fraction_unit % plan.period_denominator == 0;
    return plan.element_plan->opcode == Opcode::integer && (is_decimal || plan.period_denominator == 1);
}

bool write_time_point(OutputBuffer &out, const TypePlan &plan, const Byte *ticks) {
    if (!has_iso8601_form(plan) || !read_integer(plan.element_plan->number, ticks).fits(64, true)) return false;
    const auto count = static_cast<int64_t>(read_bits(plan.element_plan->number, ticks).low);
    const auto denominator = static_cast<int64_t>(plan.period_denominator);
    int64_t seconds = 0;
    if (__builtin_mul_overflow(divide_down(count, denominator), plan.period_numerator, &seconds)) return false;
    int64_t day = divide_down(seconds, seconds_per_day);
    if (day < count_days_before(0) || day >= count_days_before(10000)) return false;
    seconds -= day * seconds_per_day;
    int64_t year = (day - count_days_before(0)) / 366;
    while (count_days_before(year + 1) <= day) year++;
    int64_t month = 1;
    for (day -= count_days_before(year); day >= get_month_length(year, month); month++)
        day -= get_month_length(year, month);
    write_field(out, '"', year, 1000);
    write_field(out, '-', month, 10);
    write_field(out, '-', day + 1, 10);
    if (plan.period_numerator % seconds_per_day != 0) {
        write_field(out, 'T', seconds / 3600, 10);
        write_field(out, ':', seconds / 60 % 60, 10);
        write_field(out, ':', seconds % 60, 10);
        // No trailing zeros, since the libraries' clocks differ in their precision.
        int64_t fraction = (((count % denominator) + denominator) % denominator) * (fraction_unit / denominator);
        int64_t first_unit = fraction_unit / 10;
        for (; fraction != 0 && fraction % 10 == 0; fraction /= 10) first_unit /= 10;
        if (fraction != 0) write_field(out, '.', fraction, first_unit);
        out.write('Z');
    }
    out.write('"');
    return true;
}

alvis_status parse_time_point(Text text, const TypePlan &plan, Integer &ticks) {
    Parser parser(text);
    int64_t year = 0;
    int64_t month = 0;
    int64_t day = 0;
    if (!parser.take_number(4, 9999, year) || !parser.take("-") || !parser.take_number(2, 12, month) ||
        !parser.take("-") || !parser.take_number(2, get_month_length(year, month), day) || month == 0 || day == 0)
        return ALVIS_BAD_TEXT;
    while (--month != 0) day += get_month_length(year, month);
    int64_t seconds = (count_days_before(year) + day - 1) * seconds_per_day;
    int64_t fraction = 0;
    if (!parser.is_done() && !(parse_time_of_day(parser, seconds, fraction) && parser.is_done())) return ALVIS_BAD_TEXT;
    return convert_to_ticks(seconds, fraction, plan, ticks);
}

alvis_status parse_duration(Text text, const TypePlan &plan, Integer &ticks) {
    struct Unit {
        char letter[2];
        int64_t seconds;
    };
    static constexpr Unit units[] = {
        {"W", 7 * seconds_per_day}, {"D", seconds_per_day}, {"H", 3600}, {"M", 60}, {"S", 1}};
    Parser parser(text);
    const bool is_negative = parser.take("-");
    if (!parser.take("P")) return ALVIS_BAD_TEXT;
    int64_t seconds = 0;
    int64_t fraction = 0;
    bool has_part = false;
    for (const Unit &unit : units) {
        if (unit.seconds == 3600 && !parser.take("T")) break;
        Parser attempt = parser;
        int64_t count = 0;
        if (!attempt.take_number(0, INT64_MAX, count) || (unit.seconds == 1 && !attempt.take_fraction(fraction)) ||
            !attempt.take(unit.letter))
            continue;
        parser = attempt;
        seconds += count * unit.seconds;
        has_part = true;
    }
    if (!has_part || !parser.is_done()) return ALVIS_BAD_TEXT;
    const alvis_status status = convert_to_ticks(seconds, fraction, plan, ticks);
    ticks.is_negative = is_negative;
    return status;
}

} // namespace alvis::runtime::json
