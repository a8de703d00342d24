// A type's semantics, compiled once. Every operation on values interprets these plans, so all operations agree.
//
// A plan is immutable once it is published, but for the tables and targets that are added on first use. Everything in
// it is relative to the address of the value that it describes, even a count that another member holds.
#pragma once

#include <alvis/alvis.h>

#include "loader/support/number.hpp"

namespace alvis::runtime {

struct PlanStore;
struct TypePlan;

enum class Opcode : uint8_t {
    integer,
    boolean,
    character,
    enumeration,
    floating,
    big_integer,
    bytes,       // compared as they are: a pointer to member, a decimal float, a bitset
    address,     // a pointer that is only a number: to a function, or in a view
    null,        // nullptr_t
    ignored,     // no part of a value: a mutex or a std::function
    unsupported, // `error` says why
    text,
    sequence,
    map,
    record,
    pointer, // to one object
    optional,
    variant,
    wrapper, // stands for the one object in it
};

constexpr bool is_integral(Opcode opcode) { return opcode <= Opcode::enumeration; }
constexpr bool is_number(Opcode opcode) { return opcode <= Opcode::floating; }

// Where the elements or the held value are.
enum class Storage : uint8_t {
    in_place,
    pointer_and_size,
    pointer_range,
    libcxx_string,
    raw_pointer,
    fixed_span,
    copy_on_write_string,
    ops_data,
    // From here on, elements are not contiguous.
    ops_iterator,
    libstdcxx_bits,
    libcxx_bits,
    libstdcxx_deque,
    libcxx_deque,
    linked_list,
    tree,
    intrusive_list,
    // For other opcodes than containers.
    smart_pointer,
    ops_alternative,
    virtual_base,
};

// How many elements an array or a raw pointer has.
enum class Length : uint8_t {
    fixed,      // `capacity`
    counted,    // by `count_expression`
    terminated, // up to the first zero, or `capacity`
    trimmed,    // `capacity`, less the zeros at the end
};

enum class Ownership : uint8_t {
    unknown,
    borrowed,
    owned,
    managed, // owned by a class, which alone may allocate or free it
    unique,  // std::unique_ptr
    shared,  // std::shared_ptr
};

// What a writer needs to know beyond the opcode.
enum class Style : uint8_t {
    plain,
    tuple,
    complex,
    binary,
    bitset,
    flags,
    duration,
    system_time,
    library_time, // a time point whose epoch depends on the standard library
    expected,
    error_code,
    view,           // its elements belong to someone else
    string_literal, // a `const char *`, which may point to one
};

enum class AccessError : uint8_t {
    none,
    unknown_ownership,
    unknown_target,
    unknown_length,
    unknown_union_member,
    opaque_bytes,
    incomplete_type,
    unknown_layout,
    unknown_dynamic_type,
    invalid_count,
    out_of_bounds,
    foreign_pointer,
    unreadable,
    too_deep,
    no_memory,
};

// What a member's annotations and surroundings change about its type.
namespace context {
constexpr uint16_t string = 1 << 0;
constexpr uint16_t owned = 1 << 1;
constexpr uint16_t borrowed = 1 << 2;
constexpr uint16_t uncertain = 1 << 3; // in a union whose active member is unknown
constexpr uint16_t foreign = 1 << 4;   // in a view
constexpr uint16_t in_class = 1 << 5;  // in a class that declares a destructor or a copy operation
constexpr uint16_t is_volatile = 1 << 6;
constexpr uint16_t interior = 1 << 7; // another member follows it
constexpr uint16_t ownership = string | owned | borrowed;
} // namespace context

// Each holds of a plan if it holds of a part, so they are found by iteration, even for recursive types.
namespace property {
constexpr uint16_t has_padding = 1 << 0; // equal values may differ in their bytes
constexpr uint16_t has_const = 1 << 1;
constexpr uint16_t has_redacted = 1 << 2;
constexpr uint16_t has_flexible_array = 1 << 3;
constexpr uint16_t is_nontrivial = 1 << 4; // memcpy does not copy it
constexpr uint16_t lacks_constructor = 1 << 5;
constexpr uint16_t lacks_move = 1 << 6;
constexpr uint16_t lacks_copy = 1 << 7;
constexpr uint16_t lacks_destructor = 1 << 8;
constexpr uint16_t has_pointers = 1 << 9;       // of any kind
constexpr uint16_t has_raw_pointers = 1 << 10;  // or anything else that copy and free must inspect
constexpr uint16_t has_throwing_move = 1 << 11; // moving it may fail, as a copy does
constexpr uint16_t lacks_all =
    is_nontrivial | lacks_constructor | lacks_move | lacks_copy | lacks_destructor | has_throwing_move;
} // namespace property

// A number in the same object.
struct Operand {
    size_t offset; // may wrap around
    NumberLayout layout;
};

// One of a count expression, which is in postfix order.
struct Token {
    static constexpr char constant_kind = '0', operand_kind = 'x';

    Operand operand;
    uint64_t constant;
    char kind; // or the operator's first character
};

struct Enumerator {
    UInt128 bits;
    const char *name;
    size_t name_size;
};

struct UnionCondition {
    Operand selector;
    uint64_t value;
    uint32_t member_index;
};

struct UnionCase;

// Offsets are from the record that the union's members are flattened into.
struct UnionPlan {
    size_t offset;
    size_t size;
    Span<UnionCondition> conditions;
    const UnionCase *enclosing_case;
    bool has_redacted;
};

struct UnionCase {
    UnionPlan *union_plan;
    uint32_t member_index;
    bool is_default; // it has no condition, and so may be active when no condition holds
};

struct VirtualBase {
    const VirtualBase *enclosing_base;
    size_t vtable_pointer_offset;
    size_t slot_distance; // back from where the vtable pointer points
};

// The members of bases and of unnamed members are fields of the record itself.
struct FieldPlan {
    size_t offset;
    const TypePlan *plan;
    const char *name;
    uint32_t name_size;
    uint16_t flags;    // alvis_value_flag
    AccessError error; // all operations but printing refuse it
    bool is_uneven;    // in a union whose members differ in size
    const UnionCase *union_case;
    const char *qualifier; // the base, if `name` alone would mean another field
    size_t holder_offset;
    uint32_t holder_id;
    uint32_t member_index; // in the holder
    uint32_t owner_id;     // the nearest named record around it, on which annotations go
    uint32_t base_depth;
};

// Every offset comes from a member in the data.
struct ContainerLayout {
    size_t data_offset;    // of the elements, the pointer to them, the first node's link, or the held value
    size_t size_offset;    // of the count, or of the end of the range
    size_t element_offset; // in a node, in the target of a pointer, or in a short string
    size_t key_offset;
    size_t capacity;
    uint16_t next_offset; // of a node's links; a tree's right child is `next`
    uint16_t left_offset;
    uint16_t parent_offset;
    uint8_t short_size_shift; // libc++ keeps a short string's size and flag in one byte, at `key_offset`
    uint8_t long_flag_mask;
    uint8_t stride_shift; // a range's size in bytes is divided by the stride with a shift and a multiplication
    size_t stride_inverse;
    Operand discriminant; // of an optional or a variant
};
constexpr size_t unknown_offset = SIZE_MAX, unbounded = SIZE_MAX;

struct PlanKey {
    alvis_type type;
    const alvis_type_ops *type_ops;
    const alvis_runtime_ *runtime;
    uint16_t context;
    uint8_t bit_offset;
    uint8_t bit_size;

    [[nodiscard]] bool operator==(const PlanKey &other) const {
        return type.id == other.type.id && type_ops == other.type_ops && context == other.context &&
               bit_size == other.bit_size && bit_offset == other.bit_offset && type.data == other.type.data &&
               runtime == other.runtime;
    }
};

// For a member whose annotations name other members.
struct MemberContext {
    alvis_type holder;
    alvis_type scope;     // the nearest named struct around it, or none
    size_t holder_offset; // these two are from the member, and wrap around
    size_t scope_offset;
    uint32_t member_index;
    bool is_last;
    bool is_element; // of the member, whose count is not its own
};

enum class TableSlot : uint8_t { runs, dynamic_types, target, with_ops, json_keys, count = json_keys + 4 };

struct TypePlan {
    Opcode opcode;
    Storage storage;
    Length length;
    Ownership ownership;
    Style style;
    AccessError error; // for a pointer, only unless it is null
    uint16_t properties;
    NumberLayout number;
    bool is_const : 1;
    bool is_polymorphic : 1;
    bool is_unordered : 1;
    bool has_duplicate_keys : 1;
    bool has_const_elements : 1; // a set, or a view of text
    bool is_plain_vector : 1;    // three pointers, with std::allocator
    bool is_padded_string : 1;   // a pointer and a size, and at least 16 bytes are readable at the pointer
    bool is_scoped : 1;
    bool is_sequential : 1;  // each enumerator is one more than the one before it
    bool declares_copy : 1;  // or a destructor
    bool has_dependents : 1; // a field has a count or a selector
    uint16_t depth;          // of the nesting by value
    size_t size;
    size_t stride;          // of the elements
    Span<FieldPlan> fields; // or a variant's alternatives
    const TypePlan *element_plan;
    const TypePlan *key_plan;
    const alvis_type_ops *type_ops; // never null
    ContainerLayout layout;
    mutable const void *tables[static_cast<size_t>(TableSlot::count)];

    PlanKey key;
    TypePlan *cache_links[4];
    alvis_type type;        // behind typedefs and qualifiers
    alvis_type target_type; // of a raw pointer
    size_t data_size;       // without tail padding, in which another object may lie
    const char *tag;        // if its declared type is spelled "struct TAG"
    Span<Token> count_expression;
    Span<Enumerator> enumerators;
    const VirtualBase *virtual_base;
    uint64_t period_numerator; // of a duration or a time point
    uint64_t period_denominator;
    const MemberContext *member_context;
    PlanStore *store;
    TypePlan *next_pending;

    [[nodiscard]] bool has(unsigned property_mask) const { return (properties & property_mask) != 0; }
    [[nodiscard]] bool has_context(unsigned context_mask) const { return (key.context & context_mask) != 0; }
    [[nodiscard]] bool is_raw_pointer() const { return storage == Storage::raw_pointer; }
    [[nodiscard]] bool is_contiguous() const { return storage <= Storage::ops_data; }
    [[nodiscard]] bool is_flexible_array() const {
        return storage == Storage::in_place && layout.capacity == unbounded;
    }
    // Its elements are matched by their keys, not by their positions.
    [[nodiscard]] bool is_keyed() const {
        return opcode == Opcode::map || (opcode == Opcode::sequence && has_const_elements);
    }

    template <class Table>
    [[nodiscard]] const Table *get_table(TableSlot slot) const {
        return static_cast<const Table *>(__atomic_load_n(&tables[static_cast<size_t>(slot)], __ATOMIC_ACQUIRE));
    }
    // Threads that race here store equivalent tables.
    void set_table(TableSlot slot, const void *table) const {
        __atomic_store_n(&tables[static_cast<size_t>(slot)], table, __ATOMIC_RELEASE);
    }
};

inline bool is_same_type(alvis_type left, alvis_type right) { return left.id == right.id && left.data == right.data; }

} // namespace alvis::runtime
