#include "converter/dwarf/template_names.hpp"

#include "converter/dwarf/base_types.hpp"
#include "converter/support/error.hpp"

namespace alvis::dwarf {
namespace {

// Writes types loosely, for the normaliser to tidy: qualifiers go after what they qualify.
class ArgumentSpeller {
public:
    explicit ArgumentSpeller(Session &session) : session_(session) {}

    std::string argument(const Entry &parameter) {
        if (parameter.has(Attribute::template_name)) return std::string(parameter.text(Attribute::template_name));
        if (parameter.tag() != DW_TAG_template_value_parameter) return type_of(parameter, "");
        const std::optional<uint64_t> value = parameter.constant(Attribute::const_value);
        if (!value || !parameter.has(Attribute::type)) return "?";
        const Entry type = session_.follow_anywhere(parameter, Attribute::type);
        if (type.tag() == DW_TAG_base_type && type.number(Attribute::encoding) == DW_ATE_boolean)
            return *value != 0 ? "true" : "false";
        const std::string cast = type.tag() == DW_TAG_enumeration_type ? "(" + type_of(parameter, "") + ")" : "";
        const bool is_signed = parameter.value(Attribute::const_value).is_signed();
        return cast + (is_signed ? std::to_string(static_cast<int64_t>(*value)) : std::to_string(*value));
    }

private:
    std::string name_of(const Entry &from, Attribute reference) {
        const Session::Key key = from.has(reference) ? session_.follow(from, reference) : Session::no_key;
        return key == Session::no_key ? "?" : session_.writer().graph().qualified_name(session_.qualified_name(key));
    }

    static const char *qualifier_of(const Entry &type) {
        switch (type.tag()) {
        case DW_TAG_const_type: return " const";
        case DW_TAG_volatile_type: return " volatile";
        case DW_TAG_restrict_type: return " __restrict";
        default: return nullptr;
        }
    }

    // What the entry's type is behind its qualifiers: `user` becomes the last of those.
    std::string take_qualifiers(Entry &user, std::string found = "") {
        for (; user.has(Attribute::type); step()) {
            const Entry type = session_.follow_anywhere(user, Attribute::type);
            if (qualifier_of(type) == nullptr) break;
            found += qualifier_of(type);
            user = type;
        }
        std::string words;
        for (const char *word : {" const", " volatile", " __restrict"})
            words += found.find(word) != std::string::npos ? word : "";
        return words;
    }

    std::string parameters_of(const Entry &function, std::string qualifiers) {
        std::string list;
        for (const Entry &parameter : Children(function)) {
            if (parameter.flag(Attribute::artificial) && parameter.has(Attribute::type)) {
                Entry self = session_.follow_anywhere(parameter, Attribute::type);
                qualifiers = take_qualifiers(self);
            } else {
                list += (list.empty() ? "" : ",") +
                        (parameter.tag() == DW_TAG_formal_parameter ? type_of(parameter, "") : "...");
            }
        }
        if (function.flag(Attribute::reference)) qualifiers += " &";
        if (function.flag(Attribute::rvalue_reference)) qualifiers += " &&";
        return "(" + list + ")" + qualifiers;
    }

    void step() {
        constexpr unsigned max_steps = 4096;
        if (++steps_ > max_steps) fail("its DWARF has a template argument of more than {} parts", max_steps);
    }

    // An array's qualifiers are handed down to its elements.
    std::string type_of(Entry user, std::string declarator, const std::string &of_array = "") {
        step();
        const std::string qualifiers = take_qualifiers(user, of_array);
        if (!user.has(Attribute::type)) return "void" + qualifiers + " " + declarator;
        const Entry type = session_.follow_anywhere(user, Attribute::type);
        if (type.tag() != DW_TAG_array_type && type.tag() != DW_TAG_subroutine_type)
            declarator = qualifiers.empty() ? declarator : qualifiers + " " + declarator;
        else if (!declarator.empty() && declarator[0] != '[')
            declarator = "(" + declarator + ")";
        switch (type.tag()) {
        case DW_TAG_pointer_type: return type_of(type, "*" + declarator);
        case DW_TAG_reference_type: return type_of(type, "&" + declarator);
        case DW_TAG_rvalue_reference_type: return type_of(type, "&&" + declarator);
        case DW_TAG_ptr_to_member_type:
            return type_of(type, name_of(type, Attribute::containing_type) + "::*" + declarator);
        case DW_TAG_subroutine_type: return type_of(type, declarator + parameters_of(type, qualifiers));
        case DW_TAG_array_type:
            for (const Entry &range : Children(type)) {
                const std::optional<uint64_t> count = range.constant(Attribute::count);
                declarator += "[" + (count ? std::to_string(*count) : "") + "]";
            }
            return type_of(type, declarator, qualifiers);
        case DW_TAG_base_type: return read_base_type(type, {}, Producer()).name + " " + declarator;
        case DW_TAG_unspecified_type: return "std::nullptr_t " + declarator;
        default: return name_of(user, Attribute::type) + " " + declarator;
        }
    }

    Session &session_;
    unsigned steps_ = 0;
};

} // namespace

bool lacks_template_arguments(const Entry &entry) {
    const std::string_view name = entry.text(Attribute::name);
    return !name.ends_with('>') && !name.starts_with("operator");
}

std::string name_with_template_arguments(Session &session, const Entry &entry) {
    std::string arguments;
    for (const Entry &child : Children(entry))
        if (child.abbreviation().category == Category::template_parameter)
            for_each_template_parameter(child, [&](const Entry &parameter) {
                arguments += (arguments.empty() ? "" : ",") + ArgumentSpeller(session).argument(parameter);
            });
    return fmt::format("{}<{}>", entry.text(Attribute::name), arguments);
}

} // namespace alvis::dwarf
