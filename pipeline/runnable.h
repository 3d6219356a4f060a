// Modules that compile, but must not be run, because they would mean something else if they were.
//
// A module that defines its own `malloc` is one. In an executable the C library would use that too,
// but under `run` the library is there already, and `strdup` would go on using the library's.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "emit/loader.h"
#include "pipeline/compilation.h"

namespace rootwalk::pipeline {

// Whether the C library that the program will get has a symbol.
using IsInLibrary = std::function<bool(const std::string& name)>;
bool is_in_our_library(const std::string& name);  // The one that this process has.

// Throws if the module would mean something else with this system's C library or with our runtime.
// `build -c` doesn't ask this, since its object file may be meant for another system.
void require_runnable(const ir::Module& module,
                      const IsInLibrary& is_in_library = is_in_our_library);

// Throws for what only a native run has, but for functions, which the simulator refuses as it
// links.
void require_simulable(const ir::Module& module);

// Whether even this one module must be linked to be run. Only a linker lays out thread-local
// storage.
bool needs_linker(const ir::Module& module);

// A program may replace these for the libraries too, and then frees with its own `free` what
// `strdup` allocated.
bool is_allocator(std::string_view name);

// These two are for a module that we load ourselves.
void require_no_replacements(
    const Compilation& compilation,
    const std::function<bool(const std::string& name, bool is_function)>& is_in_library);
void require_c_convention(const ir::Module& module, const emit::LoadedImage& image,
                          const std::function<std::uint64_t(emit::SymbolId)>& address_of);

}  // namespace rootwalk::pipeline
