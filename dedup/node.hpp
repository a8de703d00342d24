// What the type graph is made of. Nodes and items have no padding, so that they hash and compare as bytes.
#pragma once

#include <cstdint>

#include <alvis/kinds.h>

namespace alvis {

enum class NodeId : uint32_t { void_type = 0 };
// A leaf in a scope, which is itself a name.
enum class NameId : uint32_t { none = 0 };

constexpr uint32_t index_of(NodeId id) { return static_cast<uint32_t>(id); }
constexpr uint32_t index_of(NameId id) { return static_cast<uint32_t>(id); }

enum class Kind : uint8_t {
    void_type = ALVIS_KIND_VOID,
    base = ALVIS_KIND_BASE,
    pointer = ALVIS_KIND_POINTER,
    reference = ALVIS_KIND_REFERENCE,
    rvalue_reference = ALVIS_KIND_RVALUE_REFERENCE,
    member_pointer = ALVIS_KIND_MEMBER_POINTER,
    array = ALVIS_KIND_ARRAY,
    vector = ALVIS_KIND_VECTOR,
    function = ALVIS_KIND_FUNCTION,
    structure = ALVIS_KIND_STRUCT,
    class_type = ALVIS_KIND_CLASS,
    union_type = ALVIS_KIND_UNION,
    enumeration = ALVIS_KIND_ENUM,
    forward = ALVIS_KIND_FORWARD,
    opaque = ALVIS_KIND_OPAQUE,
    typedef_type = ALVIS_KIND_TYPEDEF,
    const_type = ALVIS_KIND_CONST,
    volatile_type = ALVIS_KIND_VOLATILE,
    restrict_type = ALVIS_KIND_RESTRICT,
    atomic = ALVIS_KIND_ATOMIC,
    tag = ALVIS_KIND_TAG,
};

constexpr bool is_record(Kind kind) { return kind >= Kind::structure && kind <= Kind::union_type; }
constexpr bool is_alias(Kind kind) { return kind >= Kind::typedef_type && kind <= Kind::tag; }
constexpr bool is_pointer(Kind kind) { return kind >= Kind::pointer && kind <= Kind::member_pointer; }

struct Node {
    Kind kind = Kind::void_type;
    uint8_t encoding = ALVIS_ENCODING_NONE;
    uint16_t flags = 0; // alvis_type_flag
    NameId name = NameId::none;
    NodeId type = NodeId::void_type; // the target, element, result or underlying type
    uint32_t alignment = 0;          // only if stated
    uint64_t size = 0;               // only if it does not follow from the target's
    uint64_t count = 0;              // elements of an array or a vector; value bits of a base type

    bool operator==(const Node &) const = default;
};

// A struct, class, union or enum that other units can name.
constexpr bool is_named_definition(const Node &node) {
    return (is_record(node.kind) || node.kind == Kind::enumeration) && node.name != NameId::none;
}

// The forward declaration of a struct, class, union or enum.
constexpr Node declaration_of(Kind kind, NameId name) {
    const unsigned keyword = kind == Kind::union_type ? unsigned{ALVIS_TYPE_DECLARED_UNION} : 0;
    return {.kind = Kind::forward,
            .flags = static_cast<uint16_t>(kind == Kind::enumeration ? unsigned{ALVIS_TYPE_DECLARED_ENUM} : keyword),
            .name = name};
}

enum class Role : uint8_t {
    member,
    base,
    argument,
    enumerator,
    enumerator_high, // the upper 64 bits of the enumerator before it, if they are not just its sign
    parameter,
    owner,      // the class of a pointer to member
    annotation, // `value` is the member's or parameter's index plus one, or 0 for the whole
};

struct Item {
    static constexpr uint8_t negative = 1; // the flag of an enumerator

    NameId name = NameId::none;
    NodeId type = NodeId::void_type;
    uint64_t value = 0; // a bit offset, or the value of an enumerator or an argument
    uint32_t bit_size = 0;
    Role role = Role::member;
    uint8_t flags = 0;           // alvis_member_flag or alvis_argument_flag
    uint16_t alignment_code = 0; // the logarithm of a stated alignment, plus one

    bool operator==(const Item &) const = default;
};

} // namespace alvis
