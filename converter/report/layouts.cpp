// A type as pahole's users expect it: each member with its offset and size, and what lies between them.
#include <algorithm>
#include <set>
#include <utility>

#include "converter/data/queries.hpp"
#include "converter/report/declarator.hpp"
#include "converter/report/reports.hpp"
#include "converter/support/error.hpp"

namespace alvis {
namespace {

constexpr uint64_t cache_line = 64;

std::string amount(uint64_t bits) {
    const auto counted = [](uint64_t count, std::string_view unit) {
        return fmt::format("{} {}{}", count, unit, count == 1 ? "" : "s");
    };
    if (bits % 8 == 0) return counted(bits / 8, "byte");
    return bits < 8 ? counted(bits, "bit") : counted(bits / 8, "byte") + " " + counted(bits % 8, "bit");
}

class LayoutWriter {
public:
    explicit LayoutWriter(Output &out) : out_(out) {}

    // A typedef is followed by what it stands for.
    void type(alvis_type type) {
        const bool ends_in_body = has_body(alvis_type_resolve(type));
        for (; alvis_type_kind(type) == ALVIS_KIND_TYPEDEF; type = without_qualifiers(alvis_type_target(type))) {
            if (!begin(type)) return;
            const std::string size =
                has_flag(type, ALVIS_TYPE_UNSIZED) ? "" : fmt::format("size: {}", alvis_type_size(type));
            declaration("typedef ", alvis_type_target(type), name_of(type).c_str(), "", size, 0);
            if (!ends_in_body) return;
        }
        if (*alvis_type_name(type) == 0 || !begin(type)) return;
        if (has_body(type)) {
            body("", type, 0);
            line("};");
        } else {
            line(spell(type) + ";",
                 has_flag(type, ALVIS_TYPE_UNSIZED) ? "only declared" : fmt::format("size: {}", alvis_type_size(type)));
        }
    }

    void symbol(alvis_symbol symbol) {
        separate();
        std::string storage = has_flag(symbol, ALVIS_SYMBOL_STATIC) ? "static " : "";
        if (has_flag(symbol, ALVIS_SYMBOL_EXTERN)) storage = "extern ";
        if (has_flag(symbol, ALVIS_SYMBOL_THREAD_LOCAL)) storage += "_Thread_local ";
        const std::optional<uint64_t> address = address_of(symbol);
        const std::string_view absence =
            has_flag(symbol, ALVIS_SYMBOL_REMOVED) ? "not in the final program" : "no address";
        line(storage + spell(symbol) + ";",
             address ? fmt::format("{}: {:#x}", has_flag(symbol, ALVIS_SYMBOL_THREAD_LOCAL) ? "offset" : "address",
                                   *address)
                     : std::string(absence));
    }

private:
    struct Tally {
        uint64_t holes = 0;
        uint64_t hole_bits = 0;
    };

    static alvis_type without_qualifiers(alvis_type type) {
        for (unsigned left = loader::max_depth; left != 0 && alvis_type_kind(type) > ALVIS_KIND_TYPEDEF; left--)
            type = alvis_type_target(type);
        return type;
    }

    void separate() {
        if (std::exchange(has_written_, true)) out_.write("\n");
        next_line_ = 1;
    }

    bool begin(alvis_type type) {
        if (!written_.insert(type.id).second) return false;
        separate();
        return true;
    }

    void line(std::string_view text, std::string_view comment = {}) {
        constexpr std::size_t comment_column = 56;
        if (++lines_ > loader::max_steps)
            fail("a type has more than {} members, counting those of its unnamed parts", loader::max_steps);
        const std::string indented = std::string(4 * std::size_t{depth_}, ' ').append(text);
        out_.line(comment.empty() ? indented : fmt::format("{:<{}} /* {} */", indented, comment_column, comment));
    }
    void remark(std::string_view text) { line(fmt::format("/* {} */", text)); }

    void declaration(std::string_view storage, alvis_type type, const char *name, std::string_view width,
                     std::string_view comment, uint64_t start) {
        std::string spelled;
        const Declarator parts =
            declarator_of(texts_, type, name, loader::Spelling::as_declared, [&](alvis_type named) {
                return *alvis_type_name(named) == 0 && has_body(named)
                           ? std::nullopt
                           : std::optional<std::string_view>(spelled = spell(named));
            });
        const std::string before = std::string(storage).append(parts.before);
        // What a pointer or an array leads to is not at the member's offset alone.
        if (parts.body) body(before, *parts.body, alvis_type_resolve(type).id == parts.body->id ? start : 0);
        line(fmt::format("{}{}{};", parts.body ? "}" : before, parts.after, width), comment);
    }

    void body(const std::string &before, alvis_type type, uint64_t start) {
        if (depth_ > loader::max_depth) require(ALVIS_TOO_DEEP);
        const std::string name = name_of(type);
        const std::string_view scoped = has_flag(type, ALVIS_TYPE_SCOPED) ? " class" : "";
        std::string head =
            fmt::format("{}{}{}{}{}", before, kind_name(alvis_type_kind(type)), scoped, name.empty() ? "" : " ", name);
        for (std::string_view mark = " : "; const alvis_member &base : bases_of(type))
            head += fmt::format("{}{}{}", std::exchange(mark, ", "),
                                (base.flags & ALVIS_MEMBER_VIRTUAL) != 0 ? "virtual " : "", name_of(base.type));
        line(head + " {");
        depth_++;
        if (alvis_type_kind(type) != ALVIS_KIND_ENUM) {
            record(type, start);
        } else {
            for (const alvis_enumerator &each : enumerators_of(type))
                line(fmt::format("{} = {},", each.name, decimal(each, alvis_type_encoding(type))));
            if (depth_ == 1) remark(fmt::format("size: {}", alvis_type_size(type)));
        }
        depth_--;
    }

    void member(const alvis_member &member, bool is_base, uint64_t start) {
        const uint64_t bit = start + member.bit_offset;
        if (const uint64_t reached = bit / 8 / cache_line; reached >= next_line_) {
            const uint64_t past = bit / 8 % cache_line;
            remark(fmt::format("--- cache line {} boundary ({} bytes){} ---", reached, reached * cache_line,
                               past != 0 ? fmt::format(" was {} ago", amount(past * 8)) : ""));
            next_line_ = reached + 1;
        }
        const std::string place = member.bit_size != 0
                                      ? fmt::format("{:6}:{} {:5}", bit / 8, bit % 8, alvis_type_size(member.type))
                                      : fmt::format("{:6}   {:5}", bit / 8, alvis_type_size(member.type));
        if (is_base) return line(fmt::format("/* base {} */", name_of(member.type)), place);
        declaration("", member.type, member.name, member.bit_size != 0 ? fmt::format(":{}", member.bit_size) : "",
                    place, bit);
    }

    void record(alvis_type type, uint64_t start) {
        std::vector<std::pair<alvis_member, bool>> parts;
        bool has_virtual_base = false;
        for (const alvis_member &base : bases_of(type)) {
            has_virtual_base |= (base.flags & ALVIS_MEMBER_VIRTUAL) != 0;
            if ((base.flags & ALVIS_MEMBER_VIRTUAL) == 0) parts.emplace_back(base, true);
        }
        for (const alvis_member &each : members_of(type)) parts.emplace_back(each, false);
        std::ranges::stable_sort(parts, {}, [](const auto &part) { return part.first.bit_offset; });

        Tally tally;
        uint64_t end = 0;
        bool is_end_known = true;
        for (const auto &[each, is_base] : parts) {
            if (each.bit_offset > end && is_end_known) {
                remark(fmt::format("XXX {} hole", amount(each.bit_offset - end)));
                tally = {tally.holes + 1, tally.hole_bits + each.bit_offset - end};
            }
            member(each, is_base, start);
            end = std::max(end, end_of(each));
            is_end_known =
                alvis_type_size(each.type) != 0 || alvis_type_kind(alvis_type_resolve(each.type)) != ALVIS_KIND_FORWARD;
        }
        const uint64_t size = alvis_type_size(type);
        if (size * 8 > end && is_end_known && !parts.empty())
            remark(fmt::format(fmt::runtime(has_virtual_base ? "virtual bases and padding: {}" : "padding: {}"),
                               amount((size * 8) - end)));
        if (depth_ != 1) return;
        remark(fmt::format("size: {}, alignment: {}, cache lines: {}, members: {}{}", size, alvis_type_alignment(type),
                           (size + cache_line - 1) / cache_line, alvis_member_count(type),
                           has_flag(type, ALVIS_TYPE_PACKED) ? ", packed" : ""));
        if (tally.holes != 0) remark(fmt::format("holes: {}, sum of holes: {}", tally.holes, amount(tally.hole_bits)));
    }

    Output &out_;
    Texts texts_;
    std::set<uint32_t> written_;
    bool has_written_ = false;
    unsigned depth_ = 0;
    uint32_t lines_ = 0;
    uint64_t next_line_ = 1;
};

} // namespace

void write_layouts(Output &out, const NameMatches &matches) {
    LayoutWriter writer(out);
    for (const alvis_type type : matches.types) writer.type(type);
    for (const alvis_symbol symbol : matches.symbols) writer.symbol(symbol);
}

} // namespace alvis
