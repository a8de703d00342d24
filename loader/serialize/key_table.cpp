#include "loader/serialize/key_table.hpp"

#include <initializer_list>

#include "loader/core/names.hpp"
#include "loader/plan/enum_text.hpp"
#include "loader/plan/plan_compiler.hpp"

namespace alvis::runtime {
namespace {

size_t hash_key(Text key) {
    uint64_t hash = key.size();
    if (key.size() >= 4)
        hash += uint64_t{load<uint32_t>(key.begin)} << 32 ^ uint64_t { load<uint32_t>(key.end - 4) } << 8;
    if (!key.empty())
        hash ^= static_cast<uint64_t>(static_cast<Byte>(key.begin[key.size() / 2]) +
                                      (static_cast<Byte>(key.end[-1]) << 8U) + (static_cast<Byte>(*key.begin) << 16U))
                << 4;
    return static_cast<size_t>(hash * 0x9e37'79b9'7f4a'7c15 >> 40);
}

bool are_equal(Text left, Text right) {
    return left.size() == right.size() && are_bytes_equal(left.begin, right.begin, left.size());
}

KeySlot &find_slot(const KeyTable &table, Text key) {
    for (size_t index = hash_key(key);; index++)
        if (KeySlot &slot = table.slots[index & (table.slots.size - 1)];
            slot.entry == nullptr || are_equal(slot.key, key))
            return slot;
}

// The same under every compiler, standard library and pointer size.
void write_type_tag(const TypePlan &plan, format::TextBuffer &out) {
    if (plan.opcode == Opcode::text) return out.put("string");
    if (plan.opcode == Opcode::boolean) return out.put("bool");
    if (plan.opcode == Opcode::null) return out.put("null");
    if (plan.opcode == Opcode::floating ||
        (plan.opcode == Opcode::integer && alvis_type_kind(plan.type) == ALVIS_KIND_BASE)) {
        out.put(plan.opcode == Opcode::floating ? "float" : plan.number.is_signed ? "int" : "uint");
        return out.put_number(plan.number.value_bits);
    }
    const char *name = alvis_type_name(*alvis_type_name(plan.type) != 0 ? plan.type : plan.key.type);
    if (is_standard_type(plan.type)) {
        while (*name != 0 && *name != '<') out.put(*name++);
        return;
    }
    if (*name == 0) return out.put(plan.is_raw_pointer() ? "pointer" : "unnamed");
    char qualified[512];
    if (alvis_type_qualified_name(plan.type, qualified, sizeof qualified, nullptr) == ALVIS_OK &&
        *alvis_type_name(plan.type) != 0)
        name = qualified;
    while (*name != 0) {
        const char *start = name;
        for (const char *scope : {"(anonymous namespace)::", "__cxx11::", "__1::", "_V2::"})
            if (Text::of(scope).compare_start(name) == 0) name += __builtin_strlen(scope);
        if (name == start) out.put(*name++);
    }
}

void write_styled_name(const FieldPlan &field, unsigned style, format::TextBuffer &out) {
    if (field.qualifier != nullptr) {
        out.put(field.qualifier);
        out.put("::");
    }
    Text name{field.name, field.name + field.name_size};
    if ((style & key_style::strip_trailing_underscore) != 0 && name.size() > 1 && name.end[-1] == '_') name.end--;
    bool has_letter = false;
    for (const char *position = name.begin; position != name.end; position++) {
        const bool is_word_break = (style & key_style::camel_case) != 0 && *position == '_' && has_letter &&
                                   position + 1 != name.end && position[1] != '_';
        if (is_word_break) position++;
        has_letter |= *position != '_';
        out.put(is_word_break && *position >= 'a' && *position <= 'z' ? static_cast<char>(*position - 'a' + 'A')
                                                                      : *position);
    }
}

class KeyTableBuilder {
public:
    KeyTableBuilder(const TypePlan &plan, unsigned style) : plan_(plan), style_(style) {}

    const KeyTable *build() {
        size_t key_count = plan_.fields.size;
        for (const FieldPlan &field : plan_.fields)
            for (AnnotationCursor each = get_annotations(field); each.find(AnnotationKind::alias);) key_count++;
        KeyTable *table = create_table(plan_.fields.size, key_count);
        if (table == nullptr) return nullptr;
        for (const FieldPlan &field : plan_.fields)
            plan_.opcode == Opcode::variant ? add_alternative(*table, field) : add_field(*table, field);
        if (plan_.is_polymorphic)
            table->type_tag = store_text([&](format::TextBuffer &out) { write_type_tag(plan_, out); });
        table->has_type_key = table->find_entry(type_key) != nullptr;
        table->is_plain &= table->entries.size <= 64 && !plan_.has_dependents &&
                           !plan_.has(property::has_flexible_array) && table->duplicate_key.begin == nullptr;
        return is_out_of_memory_ ? nullptr : table;
    }

private:
    KeyTable *create_table(size_t entry_count, size_t key_count) {
        size_t slot_count = 2;
        while (slot_count < 3 * key_count) slot_count *= 2;
        auto *table = plan_.store->allocate<KeyTable>();
        auto *entries = plan_.store->allocate<KeyEntry>(entry_count + 1);
        auto *slots = plan_.store->allocate<KeySlot>(slot_count);
        is_out_of_memory_ |= table == nullptr || entries == nullptr || slots == nullptr;
        if (is_out_of_memory_) return nullptr;
        *table = {.entries = {entries, 0}, .slots = {slots, slot_count}, .is_plain = true};
        return table;
    }

    template <class Write>
    Text store_text(Write write) {
        format::TextBuffer counter(nullptr, 0);
        write(counter);
        char *text = plan_.store->allocate<char>(counter.size() + 1);
        is_out_of_memory_ |= text == nullptr;
        format::TextBuffer out(text, text != nullptr ? counter.size() + 1 : 0);
        write(out);
        return text != nullptr ? out.from(0) : Text::of("");
    }

    [[nodiscard]] AnnotationCursor get_annotations(const FieldPlan &field) const {
        return {{field.holder_id != 0 ? plan_.type.data : nullptr, field.holder_id}, field.member_index};
    }

    static void add_key(KeyTable &table, Text key, const KeyEntry &entry) {
        KeySlot &slot = find_slot(table, key);
        if (slot.entry != nullptr && slot.entry != &entry) table.duplicate_key = key;
        slot = {key, &entry};
    }

    static KeyEntry &add_entry(KeyTable &table, Text key, const FieldPlan &field, size_t offset) {
        KeyEntry &entry = table.entries[table.entries.size++];
        const TypePlan &plan = *field.plan;
        entry = {.kind = get_leaf_kind(plan), .offset = offset, .plan = &plan, .field = &field, .key = key};
        entry.is_conditional = field.union_case != nullptr || field.error != AccessError::none ||
                               (field.flags & ALVIS_VALUE_REDACTED) != 0;
        const bool is_assignable =
            !plan.is_const && (entry.kind != LeafKind::string || plan.type_ops->assign_text != nullptr);
        entry.fill_kind = is_assignable && !entry.is_conditional ? entry.kind : LeafKind::other;
        add_key(table, key, entry);
        bool is_literal = key.size() + 3 <= KeyEntry::literal_capacity;
        for (const char *position = key.begin; position != key.end; position++)
            is_literal &= *position >= ' ' && *position < 0x7f && *position != '"' && *position != '\\';
        if (!is_literal) return entry;
        format::TextBuffer out(entry.literal, sizeof entry.literal);
        out.put('"');
        out.put(key);
        out.put("\":");
        entry.literal_size = static_cast<uint16_t>(out.size());
        entry.is_literal = entry.literal_size != 0 && !entry.is_conditional;
        __builtin_memset(entry.literal_masks, 0xff, min(out.size(), sizeof entry.literal_masks));
        return entry;
    }

    void add_field(KeyTable &table, const FieldPlan &field) {
        if ((field.flags & ALVIS_VALUE_SKIPPED) != 0 ||
            (is_transient(*field.plan) && field.plan->opcode != Opcode::null && field.error == AccessError::none))
            return;
        AnnotationCursor renaming = get_annotations(field);
        const Text key = renaming.find(AnnotationKind::rename) ? Text::of(renaming.get_argument())
                         : style_ == 0 && field.qualifier == nullptr
                             ? Text{field.name, field.name + field.name_size}
                             : store_text([&](format::TextBuffer &out) { write_styled_name(field, style_, out); });
        KeyEntry &entry = add_entry(table, key, field, field.offset);
        for (AnnotationCursor each = get_annotations(field); each.advance();) {
            if (each.get_kind() == AnnotationKind::alias) add_key(table, Text::of(each.get_argument()), entry);
            entry.is_required |= each.get_kind() == AnnotationKind::required;
        }
        table.is_plain &= !entry.is_required && field.union_case == nullptr && field.error == AccessError::none;
    }

    void add_alternative(KeyTable &table, const FieldPlan &field) {
        const auto get_tag = [&](const FieldPlan &each) {
            return each.name_size != 0 ? Text::of(each.name)
                                       : store_text([&](format::TextBuffer &out) { write_type_tag(*each.plan, out); });
        };
        Text tag = get_tag(field);
        // A later alternative with the same tag also gets its index.
        if (table.find_entry(tag) != nullptr)
            tag = store_text([&](format::TextBuffer &out) {
                out.put(tag);
                out.put('#');
                out.put_number(table.entries.size);
            });
        KeyEntry &entry = add_entry(table, tag, field, 0);
        KeyTable *value_table = is_object(*field.plan) ? nullptr : create_table(1, 1);
        if (value_table == nullptr) return;
        add_entry(*value_table, Text::of("value"), field, 0).is_required = true;
        value_table->is_plain = false;
        entry.value_table = value_table;
    }

    const TypePlan &plan_;
    unsigned style_;
    bool is_out_of_memory_ = false;
};

} // namespace

const KeyEntry *KeyTable::find_entry(Text key) const { return find_slot(*this, key).entry; }

const KeyTable *build_key_table(const TypePlan &plan, unsigned style) {
    const KeyTable *table = KeyTableBuilder(plan, style).build();
    plan.set_table(static_cast<TableSlot>(static_cast<unsigned>(TableSlot::json_keys) + style), table);
    return table;
}

bool is_transient(const TypePlan &plan) {
    if (plan.opcode == Opcode::wrapper) return is_transient(*plan.element_plan);
    if (plan.opcode == Opcode::address) return plan.error == AccessError::none;
    if (plan.opcode == Opcode::bytes) return alvis_type_kind(plan.type) == ALVIS_KIND_MEMBER_POINTER;
    return plan.opcode == Opcode::null || plan.opcode == Opcode::ignored ||
           (plan.ownership == Ownership::borrowed && plan.opcode != Opcode::text);
}

bool is_valid_enum_value(const TypePlan &plan, UInt128 bits) {
    if (!plan.is_scoped || plan.has_context(context::uncertain) || find_enumerator(plan, bits) != plan.enumerators.size)
        return true;
    return plan.style == Style::flags && !(bits & ~get_flag_bits(plan));
}

} // namespace alvis::runtime
