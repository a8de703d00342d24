// Dynamic types under the Itanium C++ ABI. A vtable pointer points past two words: the distance to the most derived
// object, and its type_info. The converter records each vtable's address with its class, so no RTTI is needed.
#include "loader/abi/itanium.hpp"

#include "loader/core/names.hpp"
#include "loader/core/platform.hpp"

namespace alvis::runtime {
namespace {

constexpr size_t word_size = sizeof(void *);

// A node of a binary trie on the bits of the vtable pointer.
struct DynamicType {
    const Byte *vtable;
    const TypePlan *plan;
    size_t offset;
    const DynamicType *links[2];
};

const DynamicType **find_cache_link(const TypePlan &plan, const Byte *vtable) {
    auto **link = reinterpret_cast<const DynamicType **>(&plan.tables[static_cast<size_t>(TableSlot::dynamic_types)]);
    for (uintptr_t bits = to_integer(vtable) / word_size;; bits >>= 1) {
        const DynamicType *entry = __atomic_load_n(link, __ATOMIC_ACQUIRE);
        if (entry == nullptr || entry->vtable == vtable) return link;
        link = const_cast<const DynamicType **>(&entry->links[bits & 1]);
    }
}

// In a class with virtual bases, their offsets come first in the vtable. Any other word means that it is another one.
alvis_type find_by_address(const alvis_db &db, const Byte *vtable) {
    constexpr size_t max_offset_count = 4096;
    const uintptr_t header = to_integer(vtable) - (2 * word_size);
    const uint64_t key = header - db.load_bias_ - loader::address_base(db.data);
    const uint32_t row = loader::first_above(db.data, format::markers::address, key) - 1;
    const uint64_t distance = key - loader::cell(db.data, format::markers::address, row);
    if (row == loader::no_row || distance % word_size != 0 || distance / word_size > max_offset_count) return {};
    const alvis_type type = loader::type_cell(db.data, format::markers::type, row);
    const auto size = static_cast<size_t>(alvis_type_size(type));
    for (size_t offset = word_size; offset <= distance; offset += word_size)
        if (load<size_t>(to_address(header - offset)) + size > 2 * size) return {};
    return alvis_type_resolve(type);
}

// For a class whose vtable is in a module without data. Only a name of plain identifiers is read: "3Foo", "N2ns3FooE".
[[gnu::noinline]] alvis_type find_by_mangled_name(const void *data, const Byte *vtable) {
    ProbedAddressSpace space;
    const Byte *type_info = load<Byte *>(vtable - word_size);
    // Apple's arm64 sets the top bit of a name that is not unique.
    const uint64_t word = to_integer(type_info != nullptr ? space.load_pointer(type_info + word_size) : nullptr);
    const auto *mangled = reinterpret_cast<const char *>(to_address(static_cast<uintptr_t>(word & INT64_MAX)));
    const auto peek = [&] { return space.is_readable(mangled, 1) ? *mangled : '?'; };
    char name[160];
    format::TextBuffer out(name, sizeof name);
    const bool is_nested = peek() == 'N';
    if (is_nested) mangled++;
    while (format::is_digit(peek())) {
        size_t length = 0;
        for (; format::is_digit(peek()) && length < sizeof name; mangled++)
            length = (length * 10) + static_cast<size_t>(*mangled - '0');
        if (!space.is_readable(mangled, length)) return {};
        if (out.size() != 0) out.put("::");
        out.put(Text{mangled, mangled + length});
        mangled += length;
    }
    if (peek() != (is_nested ? 'E' : 0) || out.overflowed() || out.size() == 0) return {};
    loader::Matches matches;
    loader::look_up_type(data, out.from(0), ALVIS_KIND_STRUCT, matches);
    const alvis_type type{data, matches.best()};
    // A class in an unnamed namespace or in a function also answers to a plain name, and is not this one.
    for (loader::Scope scope = loader::scope_of(type); !scope.is_global(); scope = scope.parent())
        if (scope.is_local() || !format::is_word(*scope.name())) return {};
    return matches.status() == ALVIS_OK && loader::is_record(alvis_type_kind(type)) ? type : alvis_type{};
}

bool open_vtable_module(const Byte *vtable, bool may_lock, alvis_db &db) {
    alvis_open_self(&db);
    if (to_integer(vtable) > to_integer(db.module_) && to_integer(vtable) < db.module_end_) return true;
    db = {};
    if (may_lock) alvis_open_address(&db, vtable);
    return db.module_ != nullptr;
}

[[gnu::noinline]] AccessError resolve_uncached(ValueCursor &cursor, const Byte *vtable, bool may_lock) {
    const TypePlan &base = *cursor.plan;
    ProbedAddressSpace space;
    alvis_db db;
    if (!space.is_readable(add_offset(vtable, 0 - (2 * word_size)), 2 * word_size)) return AccessError::unreadable;
    if (!open_vtable_module(vtable, may_lock, db)) return AccessError::unknown_dynamic_type;
    const auto offset = load<size_t>(vtable - (2 * word_size));
    const Byte *primary = space.load_pointer(add_offset(cursor.address, offset));
    if (to_integer(primary) < to_integer(db.module_) + (2 * word_size) || to_integer(primary) >= db.module_end_ ||
        !space.is_readable(primary - (2 * word_size), 2 * word_size))
        return AccessError::unknown_dynamic_type;

    const bool is_same_module = db.data == base.type.data;
    alvis_type type = is_same_module ? find_by_address(db, primary) : alvis_type{};
    if (type.data == nullptr) type = find_by_mangled_name(base.type.data, primary);
    if (type.data != nullptr && !is_derived_from(type, base.type)) return AccessError::unknown_dynamic_type;
    if (type.data == nullptr && !is_same_module && db.data != nullptr) type = find_by_address(db, primary);
    if (type.data == nullptr) return AccessError::unknown_dynamic_type;

    const auto inherited = static_cast<uint16_t>(base.key.context & context::borrowed);
    const TypePlan *plan =
        is_same_type(type, base.type) ? &base : get_plan(PlanKey{type, nullptr, base.key.runtime, inherited});
    if (plan == nullptr) return AccessError::no_memory;
    cursor = {plan, add_offset(cursor.address, offset)};
    // Another module may be unloaded, and a third take its address.
    auto *entry = is_same_module ? base.store->allocate<DynamicType>() : nullptr;
    if (entry == nullptr) return AccessError::none;
    *entry = {vtable, plan, offset, {}};
    const DynamicType *expected = nullptr;
    __atomic_compare_exchange_n(find_cache_link(base, vtable), &expected, entry, false, __ATOMIC_RELEASE,
                                __ATOMIC_RELAXED);
    return AccessError::none;
}

} // namespace

AccessError find_dynamic_type(ValueCursor &cursor, bool may_lock) {
    const Byte *vtable = load<Byte *>(cursor.address);
    const DynamicType *entry = __atomic_load_n(find_cache_link(*cursor.plan, vtable), __ATOMIC_ACQUIRE);
    if (entry == nullptr || entry->vtable != vtable) return resolve_uncached(cursor, vtable, may_lock);
    cursor = {entry->plan, add_offset(cursor.address, entry->offset)};
    return AccessError::none;
}

bool is_derived_from(alvis_type derived, alvis_type base, unsigned depth) {
    if (is_same_type(alvis_type_resolve(derived), base)) return true;
    alvis_member each;
    for (uint32_t index = 0; depth < loader::max_depth && alvis_base_at(derived, index, &each) == ALVIS_OK; index++)
        if (is_derived_from(each.type, base, depth + 1)) return true;
    return false;
}

Byte *locate_base(alvis_type derived, Byte *object, alvis_type base, unsigned depth) {
    if (is_same_type(alvis_type_resolve(derived), base)) return object;
    Byte *result = nullptr;
    alvis_member each;
    for (uint32_t index = 0; depth < loader::max_depth && alvis_base_at(derived, index, &each) == ALVIS_OK; index++) {
        if (!is_derived_from(each.type, base)) continue;
        auto offset = static_cast<size_t>(each.bit_offset / 8);
        if ((each.flags & ALVIS_MEMBER_VIRTUAL) != 0) offset = load<size_t>(load<Byte *>(object) - offset);
        Byte *found = locate_base(each.type, add_offset(object, offset), base, depth + 1);
        if (found == nullptr || (result != nullptr && found != result)) return nullptr;
        result = found;
    }
    return result;
}

} // namespace alvis::runtime
