// Finding the system's C++ compiler, which links executables and compiles answers to exercises.
#pragma once

#include <string>

namespace rootwalk::driver {

// The first of `c++`, `g++` and `clang++` that is in PATH. If none is, this gives `c++`, so that
// the attempt to run it can name what is missing.
std::string cxx_compiler();

}  // namespace rootwalk::driver
