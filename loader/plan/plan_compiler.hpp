// Compiles a type, and all that it holds or owns, into plans. This is the only code that interprets annotations and
// recognises containers. It works from a queue, so its stack does not grow with the type.
#pragma once

#include "loader/plan/annotations.hpp"
#include "loader/plan/plan_cache.hpp"

namespace alvis::runtime {

class PlanCompiler {
public:
    PlanCompiler(PlanStore &store, PlanTable &table) : store_(store), table_(table) {}

    // Null if memory ran out.
    const TypePlan *compile_root(const PlanKey &key);

    // A plan that may not be compiled yet: its contents must not be read. With a `member_context`, it is not shared.
    const TypePlan *request_plan(const PlanKey &key, const MemberContext *member_context = nullptr);
    // The plan of a part of `parent`, with that part's type operations.
    const TypePlan *request_child(const TypePlan &parent, alvis_type type, size_t child_index, unsigned child_context);
    // Sets the element plan and the stride. False if the type has no size.
    bool set_element(TypePlan &plan, alvis_type type);
    // Adds a field that is not a member, such as a tuple's element. `plan.fields` must have the capacity.
    void add_field(TypePlan &plan, const char *name, alvis_type type, size_t offset);
    // Reads a container through its type operations. False if they do not say how.
    bool compile_from_ops(TypePlan &plan);

    template <class Element>
    Element *allocate(size_t count = 1) {
        Element *elements = store_.allocate<Element>(count);
        is_out_of_memory_ |= elements == nullptr;
        return elements;
    }

private:
    void compile_type(TypePlan &plan);
    void compile_base_type(TypePlan &plan);
    void compile_enum(TypePlan &plan);
    void compile_class(TypePlan &plan);
    void compile_array(TypePlan &plan);
    void compile_pointer(TypePlan &plan);
    bool compile_list_head(TypePlan &plan);
    bool compile_length(TypePlan &plan);
    const TypePlan *request_element(const TypePlan &plan, alvis_type type, unsigned element_context);
    void select_type_ops(TypePlan &plan) const;

    PlanStore &store_;
    PlanTable &table_;
    TypePlan *pending_root_ = nullptr; // a trie of the plans that are not published yet
    TypePlan *first_pending_ = nullptr;
    TypePlan **last_link_ = &first_pending_;
    bool is_out_of_memory_ = false;
};

// record_compiler.cpp
void compile_record(PlanCompiler &compiler, TypePlan &plan);
// properties.cpp: completes the plans on the list, whose parts are all compiled.
void compute_properties(TypePlan *first_pending);

// type_queries.cpp
void mark_unsupported(TypePlan &plan, AccessError error);
// Whether it is in namespace std, or in a namespace or class within that.
bool is_standard_type(alvis_type type);
// Whether the type's name is `stem`, with or without template arguments.
bool is_instance_of(alvis_type type, const char *stem);
// Also known for a std::string that clang only declared.
size_t get_object_size(alvis_type type);
// False if the type is no number that a NumberLayout can describe. A pointer is an unsigned integer.
bool describe_number(alvis_type type, uint64_t bit_offset, uint64_t bit_size, NumberLayout &layout);
// The member that an annotation names. It moves `path` to its end.
bool resolve_operand(const MemberContext &member, alvis_type scope, const char *&path, Operand &operand);

// loader/abi defines this. On ELF, a static C program goes without it.
void compile_standard_type(PlanCompiler &compiler, TypePlan &plan);

} // namespace alvis::runtime
