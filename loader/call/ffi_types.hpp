// Describes types to libffi. This library uses only the public API, so that it works with libalvis.so too.
//
// libffi knows only structs whose members lie at their natural places. Anything else gets a stand-in: a struct of the
// same size and alignment that the calling convention treats alike.
#pragma once

#include <ffi.h>

#include <alvis/alvis.h>

#include "loader/call/contents.hpp"
#include "loader/call/scratch.hpp"

namespace alvis::call {

enum class Convention : uint8_t { system_v_x86_64, windows_x86_64, aarch64, other };
#if defined(__x86_64__) && (defined(_WIN32) || defined(__CYGWIN__))
constexpr Convention convention = Convention::windows_x86_64;
#elif defined(__x86_64__)
constexpr Convention convention = Convention::system_v_x86_64;
#elif defined(__aarch64__)
constexpr Convention convention = Convention::aarch64;
#else
constexpr Convention convention = Convention::other;
#endif

class FfiTypes {
public:
    explicit FfiTypes(Scratch &scratch) : scratch_(scratch) {}

    // Null if libffi would not pass the type as the compiler does, or if memory ran out.
    ffi_type *of(alvis_type type);
    // After a null: such as "it has a flexible array", or null if it was memory.
    [[nodiscard]] const char *refusal() const { return refusal_; }

private:
    ffi_type *refuse(const char *why) { return refusal_ = why, nullptr; }
    ffi_type *of_number(alvis_type type);
    ffi_type *of_record(alvis_type type);
    ffi_type *by_eightbytes(alvis_type type, const Contents &contents);
    ffi_type *by_members(alvis_type type);
    ffi_type *stand_in(alvis_type type, ffi_type *element, size_t count = 1);

    Scratch &scratch_;
    const char *refusal_ = nullptr;
};

// On x86-64, libffi 3.4.4 overruns the last integer register into the first SSE one when a struct takes one of each.
// This is that argument, which is safe to pass as its two halves; or `count` if there is none.
size_t argument_to_split(const ffi_type &result, ffi_type *const *arguments, size_t count);

} // namespace alvis::call
