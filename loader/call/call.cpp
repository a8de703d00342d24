#include <alvis/call.h>

#include <stdio.h>

#include "loader/call/ffi_types.hpp"
#include "loader/support/same_type.hpp"

namespace alvis::call {
namespace {

using Code = void (*)();
using runtime::is_interchangeable;

alvis_status fail(alvis_error *error, alvis_status status, const char *where = "", const char *why = nullptr) {
    if (error == nullptr) return status;
    *error = {.status = status};
    snprintf(error->path, sizeof error->path, "%s", where);
    snprintf(error->message, sizeof error->message, "%s%s%s", where, *where != 0 ? ": " : "",
             why != nullptr ? why : alvis_status_text(status));
    return status;
}

class Call {
public:
    Call(alvis_type function, alvis_symbol symbol, alvis_error *error)
        : function_(function), symbol_(symbol), error_(error) {}

    alvis_status make(Code code, const alvis_value *arguments, size_t count, const alvis_value *result) {
        uint32_t fixed = alvis_parameter_count(function_);
        const unsigned flags = alvis_type_flags(function_);
        const bool is_variadic = (flags & ALVIS_TYPE_VARIADIC) != 0;
        if ((flags & ALVIS_TYPE_UNPROTOTYPED) != 0 && count + fixed != 0)
            return fail(error_, ALVIS_UNSAFE, "", "the function has no prototype");
        if (count < fixed || (count > fixed && !is_variadic) || count > UINT16_MAX)
            return fail(error_, ALVIS_OUT_OF_RANGE, "", count < fixed ? "too few arguments" : "too many arguments");
        types_ = scratch_.allocate<ffi_type *>(count + 1);
        values_ = scratch_.allocate<void *>(count + 1);
        if (types_ == nullptr || values_ == nullptr) return fail(error_, ALVIS_NO_MEMORY);
        for (uint32_t index = 0; index < count; index++)
            if (const alvis_status status = pass(index, arguments[index])) return refuse_argument(index, status);

        const alvis_type returned = alvis_type_target(function_);
        ffi_type *result_type = described_.of(returned);
        if (result_type == nullptr) return fail(error_, status_of_refusal(), "result", described_.refusal());
        if (const alvis_status status = result != nullptr ? check_result(*result, returned) : ALVIS_OK)
            return fail(error_, status, "result");
        if (const size_t index = argument_to_split(*result_type, types_, count); index != count) {
            split(index, count++);
            if (index < fixed) fixed++;
        }
        ffi_cif interface;
        const auto total = static_cast<unsigned>(count);
        if ((is_variadic ? ffi_prep_cif_var(&interface, FFI_DEFAULT_ABI, fixed, total, result_type, types_)
                         : ffi_prep_cif(&interface, FFI_DEFAULT_ABI, total, result_type, types_)) != FFI_OK)
            return fail(error_, ALVIS_UNSAFE, "", "libffi cannot make this call");
        auto *bytes = scratch_.allocate<unsigned char>(result_type->size + (2 * sizeof(ffi_arg)));
        if (bytes == nullptr) return fail(error_, ALVIS_NO_MEMORY);
        ffi_call(&interface, code, bytes, values_);
        if (result != nullptr)
            __builtin_memcpy(result->address, bytes + padding_before(*result_type),
                             static_cast<size_t>(alvis_type_size(result->type)));
        return fail(error_, ALVIS_OK);
    }

private:
    [[nodiscard]] alvis_status status_of_refusal() const {
        return described_.refusal() != nullptr ? ALVIS_UNSAFE : ALVIS_NO_MEMORY;
    }

    void split(size_t index, size_t count) {
        for (size_t at = count; at > index; at--) {
            types_[at] = types_[at - 1];
            values_[at] = values_[at - 1];
        }
        types_[index] = &ffi_type_uint64;
        types_[index + 1] = &ffi_type_double;
        values_[index + 1] = static_cast<uint64_t *>(values_[index]) + 1;
    }

    // libffi widens a narrow integer result to a register.
    static size_t padding_before(const ffi_type &type) {
        const bool is_integer = type.type >= FFI_TYPE_UINT8 && type.type <= FFI_TYPE_SINT64;
        return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ && is_integer && type.size < sizeof(ffi_arg)
                   ? sizeof(ffi_arg) - type.size
                   : 0;
    }

    static bool is_reference(alvis_type type) {
        const alvis_kind kind = alvis_type_kind(alvis_type_resolve(type));
        return kind == ALVIS_KIND_REFERENCE || kind == ALVIS_KIND_RVALUE_REFERENCE;
    }
    static bool is_const(const alvis_value &value) {
        return (value.flags & ALVIS_VALUE_CONST) != 0 || (alvis_type_qualifiers(value.type) & ALVIS_CONST) != 0;
    }

    static alvis_status check_result(const alvis_value &result, alvis_type returned) {
        if (const alvis_status status = alvis_value_status(result)) return status;
        // A reference is returned as a pointer.
        const alvis_type given = alvis_type_resolve(result.type);
        const bool fits =
            is_reference(returned)
                ? alvis_type_kind(given) == ALVIS_KIND_POINTER &&
                      is_interchangeable(alvis_type_target(given), alvis_type_target(alvis_type_resolve(returned)))
                : is_interchangeable(given, returned);
        if (!fits || result.bit_size != 0) return ALVIS_WRONG_KIND;
        return is_const(result) && (result.flags & ALVIS_VALUE_UNLOCKED) == 0 ? ALVIS_READ_ONLY : ALVIS_OK;
    }

    template <class Scalar>
    alvis_status pass_scalar(uint32_t index, ffi_type &type, Scalar scalar) {
        auto *stored = scratch_.allocate<Scalar>(1);
        if (stored == nullptr) return ALVIS_NO_MEMORY;
        *stored = scalar;
        types_[index] = &type;
        values_[index] = static_cast<void *>(stored);
        return ALVIS_OK;
    }

    alvis_status pass(uint32_t index, const alvis_value &argument) {
        if (const alvis_status status = alvis_value_status(argument)) return status;
        alvis_type type;
        if (alvis_parameter_at(function_, index, &type) != ALVIS_OK) return pass_extra(index, argument);
        if (!is_reference(type)) return pass_as(index, type, argument);
        const alvis_type referred = alvis_type_target(alvis_type_resolve(type));
        if (!is_interchangeable(referred, argument.type) || argument.bit_size != 0) return ALVIS_WRONG_KIND;
        if (is_const(argument) && (alvis_type_qualifiers(referred) & ALVIS_CONST) == 0) return ALVIS_READ_ONLY;
        return pass_scalar(index, ffi_type_pointer, argument.address);
    }

    alvis_status pass_as(uint32_t index, alvis_type type, const alvis_value &argument) {
        types_[index] = described_.of(type);
        if (types_[index] == nullptr) return status_of_refusal();
        // libffi reads whole registers.
        values_[index] = scratch_.allocate(1, static_cast<size_t>(alvis_type_size(type)) + sizeof(ffi_arg));
        if (values_[index] == nullptr) return ALVIS_NO_MEMORY;
        return alvis_set_value(alvis_value_unlock(alvis_value_of(type, values_[index])), "", argument);
    }

    // With C's default promotions.
    alvis_status pass_extra(uint32_t index, const alvis_value &argument) {
        const alvis_type type = alvis_type_resolve(argument.type);
        const alvis_encoding encoding = alvis_type_encoding(type);
        if (alvis_type_kind(type) == ALVIS_KIND_ARRAY || alvis_type_kind(type) == ALVIS_KIND_FUNCTION)
            return pass_scalar(index, ffi_type_pointer, argument.address);
        const bool is_real = encoding != ALVIS_ENCODING_NONE && (alvis_type_flags(type) & ALVIS_TYPE_COMPLEX) == 0;
        if (double real = 0; is_real && encoding == ALVIS_ENCODING_FLOAT && alvis_type_size(type) == sizeof(float)) {
            const alvis_status status = alvis_get_double(argument, "", &real);
            return status != ALVIS_OK ? status : pass_scalar(index, ffi_type_double, real);
        }
        if (int64_t whole = 0; is_real && encoding < ALVIS_ENCODING_FLOAT && alvis_type_size(type) < sizeof(int)) {
            const alvis_status status = alvis_get_int(argument, "", &whole);
            return status != ALVIS_OK ? status : pass_scalar(index, ffi_type_sint, static_cast<int>(whole));
        }
        return pass_as(index, type, argument);
    }

    alvis_status refuse_argument(uint32_t index, alvis_status status) {
        char where[160];
        const char *name = alvis_parameter_name(symbol_, index);
        snprintf(where, sizeof where, *name != 0 ? "argument %u (%s)" : "argument %u%s", index + 1, name);
        return fail(error_, status, where,
                    status == ALVIS_WRONG_KIND ? "its type does not convert to the parameter's" : described_.refusal());
    }

    alvis_type function_;
    alvis_symbol symbol_;
    alvis_error *error_;
    Scratch scratch_;
    FfiTypes described_{scratch_};
    ffi_type **types_ = nullptr;
    void **values_ = nullptr;
};

// Finds the function at an address, if it is in a database. A clone or a cold part is found under its function's name,
// but is not where that function starts.
alvis_status find_entry(Code code, alvis_db &db, alvis_symbol &function, alvis_error *error) {
    const auto *address = reinterpret_cast<const void *>(code);
    if (const alvis_status status = alvis_open_address(&db, address)) return fail(error, status);
    if (const alvis_status status = alvis_find_pointer(&db, address, &function, nullptr)) return fail(error, status);
    void *entry = nullptr;
    if (alvis_symbol_pointer(&db, function, &entry) == ALVIS_OK && entry == address &&
        (alvis_symbol_flags(function) & (ALVIS_SYMBOL_NO_CALL | ALVIS_SYMBOL_FUNCTION)) == ALVIS_SYMBOL_FUNCTION)
        return ALVIS_OK;
    return fail(error, ALVIS_UNSAFE, "", "it is not the start of a function with the standard calling convention");
}

} // namespace
} // namespace alvis::call

using namespace alvis::call;

alvis_status alvis_call(const alvis_db *db, alvis_symbol function, const alvis_value *arguments, size_t count,
                        const alvis_value *result, alvis_error *error) {
    const alvis_type type = alvis_type_resolve(alvis_symbol_type(function));
    if (const alvis_status status = alvis_type_status(type)) return fail(error, status);
    if (alvis_type_kind(type) != ALVIS_KIND_FUNCTION) return fail(error, ALVIS_WRONG_KIND, "", "it is not a function");
    if ((alvis_symbol_flags(function) & ALVIS_SYMBOL_NO_CALL) != 0)
        return fail(error, ALVIS_UNSAFE, "", "its code does not follow the standard calling convention");
    void *entry = nullptr;
    if (const alvis_status status = alvis_symbol_pointer(db, function, &entry))
        return fail(error, status, "", "it has no code of its own here: it is external, inlined, cloned or removed");
    return Call(type, function, error).make(reinterpret_cast<Code>(entry), arguments, count, result);
}

alvis_status alvis_call_address(void (*address)(void), const alvis_value *arguments, size_t count,
                                const alvis_value *result, alvis_error *error) {
    alvis_db db;
    alvis_symbol function;
    if (const alvis_status status = find_entry(address, db, function, error)) return status;
    return alvis_call(&db, function, arguments, count, result, error);
}

alvis_status alvis_call_pointer(alvis_value pointer, const alvis_value *arguments, size_t count,
                                const alvis_value *result, alvis_error *error) {
    if (const alvis_status status = alvis_value_status(pointer)) return fail(error, status);
    const alvis_type outer = alvis_type_resolve(pointer.type);
    const alvis_type type = alvis_type_resolve(alvis_type_target(outer));
    if (alvis_type_kind(outer) != ALVIS_KIND_POINTER || alvis_type_kind(type) != ALVIS_KIND_FUNCTION)
        return fail(error, ALVIS_WRONG_KIND, "", "it is not a pointer to a function");
    if ((pointer.flags & (ALVIS_VALUE_VIEW | ALVIS_VALUE_UNCERTAIN)) != 0) return fail(error, ALVIS_UNSAFE);
    Code code = nullptr;
    __builtin_memcpy(static_cast<void *>(&code), pointer.address, sizeof code);
    if (code == nullptr) return fail(error, ALVIS_NULL_POINTER);
    alvis_db db;
    alvis_symbol function{};
    if (find_entry(code, db, function, error) == ALVIS_UNSAFE) return ALVIS_UNSAFE;
    return Call(type, function, error).make(code, arguments, count, result);
}
