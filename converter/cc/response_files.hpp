// `@FILE` arguments, in the syntax that gcc and clang share.
#pragma once

#include "converter/cc/process.hpp"

namespace alvis::cc {

// An `@FILE` that cannot be read stays as it is, for the compiler to complain about.
Words expand_response_files(const Words &arguments);
std::string as_response_file(const Words &arguments);

} // namespace alvis::cc
