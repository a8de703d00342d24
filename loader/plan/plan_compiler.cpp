// The queue of plans, and the compilation of numbers and of classes. pointer_compiler.cpp has arrays and pointers.
#include "loader/plan/plan_compiler.hpp"

#include <initializer_list>

#include "format/view.hpp"
#include "loader/core/names.hpp"
#include "loader/support/enumerator_index.hpp"
#include "loader/support/number_format.hpp"

namespace alvis::runtime {

#ifdef __ELF__
[[gnu::weak]] decltype(compile_standard_type) compile_standard_type;
#endif

namespace {

constexpr alvis_type_ops no_type_ops{};

bool is_foreign_target(const void *data) {
    const format::View view(data);
    const bool is_big_endian = (view.field<uint8_t>(format::header::flags) & format::header::big_endian_target) != 0;
    return is_big_endian != host_is_big_endian || view.field<uint8_t>(format::header::pointer_size) != sizeof(void *);
}

bool is_lock_type(alvis_type type) {
    for (unsigned depth = 0; depth < loader::max_depth && loader::is_alias(alvis_type_kind(type)); depth++) {
        if (is_instance_of(type, "pthread_mutex_t") || is_instance_of(type, "pthread_cond_t") ||
            is_instance_of(type, "pthread_rwlock_t"))
            return true;
        type = alvis_type_target(type);
    }
    return false;
}

// A class that has begin() and end() may still be more than its elements, as a playlist with a name is.
bool has_state_beyond_elements(alvis_type type) {
    unsigned part_count = 0;
    bool has_base = false;
    bool has_member = false;
    bool has_standard_class = false;
    for (const loader::ListKind kind : {loader::ListKind::members, loader::ListKind::bases}) {
        const loader::List list = loader::list_of(type, kind);
        for (uint32_t index = 0; index < list.count; index++) {
            const alvis_type part = alvis_type_resolve(loader::member_in(list, index).type);
            const size_t size = get_object_size(part);
            if (size == 1 && alvis_type_kind(part) != ALVIS_KIND_BASE) continue; // an empty class
            part_count++;
            (kind == loader::ListKind::bases ? has_base : has_member) = true;
            has_standard_class |= size > 2 * sizeof(void *) && is_standard_type(part) && !is_instance_of(part, "array");
        }
    }
    return (has_base && has_member) || (part_count > 1 && has_standard_class);
}

bool are_single_bits(Span<Enumerator> enumerators) {
    UInt128 all_bits;
    bool has_zero = false;
    for (const Enumerator &enumerator : enumerators) {
        if (enumerator.bits && !enumerator.bits.has_single_bit()) return false;
        has_zero |= !enumerator.bits;
        all_bits = all_bits | enumerator.bits;
    }
    const bool is_run_from_zero = has_zero && (all_bits == UInt128{1} || all_bits == UInt128{3});
    return !all_bits.has_single_bit() && all_bits && !is_run_from_zero;
}

} // namespace

const TypePlan *PlanCompiler::compile_root(const PlanKey &key) {
    const TypePlan *root = request_plan(key);
    for (TypePlan *plan = first_pending_; plan != nullptr && !is_out_of_memory_; plan = plan->next_pending)
        compile_type(*plan);
    if (is_out_of_memory_) return nullptr;
    // Parts are mostly requested after their holders, so the reverse order needs the fewest passes.
    TypePlan *reversed = nullptr;
    while (TypePlan *plan = first_pending_) {
        first_pending_ = plan->next_pending;
        plan->next_pending = reversed;
        reversed = plan;
        __builtin_memset(static_cast<void *>(plan->cache_links), 0, sizeof plan->cache_links);
    }
    compute_properties(reversed);
    for (TypePlan *plan = reversed; plan != nullptr; plan = plan->next_pending) {
        for (bool is_published = plan->member_context != nullptr; !is_published;) {
            TypePlan *occupant = nullptr;
            is_published = __atomic_compare_exchange_n(find_link(table_.roots, PlanTable::root_count, plan->key),
                                                       &occupant, plan, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) ||
                           occupant->key == plan->key;
        }
    }
    return root;
}

const TypePlan *PlanCompiler::request_plan(const PlanKey &key, const MemberContext *member_context) {
    TypePlan **pending_link = find_link(&pending_root_, 1, key);
    if (member_context == nullptr) {
        const TypePlan *published =
            __atomic_load_n(find_link(table_.roots, PlanTable::root_count, key), __ATOMIC_ACQUIRE);
        if (published != nullptr && published->key == key) return published;
        if (*pending_link != nullptr) return *pending_link;
    }
    auto *plan = allocate<TypePlan>();
    auto *context_copy = allocate<MemberContext>(member_context != nullptr ? 1 : 0);
    if (is_out_of_memory_) return nullptr;
    plan->key = key;
    plan->store = &store_;
    if (member_context != nullptr) {
        *context_copy = *member_context;
        plan->member_context = context_copy;
    } else {
        *pending_link = plan;
    }
    *last_link_ = plan;
    last_link_ = &plan->next_pending;
    return plan;
}

const TypePlan *PlanCompiler::request_child(const TypePlan &parent, alvis_type type, size_t child_index,
                                            unsigned child_context) {
    const alvis_type_ops &ops = *parent.type_ops;
    return request_plan({type, child_index < ops.child_count_ ? ops.get_child_(child_index) : nullptr,
                         ops.runtime_ != nullptr ? ops.runtime_ : parent.key.runtime,
                         static_cast<uint16_t>(child_context)});
}

bool PlanCompiler::set_element(TypePlan &plan, alvis_type type) {
    const bool is_held = plan.storage == Storage::in_place || plan.storage == Storage::ops_alternative;
    plan.stride = get_object_size(type);
    plan.element_plan =
        request_child(plan, type, 0, plan.key.context & (is_held ? ~context::interior : context::ownership));
    return plan.stride != 0;
}

void PlanCompiler::add_field(TypePlan &plan, const char *name, alvis_type type, size_t offset) {
    const size_t index = plan.fields.size++;
    plan.fields[index] = {offset, request_child(plan, type, index, plan.key.context), name,
                          static_cast<uint32_t>(__builtin_strlen(name))};
}

bool PlanCompiler::compile_from_ops(TypePlan &plan) {
    const alvis_type_ops &ops = *plan.type_ops;
    if (ops.kind == ALVIS_OPS_OBJECT || ops.kind > ALVIS_OPS_VARIANT) return false;
    if (plan.has_context(context::uncertain | context::foreign)) {
        mark_unsupported(plan, plan.has_context(context::foreign) ? AccessError::foreign_pointer
                                                                  : AccessError::unknown_union_member);
        return true;
    }
    static constexpr Opcode opcodes[] = {Opcode::record, Opcode::sequence, Opcode::text,   Opcode::sequence,
                                         Opcode::map,    Opcode::optional, Opcode::variant};
    plan.opcode = opcodes[ops.kind];
    plan.error = AccessError::none;
    plan.storage = ops.data != nullptr && ops.kind != ALVIS_OPS_MAP ? Storage::ops_data : Storage::ops_iterator;
    if (ops.kind >= ALVIS_OPS_OPTIONAL) plan.storage = Storage::ops_alternative;
    plan.has_const_elements = ops.kind == ALVIS_OPS_SET;
    plan.is_unordered = (ops.flags & ALVIS_OPS_UNORDERED) != 0;
    plan.has_duplicate_keys = (ops.flags & ALVIS_OPS_DUPLICATE_KEYS) != 0;
    if (ops.kind == ALVIS_OPS_VARIANT) {
        plan.fields.data = allocate<FieldPlan>(ops.alternative_count);
        for (size_t index = 0; plan.fields.data != nullptr && index < ops.alternative_count; index++)
            add_field(plan, "", ops.get_element_type(index), 0);
    } else if (!set_element(plan, ops.get_element_type(0))) {
        mark_unsupported(plan, AccessError::incomplete_type);
    } else if (ops.kind == ALVIS_OPS_MAP) {
        plan.key_plan = request_child(plan, ops.get_key_type(), 1, plan.key.context & context::ownership);
    }
    return true;
}

void PlanCompiler::select_type_ops(TypePlan &plan) const {
    // A table passes through arrays and pointers to their elements, and its size shows whether it fits.
    const alvis_type_ops *ops = plan.key.type_ops;
    if (ops != nullptr && plan.size == 0) plan.size = ops->object_size_;
    if (ops != nullptr && ops->object_size_ == plan.size) plan.type_ops = ops;
    for (const Registration *each = store_.get_registrations(); each != nullptr; each = each->next) {
        if (!is_same_type(each->type, plan.type)) continue;
        plan.type_ops = each->type_ops;
        return;
    }
}

void PlanCompiler::compile_class(TypePlan &plan) {
    select_type_ops(plan);
    const bool is_defined = loader::is_record(alvis_type_kind(plan.type));
    if (is_lock_type(plan.key.type)) {
        plan.opcode = Opcode::ignored;
    } else if (is_standard_type(plan.type)) {
        mark_unsupported(plan, is_defined ? AccessError::unknown_layout : AccessError::incomplete_type);
        auto *const volatile layer = compile_standard_type;
        if (layer != nullptr) layer(*this, plan);
    } else if (((plan.type_ops->flags & ALVIS_OPS_DEDUCED_) != 0 && has_state_beyond_elements(plan.type)) ||
               !compile_from_ops(plan)) {
        if (!is_defined) return mark_unsupported(plan, AccessError::incomplete_type);
        if (!compile_list_head(plan)) compile_record(*this, plan);
    }
    const char *name = alvis_type_name(plan.key.type);
    if (alvis_type_kind(plan.key.type) == ALVIS_KIND_STRUCT && *name != 0 && __builtin_strchr(name, '<') == nullptr &&
        loader::scope_of(plan.type).is_global())
        plan.tag = name;
}

void PlanCompiler::compile_enum(TypePlan &plan) {
    const EnumeratorIndex source(plan.type);
    plan.enumerators = {allocate<Enumerator>(source.size()), source.size()};
    if (is_out_of_memory_) return;
    plan.is_sequential = true;
    for (uint32_t index = 0; index < source.size(); index++) {
        const alvis_enumerator enumerator = source[index];
        plan.enumerators[index] = {get_bits(enumerator), enumerator.name, __builtin_strlen(enumerator.name)};
        plan.is_sequential &= plan.enumerators[index].bits.low == plan.enumerators[0].bits.low + index;
    }
    // An enum with no enumerators, such as std::byte, is a distinct integer type.
    plan.opcode = source.size() != 0 ? Opcode::enumeration : Opcode::integer;
    plan.is_scoped = (alvis_type_flags(plan.type) & ALVIS_TYPE_SCOPED) != 0;
    if (AnnotationCursor(plan.type, AnnotationCursor::whole_type).find(AnnotationKind::flags) ||
        are_single_bits(plan.enumerators))
        plan.style = Style::flags;
}

void PlanCompiler::compile_base_type(TypePlan &plan) {
    const alvis_encoding encoding = alvis_type_encoding(plan.type);
    if (plan.number.size == 0) {
        const bool is_integer = encoding == ALVIS_ENCODING_SIGNED || encoding == ALVIS_ENCODING_UNSIGNED;
        plan.layout.capacity = static_cast<size_t>(min<uint64_t>(alvis_type_bits(plan.type), plan.size * 8));
        plan.opcode = is_integer && plan.size > sizeof(UInt128) && plan.size <= max_big_integer_size
                          ? Opcode::big_integer
                          : Opcode::bytes;
        if (encoding == ALVIS_ENCODING_NULLPTR) plan.opcode = Opcode::null;
        return;
    }
    plan.opcode = plan.number.is_float() ? Opcode::floating : Opcode::integer;
    // uint8_t is a number. Only `char` and `char8_t` are text.
    if (plan.size == 1 && *alvis_type_name(plan.type) == 'c') plan.opcode = Opcode::character;
    if (encoding == ALVIS_ENCODING_BOOL) plan.opcode = Opcode::boolean;
    if (encoding == ALVIS_ENCODING_NULLPTR) plan.opcode = Opcode::null;
    if (plan.number.size == plan.size) return;

    // A complex number is a record of two halves, which have no type of their own.
    auto *half = allocate<TypePlan>();
    plan.fields = {allocate<FieldPlan>(2), 2};
    if (is_out_of_memory_) return;
    *half = plan;
    half->fields = {};
    half->size = half->data_size = plan.number.size;
    half->properties = property::has_padding;
    plan.fields[0] = {0, half, ""};
    plan.fields[1] = {half->size, half, ""};
    plan.opcode = Opcode::record;
    plan.style = Style::complex;
}

void PlanCompiler::compile_type(TypePlan &plan) {
    const PlanKey &key = plan.key;
    const unsigned qualifiers = alvis_type_qualifiers(key.type);
    plan.type = alvis_type_resolve(key.type);
    plan.type_ops = &no_type_ops;
    plan.size = get_object_size(plan.type);
    plan.is_const = (qualifiers & ALVIS_CONST) != 0;
    if (plan.type.data == nullptr) return mark_unsupported(plan, AccessError::incomplete_type);
    // In damaged data, an alias may be smaller than the type that it names.
    if (alvis_type_size(key.type) < alvis_type_size(plan.type)) {
        plan.size = 0;
        return mark_unsupported(plan, AccessError::incomplete_type);
    }
    if (plan.virtual_base != nullptr) {
        plan.opcode = Opcode::wrapper;
        plan.storage = Storage::virtual_base;
        if (plan.has_context(context::foreign)) mark_unsupported(plan, AccessError::foreign_pointer);
        if (plan.has_context(context::uncertain)) mark_unsupported(plan, AccessError::unknown_union_member);
        return;
    }
    if (is_foreign_target(key.type.data) && !plan.has_context(context::foreign)) {
        plan.opcode = Opcode::wrapper;
        plan.element_plan =
            request_plan({key.type, nullptr, nullptr, static_cast<uint16_t>(key.context | context::foreign),
                          key.bit_offset, key.bit_size},
                         plan.member_context);
        return;
    }
    const bool is_scalar = describe_number(key.type, key.bit_offset, key.bit_size, plan.number);
    if (plan.has_context(context::is_volatile)) {
        plan.number.is_volatile = true;
        plan.number.is_native = false;
    }
    const alvis_kind kind = alvis_type_kind(plan.type);
    const bool is_bit_field = (key.bit_offset | key.bit_size) != 0;
    if (is_bit_field && (!is_scalar || plan.number.size != plan.size || plan.number.is_float() ||
                         (kind != ALVIS_KIND_BASE && kind != ALVIS_KIND_ENUM)))
        return mark_unsupported(plan, AccessError::incomplete_type);

    if (kind == ALVIS_KIND_BASE && plan.size != 0) return compile_base_type(plan);
    if (kind == ALVIS_KIND_ENUM && is_scalar) return compile_enum(plan);
    if (kind >= ALVIS_KIND_POINTER && kind <= ALVIS_KIND_RVALUE_REFERENCE && is_scalar) return compile_pointer(plan);
    if (kind == ALVIS_KIND_ARRAY || kind == ALVIS_KIND_VECTOR) return compile_array(plan);
    if (loader::is_record(kind) || kind == ALVIS_KIND_FORWARD) return compile_class(plan);
    if (plan.size == 0) return mark_unsupported(plan, AccessError::incomplete_type);
    plan.opcode = Opcode::bytes;
}

} // namespace alvis::runtime
