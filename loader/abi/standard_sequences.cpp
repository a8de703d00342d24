// Strings, and the containers that keep their elements in arrays.
#include "loader/abi/standard_member.hpp"

namespace alvis::runtime {
namespace {

constexpr size_t word_size = sizeof(void *);

bool set_storage(TypePlan &plan, Storage storage, const StandardMember &data, const StandardMember &size) {
    plan.storage = storage;
    plan.layout.data_offset = data.get_offset();
    plan.layout.size_offset = size.get_offset();
    return data.is_pointer() && size.is_word();
}

// Newton's method finds the inverse of the stride's odd factor, modulo the word size.
void set_stride_inverse(TypePlan &plan) {
    plan.layout.stride_shift = static_cast<uint8_t>(__builtin_ctzll(max<size_t>(plan.stride, 1)));
    const size_t odd_factor = plan.stride >> plan.layout.stride_shift;
    size_t inverse = odd_factor;
    for (int step = 0; step < 5; step++) inverse *= 2 - (odd_factor * inverse);
    plan.layout.stride_inverse = inverse;
}

// Another allocator's memory is not operator new's.
bool has_default_allocator(alvis_type container, uint32_t index) {
    const alvis_type allocator = alvis_type_resolve(get_type_argument(container, index));
    return is_instance_of(allocator, "allocator") && is_standard_type(allocator);
}

bool set_code_unit(PlanCompiler &compiler, TypePlan &plan, alvis_type type) {
    plan.opcode = Opcode::text;
    return compiler.set_element(plan, type) && plan.stride <= 4 && plan.stride != 3;
}

bool resolve_libcxx_string(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember representation = object.find({"__r_", "__rep_"});
    const StandardMember long_data = representation.find({"__l.__data_"});
    const StandardMember short_data = representation.find({"__s.__data_"});
    const StandardMember short_size = representation.find({"__s.__size_"});
    const StandardMember long_flag = representation.find({"__s.__is_long_"});
    if (!short_data || short_size.bit_size != 7 || long_flag.bit_size != 1 ||
        short_size.get_offset() != long_flag.get_offset())
        return false;
    const auto flag_bit =
        static_cast<unsigned>(host_is_big_endian ? 7 - (long_flag.bit_offset % 8) : long_flag.bit_offset % 8);
    plan.layout.element_offset = short_data.get_offset();
    plan.layout.key_offset = long_flag.get_offset();
    plan.layout.long_flag_mask = static_cast<uint8_t>(1U << flag_bit);
    plan.layout.short_size_shift = flag_bit == 0 ? 1 : 0;
    return set_storage(plan, Storage::libcxx_string, long_data, representation.find({"__l.__size_"})) &&
           set_code_unit(compiler, plan, long_data.get_pointee());
}

bool resolve_bit_vector(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember bit_count = object.find({"_M_impl._M_finish._M_offset"});
    plan.layout.key_offset = bit_count.get_offset();
    const alvis_db db{.data = plan.type.data};
    alvis_type boolean = get_type_argument(plan.type, 0);
    // A partial specialisation has its own parameters, of which `bool` is none.
    if (alvis_type_encoding(boolean) != ALVIS_ENCODING_BOOL) alvis_find_type(&db, "bool", &boolean);
    return set_storage(plan, bit_count ? Storage::libstdcxx_bits : Storage::libcxx_bits,
                       object.find({"_M_impl._M_start._M_p", "__begin_"}),
                       object.find({"_M_impl._M_finish._M_p", "__size_"})) &&
           compiler.set_element(plan, boolean);
}

// libstdc++'s iterator is four pointers, and says how long a block is.
bool resolve_libstdcxx_deque(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember start = object.find({"_M_impl._M_start"});
    size_t offset = start.get_offset();
    for (const char *name : {"_M_cur", "_M_first", "_M_last", "_M_node"}) {
        const StandardMember pointer = start.find({name});
        if (!pointer.is_pointer() || pointer.get_offset() != offset) return false;
        offset += word_size;
    }
    const StandardMember current = start.find({"_M_cur"});
    return set_storage(plan, Storage::libstdcxx_deque, current, object.find({"_M_impl._M_finish._M_cur"})) &&
           compiler.set_element(plan, current.get_pointee());
}

} // namespace

bool resolve_string_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const bool is_plain_string =
        Text::of("basic_string<char, std::").compare_start(alvis_type_name(plan.type)) == 0 &&
        (alvis_type_size(plan.type) == 0 ||
         (has_default_allocator(plan.type, 2) &&
          is_instance_of(alvis_type_resolve(get_type_argument(plan.type, 1)), "char_traits")) ||
         __builtin_strstr(alvis_type_name(plan.type), "char_traits<char>, std::allocator<char>") != nullptr);
    const alvis_type_ops *string_ops = plan.key.runtime != nullptr ? plan.key.runtime->get_string_ops() : nullptr;
    if (is_plain_string && string_ops != nullptr && string_ops->object_size_ == plan.size &&
        plan.type_ops->construct == nullptr)
        plan.type_ops = string_ops;

    // clang may only declare the class, or the class of its pointer. Then get_object_size() recognises it, or does not.
    const StandardMember holder = object.find({"_M_dataplus"});
    const bool has_declared_holder = is_plain_string && holder && alvis_type_size(holder.type) == 0 &&
                                     object.find({"_M_string_length"}).get_offset() == word_size;
    if (alvis_type_size(plan.type) == 0 || has_declared_holder) {
        plan.opcode = Opcode::text;
        plan.storage = Storage::pointer_and_size;
        plan.stride = 1;
        plan.layout.size_offset = word_size;
        return plan.is_padded_string = get_object_size(plan.type) != 0;
    }
    const StandardMember data = object.find({"_M_dataplus._M_p"});
    if (!data) return resolve_libcxx_string(compiler, plan, object);
    const StandardMember length = object.find({"_M_string_length"});
    if (!length && plan.size != word_size) return false;
    plan.is_padded_string = is_plain_string && data.get_offset() == 0 && length.get_offset() == word_size;
    return set_storage(plan, length ? Storage::pointer_and_size : Storage::copy_on_write_string, data,
                       length ? length : data) &&
           set_code_unit(compiler, plan, data.get_pointee());
}

bool resolve_string_view_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember data = object.find({"_M_str", "__data_"});
    plan.style = Style::view;
    return set_storage(plan, Storage::pointer_and_size, data, object.find({"_M_len", "__size_"})) &&
           set_code_unit(compiler, plan, data.get_pointee());
}

bool resolve_span_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    const StandardMember data = object.find({"_M_ptr", "__data_"});
    const StandardMember size = object.find({"_M_extent._M_extent_value", "__size_"});
    plan.opcode = Opcode::sequence;
    plan.style = Style::view;
    if (!set_storage(plan, size ? Storage::pointer_and_size : Storage::fixed_span, data, size ? size : data))
        return false;
    plan.layout.capacity = static_cast<size_t>(parse_name_argument(plan.type, ", "));
    return (size || plan.layout.capacity != unbounded) && compiler.set_element(plan, data.get_pointee());
}

bool resolve_vector_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    plan.opcode = Opcode::sequence;
    if (Text::of("vector<bool,").compare_start(alvis_type_name(plan.type)) == 0)
        return resolve_bit_vector(compiler, plan, object);
    const StandardMember begin = object.find({"_M_impl._M_start", "__begin_", "__layout_.__begin_"});
    const StandardMember end = object.find({"_M_impl._M_finish", "__end_", "__layout_.__end_", "__layout_.__size_"});
    const StandardMember capacity =
        object.find({"_M_impl._M_end_of_storage", "__end_cap_", "__cap_", "__layout_.__capacity_"});
    plan.layout.key_offset = capacity.get_offset();
    if (!set_storage(plan, end.is_pointer() ? Storage::pointer_range : Storage::pointer_and_size, begin, end) ||
        !compiler.set_element(plan, begin.get_pointee()))
        return false;
    set_stride_inverse(plan);
    plan.is_plain_vector =
        end.is_pointer() && capacity.is_pointer() && plan.size == 3 * word_size && has_default_allocator(plan.type, 1);
    return true;
}

bool resolve_array_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    plan.opcode = Opcode::sequence;
    if (parse_name_argument(plan.type, ", ") == 0) {
        plan.opcode = Opcode::record;
        plan.style = Style::tuple;
        return true;
    }
    const StandardMember elements = object.find({"_M_elems", "__elems_"});
    const alvis_type array = alvis_type_resolve(elements.type);
    if (alvis_type_kind(array) != ALVIS_KIND_ARRAY || !compiler.set_element(plan, alvis_type_target(array)))
        return false;
    plan.layout.capacity = static_cast<size_t>(alvis_type_length(array));
    // All of its characters count, as they do for operator==.
    if (plan.stride == 1 && is_instance_of(alvis_type_resolve(alvis_type_target(array)), "char")) {
        plan.opcode = Opcode::text;
        plan.length = plan.has_context(context::string) ? Length::terminated : Length::trimmed;
    }
    return elements.get_offset() == 0 && plan.layout.capacity <= plan.size / plan.stride;
}

bool resolve_deque_layout(PlanCompiler &compiler, TypePlan &plan, const StandardMember &object) {
    plan.opcode = Opcode::sequence;
    if (object.find({"_M_impl"})) return resolve_libstdcxx_deque(compiler, plan, object);
    // The data lacks libc++'s block length, so the type's own iterator is better.
    if (plan.type_ops->kind != ALVIS_OPS_OBJECT) return false;
    const StandardMember blocks = object.find({"__map_.__begin_"});
    const StandardMember blocks_end = object.find({"__map_.__end_"});
    const StandardMember start = object.find({"__start_"});
    plan.layout.key_offset = start.get_offset();
    plan.layout.element_offset = blocks_end.get_offset();
    if (!start.is_word() || !blocks_end.is_pointer() ||
        !set_storage(plan, Storage::libcxx_deque, blocks, object.find({"__size_"})) ||
        !compiler.set_element(plan, StandardMember{blocks.get_pointee()}.get_pointee()))
        return false;
    plan.layout.capacity = plan.stride < 256 ? 4096 / plan.stride : 16;
    return true;
}

bool resolve_bitset_layout(PlanCompiler &, TypePlan &plan, const StandardMember &object) {
    const uint64_t bit_count = parse_name_argument(plan.type, "<");
    const StandardMember words = object.find({"_M_w", "__first_"});
    if (bit_count == 0) {
        plan.opcode = Opcode::record;
        plan.style = Style::tuple;
        return true;
    }
    const alvis_type array = alvis_type_resolve(words.type);
    plan.opcode = Opcode::bytes;
    plan.style = Style::bitset;
    plan.stride = static_cast<size_t>(
        alvis_type_size(alvis_type_kind(array) == ALVIS_KIND_ARRAY ? alvis_type_target(array) : array));
    plan.layout.capacity = static_cast<size_t>(bit_count);
    return plan.stride != 0 && words.get_offset() == 0 && plan.size % plan.stride == 0 &&
           bit_count <= uint64_t{plan.size} * 8;
}

} // namespace alvis::runtime
