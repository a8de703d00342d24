// The keys under which a record's fields, or a variant's alternatives, are serialised. Each plan gets its table once
// for each style of key.
#pragma once

#include "loader/plan/value_cursor.hpp"

namespace alvis::runtime {

// The values that have a path of their own through the encoder and the decoder.
enum class LeafKind : uint8_t {
    int32,
    uint32,
    int64,
    uint64,
    int16,
    uint16,
    int8,
    uint8,
    float32,
    float64,
    boolean,
    enumeration,
    string,
    other
};

[[gnu::always_inline]] inline LeafKind get_leaf_kind(const TypePlan &plan) {
    if (plan.opcode == Opcode::text)
        return has_standard_extent(plan) && plan.stride == 1 ? LeafKind::string : LeafKind::other;
    if (!is_number(plan.opcode) || !plan.number.is_native || plan.has_context(context::uncertain))
        return LeafKind::other;
    if (plan.opcode == Opcode::floating)
        return plan.size == 8 ? LeafKind::float64 : plan.size == 4 ? LeafKind::float32 : LeafKind::other;
    if (plan.opcode == Opcode::boolean) return plan.size == 1 ? LeafKind::boolean : LeafKind::other;
    if (plan.opcode != Opcode::integer)
        return plan.opcode == Opcode::enumeration ? LeafKind::enumeration : LeafKind::other;
    const LeafKind kind = plan.size == 4   ? LeafKind::int32
                          : plan.size == 8 ? LeafKind::int64
                          : plan.size == 2 ? LeafKind::int16
                                           : LeafKind::int8;
    return static_cast<LeafKind>(static_cast<unsigned>(kind) + (plan.number.is_signed ? 0 : 1));
}

namespace key_style {
constexpr unsigned camel_case = 1, strip_trailing_underscore = 2;
}

struct KeyTable;

struct KeyEntry {
    static constexpr size_t literal_capacity = 32;

    char literal[literal_capacity]; // "key": with its quotes and colon, and then zeros
    uint64_t literal_masks[2];      // of its first 16 bytes
    uint16_t literal_size;          // 0 if the key is longer, or needs an escape
    LeafKind kind;
    LeafKind fill_kind;  // `other` if it needs more than a store
    bool is_conditional; // whether it is written depends on more than the type
    bool is_required;
    bool is_literal; // it is always written, and as `literal`
    size_t offset;
    const TypePlan *plan;
    const FieldPlan *field;
    Text key;                    // a NUL follows it
    const KeyTable *value_table; // for an alternative that is no object: its one key, "value"
};

struct KeySlot {
    Text key;
    const KeyEntry *entry;
};

struct KeyTable {
    Span<KeyEntry> entries;
    Span<KeySlot> slots; // a hash table of the keys and their aliases
    Text type_tag;       // of a polymorphic class
    Text duplicate_key;  // if two fields have one key
    bool has_type_key;
    bool is_plain; // no required, dependent or overlapping members, and at most 64 keys

    [[nodiscard]] const KeyEntry *find_entry(Text key) const;
};

constexpr Text type_key = Text::of("$type");

const KeyTable *build_key_table(const TypePlan &plan, unsigned style);
// Null if memory ran out.
[[gnu::always_inline]] inline const KeyTable *get_key_table(const TypePlan &plan, unsigned style) {
    const auto *table =
        plan.get_table<KeyTable>(static_cast<TableSlot>(static_cast<unsigned>(TableSlot::json_keys) + style));
    return table != nullptr ? table : build_key_table(plan, style);
}

// Pointers to functions or members, borrowed pointers other than strings, and locks mean nothing in another process.
bool is_transient(const TypePlan &plan);
// Whether it may be written as null.
inline bool is_nullable(const TypePlan &plan) {
    if (plan.opcode == Opcode::wrapper) return is_nullable(*plan.element_plan);
    return plan.opcode == Opcode::optional || plan.opcode == Opcode::pointer || plan.is_raw_pointer() ||
           (plan.opcode >= Opcode::bytes && plan.opcode <= Opcode::ignored && is_transient(plan));
}
// Whether it is written with keys, and not by position.
inline bool is_object(const TypePlan &plan) {
    return plan.opcode == Opcode::record && plan.style != Style::tuple && plan.style != Style::complex;
}
inline bool is_plain_record(const TypePlan &plan) {
    return plan.opcode == Opcode::record && plan.style == Style::plain;
}
// Whether a map's keys can be those of an object.
inline bool has_scalar_keys(const TypePlan &map) {
    const TypePlan &key = *map.key_plan;
    return !map.has_duplicate_keys && (key.opcode == Opcode::integer || key.opcode == Opcode::enumeration ||
                                       (key.opcode == Opcode::text && !key.is_raw_pointer()));
}
// Whether base64 may stand for it.
inline bool is_byte_sequence(const TypePlan &plan) {
    if (plan.opcode != Opcode::sequence) return plan.style == Style::binary;
    return plan.stride == 1 && plan.is_contiguous() && !plan.is_keyed() &&
           get_leaf_kind(*plan.element_plan) == LeafKind::uint8;
}
// A value that is no enumerator of a scoped enum is not serialised.
bool is_valid_enum_value(const TypePlan &plan, UInt128 bits);

} // namespace alvis::runtime
