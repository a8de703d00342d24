#pragma once

#include <map>
#include <string>

#include "converter/program.hpp"
#include "dedup/parallel.hpp"

namespace alvis::btf {

struct Written {
    ByteVector bytes;
    std::map<std::string, uint64_t> losses; // what BTF cannot hold, and how often
};

// What BTF cannot express becomes bytes of the right size, or a declaration: never another layout. See docs/btf.md.
Written write(const Program &program, Jobs jobs);

} // namespace alvis::btf
