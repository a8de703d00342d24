// A JSON Schema of what the encoder writes. Each named record is a definition, so recursive types need no recursion.
#include "loader/operations/root_value.hpp"
#include "loader/plan/plan_compiler.hpp"
#include "loader/serialize/json/iso8601.hpp"
#include "loader/serialize/json/json_writer.hpp"
#include "loader/serialize/json/options.hpp"
#include "loader/support/small_vector.hpp"

namespace alvis::runtime::json {
namespace {

class SchemaWriter {
public:
    SchemaWriter(JsonWriter &strings, const alvis_json_options &options, const TypePlan &root, alvis_error *error)
        : out_(strings.get_buffer()), options_(options), root_(root), error_(error), strings_(strings),
          definitions_(get_allocator(options.allocator)) {}

    alvis_status write_document() {
        begin('{');
        write_member("$schema", "\"https://json-schema.org/draft/2020-12/schema\"");
        write_keywords(root_, root_.is_polymorphic ? Tagging::optional : Tagging::none);
        if (!definitions_.empty()) {
            begin_member("$defs", '{');
            for (size_t index = 0; index < definitions_.size() && status_ == ALVIS_OK; index++) {
                write_separator();
                write_definition_name("\"", index);
                out_.write(options_.indent != 0 ? ": " : ":");
                begin('{');
                write_object(*definitions_[index], *definitions_[index], nullptr, {}, Tagging::none);
                end('}');
            }
            end('}');
        }
        end('}');
        return status_;
    }

private:
    enum class Tagging : uint8_t { none, optional, required };

    void write_separator() {
        if (!is_first_) out_.write(',');
        if (options_.indent != 0) out_.write_line_break(depth_ * options_.indent);
        is_first_ = false;
    }
    void begin(char bracket) {
        out_.write(bracket);
        depth_++;
        is_first_ = true;
    }
    void end(char bracket) {
        depth_--;
        if (!is_first_ && options_.indent != 0) out_.write_line_break(depth_ * options_.indent);
        out_.write(bracket);
        is_first_ = false;
    }
    void write_string(Text text) {
        out_.set_position(strings_.write_any_string(out_.get_position(), is_valid_utf8(text) ? text : Text::of("?")));
    }
    void write_key(Text key) {
        write_separator();
        write_string(key);
        out_.write(options_.indent != 0 ? ": " : ":");
    }
    void write_member(const char *key, const char *json) {
        write_key(Text::of(key));
        out_.write(json);
    }
    void write_member(const char *key, const Integer &number) {
        write_key(Text::of(key));
        write_integer(out_, number);
    }
    void begin_member(const char *key, char bracket) {
        write_key(Text::of(key));
        begin(bracket);
    }
    // Calls `write_content` within an object that is the next element of an array.
    template <class Write>
    void write_item(Write write_content) {
        write_separator();
        begin('{');
        write_content();
        end('}');
    }

    void write_definition_name(const char *prefix, size_t index) {
        out_.write(prefix);
        const char *name = alvis_type_name(definitions_[index]->type);
        for (; format::is_word(*name) && (*name & 0x80) == 0; name++) out_.write(*name);
        // Two namespaces, or two instances of a template, may have one name.
        const size_t size = static_cast<size_t>(name - alvis_type_name(definitions_[index]->type));
        bool is_unique = size != 0;
        for (size_t other = 0; other < index; other++)
            is_unique &= __builtin_strncmp(alvis_type_name(definitions_[other]->type), name - size, size) != 0 ||
                         format::is_word(alvis_type_name(definitions_[other]->type)[size]);
        if (!is_unique) {
            out_.write('-');
            write_unsigned(out_, index);
        }
        out_.write('"');
    }

    void write_reference(const TypePlan &plan) {
        size_t index = 0;
        while (index < definitions_.size() && !(is_same_type(definitions_[index]->type, plan.type) &&
                                                definitions_[index]->key.context == plan.key.context))
            index++;
        if (index == definitions_.size() && !definitions_.push_back(&plan))
            return refuse_plan(AccessError::no_memory, plan);
        write_key(Text::of("$ref"));
        write_definition_name("\"#/$defs/", index);
    }

    void refuse_plan(AccessError access_error, const TypePlan &plan) {
        if (status_ == ALVIS_OK)
            status_ = report_access_error(error_, access_error, plan, root_, get_allocator(options_.allocator));
    }

    void write_object(const TypePlan &holder, const TypePlan &plan, const KeyTable *table, Text tag, Tagging tagging) {
        if (table == nullptr) table = get_key_table(plan, get_key_style(options_));
        if (table == nullptr) return refuse_plan(AccessError::no_memory, holder);
        write_member("type", "\"object\"");
        begin_member("properties", '{');
        if (tagging != Tagging::none) {
            begin_member(type_key.begin, '{');
            write_key(Text::of(tag.empty() ? "type" : "const"));
            write_string(tag.empty() ? Text::of("string") : tag);
            end('}');
        }
        for (const KeyEntry &entry : table->entries) {
            if (entry.field->error != AccessError::none) refuse_plan(entry.field->error, *entry.plan);
            write_key(entry.key);
            begin('{');
            if ((entry.field->flags & ALVIS_VALUE_REDACTED) != 0) write_member("writeOnly", "true");
            write_keywords(*entry.plan);
            end('}');
        }
        end('}');
        begin_member("required", '[');
        const auto write_required = [&](Text key) {
            write_separator();
            write_string(key);
        };
        if (tagging == Tagging::required) write_required(type_key);
        for (const KeyEntry &entry : table->entries)
            if (!entry.is_conditional &&
                (entry.is_required || (options_.require_all != 0 && entry.plan->opcode != Opcode::optional)))
                write_required(entry.key);
        end(']');
        // A derived class has more members.
        if (options_.ignore_unknown == 0 && (tagging == Tagging::none || !tag.empty()))
            write_member("additionalProperties", "false");
    }

    void write_tuple(std::initializer_list<const TypePlan *> plans, Span<FieldPlan> fields = {}) {
        const Integer count{{plans.size() + fields.size}};
        write_member("type", "\"array\"");
        if (count.magnitude) {
            begin_member("prefixItems", '[');
            for (const TypePlan *plan : plans) write_item([&] { write_keywords(*plan); });
            for (const FieldPlan &field : fields) write_item([&] { write_keywords(*field.plan); });
            end(']');
        }
        write_member("minItems", count);
        write_member("maxItems", count);
    }

    void write_number(const TypePlan &plan) {
        const NumberLayout &number = plan.number;
        if (plan.opcode == Opcode::boolean)
            return write_member("type",
                                plan.has_context(context::uncertain) ? "[\"boolean\",\"integer\"]" : "\"boolean\"");
        if (plan.opcode == Opcode::character) return write_member("type", "[\"string\",\"integer\"]");
        if (plan.opcode == Opcode::floating)
            return write_member("anyOf", R"([{"type":"number"},{"enum":["NaN","Infinity","-Infinity"]}])");
        if (plan.opcode == Opcode::enumeration && plan.style == Style::flags)
            return write_member("type", "[\"string\",\"integer\"]");
        if (plan.opcode == Opcode::enumeration) {
            begin_member("anyOf", '[');
            write_item([&] {
                begin_member("enum", '[');
                for (const Enumerator &enumerator : plan.enumerators) {
                    write_separator();
                    write_string(Text::of(enumerator.name));
                }
                end(']');
            });
            if (!plan.is_scoped || plan.has_context(context::uncertain))
                write_item([&] { write_member("type", "\"integer\""); });
            return end(']');
        }
        const UInt128 max_value = UInt128::make_mask(number.value_bits - (number.is_signed ? 1U : 0U));
        write_member("type", "\"integer\"");
        write_member("minimum", number.is_signed ? Integer{max_value + UInt128{1}, true} : Integer{});
        write_member("maximum", Integer{max_value});
    }

    void write_container(const TypePlan &plan) {
        if (options_.base64 != 0 && is_byte_sequence(plan)) {
            write_member("type", "\"string\"");
            return write_member("contentEncoding", "\"base64\"");
        }
        if (plan.opcode == Opcode::text || plan.opcode == Opcode::bytes) {
            // Text that is not valid Unicode is an array of its code units.
            write_member("type", plan.opcode == Opcode::text && plan.style != Style::binary ? "[\"string\",\"array\"]"
                                                                                            : "\"array\"");
            return write_member("items", R"({"type":"integer"})");
        }
        const bool is_object = plan.opcode == Opcode::map && has_scalar_keys(plan);
        write_member("type", is_object ? "\"object\"" : "\"array\"");
        begin_member(is_object ? "additionalProperties" : "items", '{');
        plan.opcode == Opcode::map && !is_object ? write_tuple({plan.key_plan, plan.element_plan})
                                                 : write_keywords(*plan.element_plan);
        end('}');
        if (plan.storage == Storage::in_place && !plan.is_flexible_array())
            write_member("maxItems", Integer{{plan.layout.capacity}});
    }

    void write_nullable(const TypePlan &plan) {
        begin_member("anyOf", '[');
        write_item([&] { write_member("type", "\"null\""); });
        write_item([&] {
            if (plan.opcode < Opcode::record) return write_container(plan);
            const TypePlan &held = *plan.element_plan;
            is_nullable(held)
                ? write_tuple({&held})
                : write_keywords(held, plan.opcode == Opcode::pointer && held.is_polymorphic ? Tagging::required
                                                                                             : Tagging::none);
        });
        end(']');
    }

    void write_variant(const TypePlan &plan) {
        const KeyTable *table = get_key_table(plan, get_key_style(options_));
        if (table == nullptr) return refuse_plan(AccessError::no_memory, plan);
        begin_member("oneOf", '[');
        for (const KeyEntry &entry : table->entries)
            write_item([&] { write_object(plan, *entry.plan, entry.value_table, entry.key, Tagging::required); });
        end(']');
    }

    // Into the object that is open.
    void write_keywords(const TypePlan &plan, Tagging tagging = Tagging::none) {
        if (status_ != ALVIS_OK || out_.is_stopped()) return;
        // A recursive type that has no definition to refer to may be anything further down.
        if (open_count_ == max_open_count) return;
        for (size_t index = 0; index < open_count_; index++)
            if (open_plans_[index] == &plan)
                return is_object(plan) && tagging == Tagging::none ? write_reference(plan) : void();
        open_plans_[open_count_++] = &plan;
        write_plan(plan, tagging);
        open_count_--;
    }

    void write_plan(const TypePlan &plan, Tagging tagging) {
        if (is_transient(plan)) return write_member("type", "\"null\"");
        if (plan.error != AccessError::none && plan.opcode != Opcode::address) return refuse_plan(plan.error, plan);
        if (is_number(plan.opcode)) return write_number(plan);
        if (plan.style == Style::error_code || plan.style == Style::library_time)
            return refuse_plan(AccessError::unknown_layout, plan);
        if (plan.style == Style::bitset) {
            write_member("type", "\"string\"");
            return write_member("pattern", "\"^[01]*$\"");
        }
        if (plan.style == Style::system_time && has_iso8601_form(plan)) {
            write_member("type", "[\"string\",\"integer\"]");
            return write_member("format", plan.period_numerator % 86400 == 0 ? "\"date\"" : "\"date-time\"");
        }
        if (plan.opcode == Opcode::big_integer || plan.opcode == Opcode::address)
            return write_member("type", "\"integer\"");
        if (plan.opcode == Opcode::wrapper) return write_keywords(*plan.element_plan);
        if (is_nullable(plan)) return write_nullable(plan);
        if (plan.opcode == Opcode::variant) return write_variant(plan);
        if (plan.opcode != Opcode::record) return write_container(plan);
        if (!is_object(plan)) return write_tuple({}, plan.fields);
        const bool is_inline = tagging != Tagging::none || plan.member_context != nullptr || depth_ == 1;
        is_inline ? write_object(plan, plan, nullptr, {}, tagging) : write_reference(plan);
    }

    static constexpr size_t max_open_count = 12;

    OutputBuffer &out_;
    const alvis_json_options &options_;
    const TypePlan &root_;
    alvis_error *error_;
    alvis_status status_ = ALVIS_OK;
    JsonWriter &strings_;
    size_t depth_ = 0;
    bool is_first_ = true;
    const TypePlan *open_plans_[max_open_count];
    size_t open_count_ = 0;
    SmallVector<const TypePlan *, 16> definitions_;
};

} // namespace
} // namespace alvis::runtime::json

using namespace alvis::runtime;

alvis_status alvis_to_json_schema(alvis_output output, alvis_value value, const alvis_json_options *options,
                                  alvis_error *error) {
    char storage[json::output_storage_size];
    json::JsonWriter strings(output, {storage, sizeof storage}, {}, error);
    ValueCursor root;
    alvis_status status = open_root(value, root, error, false);
    if (status == ALVIS_OK)
        status = json::SchemaWriter(strings, json::get_options(options), *root.plan, error).write_document();
    return json::finish_output(strings.get_buffer(), status, error);
}
