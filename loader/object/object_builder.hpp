// Changes a live object for a decoder of any format. It owns construction, counts, unions, limits and rollback: unless
// commit() succeeds, its destructor leaves the object as it was.
//
// A call that returns false or null has set the status and the error's message. The decoder adds the position and the
// path.
#pragma once

#include "loader/object/lifetime.hpp"
#include "loader/object/undo_log.hpp"

namespace alvis::runtime {

// What the decoder knows of the object that it is filling.
namespace target {
constexpr unsigned is_new = 1 << 0;         // a rollback discards it whole, so its changes need no log
constexpr unsigned is_const = 1 << 1;       // it may be given only the value that it has
constexpr unsigned lacks_defaults = 1 << 2; // no constructor has run, so the input must give every member
constexpr unsigned is_redacted = 1 << 3;    // no message may quote its input
constexpr unsigned is_unlocked = 1 << 4;
} // namespace target

constexpr size_t unknown_count = SIZE_MAX;

// A container or an array that is being filled.
struct SequenceState {
    enum class Mode : uint8_t { in_place, allocated, type_ops, layout };

    Byte *data; // in place, or allocated
    size_t count;
    size_t capacity;
    size_t kept_count;       // in place: the elements that had values before
    size_t allocation_index; // in the undo log
    Mode mode;
    uint8_t element_flags; // of namespace target
};

class ObjectBuilder {
public:
    struct Limits {
        size_t memory;    // in bytes, of new elements and objects
        bool may_release; // what raw pointers owned before
    };

    ObjectBuilder(const alvis_allocator &allocator, const TypePlan &root_plan, Limits limits, alvis_error *error)
        : allocator_(allocator), root_plan_(root_plan), limits_(limits), memory_left_(limits.memory), error_(error),
          dependents_(allocator), temporaries_(allocator), log_(allocator) {}
    ObjectBuilder(const ObjectBuilder &) = delete;
    ObjectBuilder &operator=(const ObjectBuilder &) = delete;
    ~ObjectBuilder() {
        while (!temporaries_.empty()) pop_temporary();
    }

    void commit() { log_.commit(); }
    [[nodiscard]] alvis_status get_status() const { return status_; }
    [[nodiscard]] alvis_error *get_error() const { return error_; }
    [[nodiscard]] UndoLog &get_log() { return log_; }
    [[gnu::cold]] bool report_error(alvis_status status, Message message = {});
    [[gnu::cold]] bool report_access_error(AccessError access_error, const TypePlan &subject);
    [[gnu::cold]] bool report_missing_ops(const TypePlan &plan, unsigned missing_property = 0);
    [[gnu::always_inline]] bool require_memory(bool has_memory) { return has_memory || report_error(ALVIS_NO_MEMORY); }

    // object_builder.cpp: scalars, optionals, variants and pointers

    // Null `bytes` are zeros.
    bool store_bytes(Byte *address, const void *bytes, size_t size, unsigned flags);
    // Empties a container, an optional or a smart pointer, or prepares a variant for another alternative.
    bool discard_value(const TypePlan &plan, Byte *object, unsigned flags, bool is_empty);
    Byte *emplace_value(const TypePlan &plan, Byte *object, size_t index, const TypePlan &value_plan, unsigned &flags);
    // The target of a raw pointer if it is to be filled in place; otherwise null.
    Byte *find_owned_target(const TypePlan &pointer, const Byte *slot);
    bool set_null(const TypePlan &pointer, Byte *slot, unsigned flags);
    // Makes the pointer own a new object of `plan`, with `extra_size` more bytes for a flexible array, and returns
    // that.
    Byte *create_target(const TypePlan &pointer, Byte *slot, const TypePlan &plan, size_t extra_size, unsigned &flags);
    // Storage for a key, until it is moved into its container. Temporaries nest.
    Byte *push_temporary(const TypePlan &plan, unsigned &flags);
    void pop_temporary();

    // sequence_builder.cpp

    // Whether begin_elements() needs the count.
    static bool needs_count(const TypePlan &plan) {
        return plan.type_ops->resize != nullptr && plan.type_ops->append == nullptr &&
               plan.type_ops->append_range == nullptr;
    }
    bool begin_elements(const TypePlan &plan, Byte *object, unsigned flags, size_t count, SequenceState &state);
    bool reserve_elements(const TypePlan &plan, Byte *object, size_t count, SequenceState &state);
    bool append_numbers(const TypePlan &plan, Byte *object, Extent numbers, SequenceState &state);
    // `flags` gets those of the element.
    [[gnu::always_inline]] Byte *append_element(const TypePlan &plan, Byte *object, SequenceState &state,
                                                unsigned &flags) {
        if (state.mode != SequenceState::Mode::type_ops || plan.stride > memory_left_)
            return append_without_ops(plan, object, state, flags);
        memory_left_ -= plan.stride;
        state.count++;
        flags = state.element_flags;
        auto *element = static_cast<Byte *>(plan.type_ops->append(object));
        return element != nullptr ? element : report_append_error(plan);
    }
    bool end_elements(const TypePlan &plan, Byte *object, unsigned flags, SequenceState &state);
    // For text and for bytes. With `needs_terminator`, an array must have capacity for a NUL.
    bool assign_units(const TypePlan &plan, Byte *object, unsigned flags, Extent units, bool needs_terminator);
    bool begin_entries(const TypePlan &plan, Byte *object, unsigned flags);
    // Moves the temporary into the container. It returns a map's new value.
    Byte *insert_temporary(const TypePlan &plan, Byte *object);

    // dependents.cpp: counts and selectors may come before or after what they describe, so they are checked at the end.

    [[nodiscard]] size_t get_dependent_count() const { return dependents_.size(); }
    bool begin_dependents(ValueCursor value, unsigned flags);
    // Before a member of a union is filled.
    bool activate_case(const UnionCase *union_case, Byte *record);
    // `failed_field` names the member that an error is about.
    bool end_dependents(size_t first_index, const FieldPlan *&failed_field);

private:
    struct Dependent {
        const TypePlan *plan; // a counted member; null for a union, and for a record that holds either
        const UnionPlan *union_plan;
        const FieldPlan *field; // null for the root
        Byte *record;
        size_t parent_index;
        size_t old_value; // the count, or the active member
        size_t new_value;
        size_t capacity; // of a flexible array
        unsigned flags;
        bool is_given;
        bool is_dropped; // a pointer that became null
        bool is_zeroed;  // with the union around it
        bool owned_memory;
        bool holds_class;

        [[nodiscard]] Byte *get_address() const { return field != nullptr ? record + field->offset : record; }
    };
    struct Temporary {
        const TypePlan *plan;
        Byte *object;
    };

    bool charge_memory(size_t count, size_t size);
    bool owns_memory(ValueCursor value);
    bool check_replaceable(const TypePlan &pointer, const Byte *slot, unsigned flags);
    [[nodiscard]] static unsigned get_new_flags(const TypePlan &plan, unsigned flags, bool is_constructed);
    Byte *append_without_ops(const TypePlan &plan, Byte *object, SequenceState &state, unsigned &flags);
    [[gnu::cold]] Byte *report_append_error(const TypePlan &plan);
    bool begin_in_place(const TypePlan &plan, Byte *object, unsigned flags, SequenceState &state);
    bool begin_container(const TypePlan &plan, Byte *object, unsigned flags, size_t count, SequenceState &state);
    bool report_overflow(const TypePlan &plan, size_t count, size_t capacity);

    Dependent *find_dependent(const TypePlan &plan, const Byte *address);
    bool add_dependents(const TypePlan &record, Byte *object, unsigned flags, size_t parent_index, unsigned depth);
    bool add_union(const TypePlan &record, Byte *object, const UnionCase *union_case, const Dependent &base);
    bool add_counted(Dependent dependent);
    [[nodiscard]] bool is_active(const Dependent &dependent) const;
    bool switch_member(Dependent &dependent);
    bool apply_count(Dependent &dependent);
    bool resize_in_place(const Dependent &dependent, size_t count);
    bool verify_count(Dependent &dependent, size_t first_index);
    bool write_count(const Dependent &dependent, size_t count);

    static constexpr size_t inline_temporary_size = 64;

    const alvis_allocator &allocator_;
    const TypePlan &root_plan_;
    Limits limits_;
    size_t memory_left_;
    alvis_error *error_;
    alvis_status status_ = ALVIS_OK;
    size_t flexible_capacity_ = 0; // in bytes, of the object that was just allocated
    alignas(inline_temporary_size) Byte first_temporary_[inline_temporary_size];
    SmallVector<Dependent> dependents_;
    SmallVector<Temporary> temporaries_;
    UndoLog log_;
};

} // namespace alvis::runtime
