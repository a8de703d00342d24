// `dump --format=json`.
#include <algorithm>
#include <functional>

#include "converter/data/queries.hpp"
#include "converter/data/texts.hpp"
#include "converter/report/json_writer.hpp"
#include "converter/report/reports.hpp"

namespace alvis {
namespace {

struct FlagName {
    unsigned flag;
    std::string_view key;
};

constexpr std::array<std::string_view, 14> encoding_names = {
    "none",    "signed", "unsigned",  "bool",        "signed_char",         "unsigned_char", "utf",
    "nullptr", "float",  "float_x87", "float_brain", "float_double_double", "float_decimal", "float_unknown"};
constexpr auto type_flags = std::to_array<FlagName>({{ALVIS_TYPE_UNBOUNDED, "unbounded"},
                                                     {ALVIS_TYPE_VARIADIC, "variadic"},
                                                     {ALVIS_TYPE_UNPROTOTYPED, "unprototyped"},
                                                     {ALVIS_TYPE_PACKED, "packed"},
                                                     {ALVIS_TYPE_ALIGNED, "aligned"},
                                                     {ALVIS_TYPE_COMPLEX, "complex"},
                                                     {ALVIS_TYPE_SCOPED, "scoped"},
                                                     {ALVIS_TYPE_OWN_COPY, "own_copy"}});
constexpr auto member_flags = std::to_array<FlagName>({{ALVIS_MEMBER_PROTECTED, "protected"},
                                                       {ALVIS_MEMBER_PRIVATE, "private"},
                                                       {ALVIS_MEMBER_ARTIFICIAL, "artificial"},
                                                       {ALVIS_MEMBER_VIRTUAL, "virtual"}});
constexpr auto symbol_flags = std::to_array<FlagName>({{ALVIS_SYMBOL_STATIC, "static"},
                                                       {ALVIS_SYMBOL_EXTERN, "extern"},
                                                       {ALVIS_SYMBOL_REMOVED, "removed"},
                                                       {ALVIS_SYMBOL_THREAD_LOCAL, "thread_local"},
                                                       {ALVIS_SYMBOL_NO_CALL, "no_call"},
                                                       {ALVIS_SYMBOL_PROTECTED, "protected"},
                                                       {ALVIS_SYMBOL_PRIVATE, "private"}});

class DumpWriter : public JsonWriter {
public:
    using JsonWriter::JsonWriter;

    void contents(const auto &types, const auto &symbols) {
        const auto is_function = [](alvis_symbol each) { return has_flag(each, ALVIS_SYMBOL_FUNCTION); };
        const auto write_symbol = [this](alvis_symbol each) { symbol(each); };
        objects("types", types, [this](alvis_type each) { type(each); }, Style::line_each);
        objects("variables", symbols | std::views::filter(std::not_fn(is_function)), write_symbol, Style::line_each);
        objects("functions", symbols | std::views::filter(is_function), write_symbol, Style::line_each);
    }

private:
    void type(alvis_type type) {
        const alvis_kind kind = alvis_type_kind(type);
        const unsigned set = alvis_type_flags(type);
        number("id", type.id);
        text("kind", kind_name(kind));
        text("name", texts_.name_of(type));
        if ((set & ALVIS_TYPE_UNSIZED) == 0) number("size", alvis_type_size(type));
        if (const uint64_t alignment = alvis_type_alignment(type)) number("alignment", alignment);
        if (const alvis_type target = alvis_type_target(type);
            target.data != nullptr && (kind != ALVIS_KIND_ENUM || target.id != 0))
            number("type", target.id);
        flags(set, type_flags);
        if (alvis_type_is_local(type) != 0) flag("local");
        details(type, kind);
        annotations(annotations_of(type));
    }

    void symbol(alvis_symbol symbol) {
        const alvis_type type = alvis_symbol_type(symbol);
        text("name", texts_.name_of(symbol));
        number("type", type.id);
        if (const std::optional<uint64_t> address = address_of(symbol))
            number(has_flag(symbol, ALVIS_SYMBOL_THREAD_LOCAL) ? "thread_offset" : "address", *address);
        flags(alvis_symbol_flags(symbol), symbol_flags);
        if (alvis_symbol_is_local(symbol) != 0) flag("local");
        if (has_flag(symbol, ALVIS_SYMBOL_FUNCTION))
            objects("parameters", parameters_of(type), [&, index = 0U](alvis_type parameter) mutable {
                text("name", loader::parameter_name(symbol, index++));
                number("type", parameter.id);
            });
        annotations(annotations_of(symbol));
    }

    void flags(unsigned set, std::span<const FlagName> names) {
        if (set == 0) return;
        for (const auto [bit, name] : names)
            if ((set & bit) != 0) flag(name);
    }

    void annotations(const std::vector<alvis_annotation> &all) {
        if (all.empty()) return;
        objects("annotations", all, [&](const alvis_annotation &annotation) {
            text("text", annotation.text);
            if (annotation.component >= 0) number("component", annotation.component);
            if (annotation.type.id != 0) number("type", annotation.type.id);
        });
    }

    void record(alvis_type type) {
        objects("members", members_of(type), [&](const alvis_member &member) {
            text("name", member.name);
            number("type", member.type.id);
            number("bit_offset", member.bit_offset);
            number("bit_size", member.bit_size);
            if (member.alignment != 0) number("alignment", member.alignment);
            flags(member.flags, member_flags);
        });
        if (const auto bases = bases_of(type); !bases.empty())
            objects("bases", bases, [&](const alvis_member &base) {
                number("type", base.type.id);
                (base.flags & ALVIS_MEMBER_VIRTUAL) != 0
                    ? number("vtable_offset", -static_cast<int64_t>(base.bit_offset / 8))
                    : number("bit_offset", base.bit_offset);
                flags(base.flags, member_flags);
            });
        if (const auto arguments = arguments_of(type); !arguments.empty())
            objects("arguments", arguments, [&](const alvis_argument &argument) {
                number("type", argument.type.id);
                const bool is_unsigned = alvis_type_encoding(argument.type) == ALVIS_ENCODING_UNSIGNED;
                if ((argument.flags & ALVIS_ARGUMENT_VALUE) != 0)
                    is_unsigned ? number("value", static_cast<uint64_t>(argument.value))
                                : number("value", argument.value);
                if ((argument.flags & ALVIS_ARGUMENT_DEFAULT) != 0) flag("default");
            });
    }

    void details(alvis_type type, alvis_kind kind) {
        if (kind == ALVIS_KIND_BASE || kind == ALVIS_KIND_ENUM)
            text("encoding", encoding_names.at(alvis_type_encoding(type)));
        if (kind == ALVIS_KIND_BASE && alvis_type_bits(type) != alvis_type_size(type) * 8)
            number("bits", alvis_type_bits(type));
        if ((kind == ALVIS_KIND_ARRAY && !has_flag(type, ALVIS_TYPE_UNBOUNDED)) || kind == ALVIS_KIND_VECTOR)
            number("count", alvis_type_length(type));
        if (kind == ALVIS_KIND_MEMBER_POINTER) number("class", alvis_type_class(type).id);
        if (kind == ALVIS_KIND_FORWARD) text("declares", kind_name(loader::declared_kind(alvis_type_flags(type))));
        if (kind == ALVIS_KIND_FUNCTION)
            objects("parameters", parameters_of(type), [&](alvis_type parameter) { number("type", parameter.id); });
        if (loader::is_record(kind)) record(type);
        if (kind == ALVIS_KIND_ENUM)
            objects("enumerators", enumerators_of(type), [&](const alvis_enumerator &enumerator) {
                text("name", enumerator.name);
                number("value", decimal(enumerator, alvis_type_encoding(type)));
            });
    }

    Texts texts_;
};

} // namespace

void write_json(Output &out, const Database &database, const NameMatches *matches) {
    DumpWriter json(out);
    json.object([&] {
        if (matches == nullptr) return json.contents(database.types(), database.symbols());
        json.list("matches", matches->types, [&](alvis_type type) { out.number(type.id); });
        std::vector<alvis_type> needed = reached_from(database, *matches);
        std::ranges::sort(needed, {}, &alvis_type::id);
        json.contents(needed, matches->symbols);
    });
    out.write("\n");
}

} // namespace alvis
