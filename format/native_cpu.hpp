// Which slice of a universal file is this machine's (spec/embedding.md, M10). Freestanding.
#pragma once

#include <stdint.h>

namespace alvis::format {

#ifdef __aarch64__
constexpr uint32_t native_mach_o_cpu = 0x0100'000c;
#else
constexpr uint32_t native_mach_o_cpu = 0x0100'0007;
#endif

} // namespace alvis::format
