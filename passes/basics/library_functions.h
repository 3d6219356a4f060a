// The functions of the C library that rootwalk knows by name and prototype.
//
// A call of one needs no statepoint if the library can't run the program's code during it. So those
// that take a callback (`qsort`, `bsearch`) or run one (`exit`, `fork`) are not known here. And a
// language's own `remove(list, index)` is not the library's `remove(path)`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "ir/module.h"

namespace rootwalk::passes {

enum class LibraryUse : std::uint8_t {
  Plain,
  // It asks the kernel. Its flags and structs differ from system to system, and a stale pointer
  // makes it fail with EFAULT, not fault.
  SystemCall,
  // It is given a FILE, which may be one that calls the program to read or write (`fopencookie`).
  Stream,
  // It calls the program only after a change to the library's own state: `puts` if `stdout` is
  // such a FILE, `sprintf` if it has been taught a new conversion, `new` if there is a handler.
  Hookable,
};

// The prototype is a letter for the result and one for each parameter: v is void, s i16, i i32,
// l i64, n any integer, f float, d double, p any pointer, and `.` is `...`.
struct LibraryFunction {
  std::string_view name;
  std::string_view prototype;
  LibraryUse use = LibraryUse::Plain;
};

// Sorted by name.
std::span<const LibraryFunction> library_functions();

// Nothing unless the global is a declaration with such a function's name and type.
std::optional<LibraryUse> find_library_function(const ir::Module& module, const ir::Global& global);

// Whether the module names a function that gives the library a callback for later.
bool registers_library_callbacks(const ir::Module& module);

}  // namespace rootwalk::passes
