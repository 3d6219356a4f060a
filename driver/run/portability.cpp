#include "driver/run/portability.h"

#include <dlfcn.h>

#include <algorithm>
#include <string_view>

#include "ir/fail.h"
#include "ir/target.h"
#include "passes/basics/library_functions.h"

namespace rootwalk::driver {
namespace {

// These run callbacks, so the table of library functions leaves them out.
constexpr std::string_view also_portable[] = {"atexit", "bsearch", "exit", "qsort"};
// C++ throws and names its functions by one standard on all but Windows.
constexpr std::string_view portable_prefixes[] = {"__cxa_", "__gxx_", "_Unwind_", "_ZT"};

bool is_portable(const ir::Module& module, const ir::Global& function) {
  // Even `printf` differs there, where `%ld` reads 32 bits.
  if (ir::is_for_windows(module.triple)) return false;
  if (const auto use = passes::find_library_function(module, function)) {
    return use != passes::LibraryUse::SystemCall;
  }
  const auto starts_name = [&](std::string_view prefix) {
    return function.name.starts_with(prefix);
  };
  return std::ranges::count(also_portable, function.name) != 0 ||
         std::ranges::any_of(portable_prefixes, starts_name);
}

}  // namespace

void require_portable(const ir::Module& module) {
  if (ir::is_for_x86_64_linux(module.triple)) return;
  for (const ir::Global& global : module.globals) {
    if (global.kind != ir::GlobalKind::Function || global.is_defined()) continue;
    const bool is_the_librarys =
        !global.name.starts_with("rw_") && dlsym(RTLD_DEFAULT, global.name.c_str()) != nullptr;
    if (!is_the_librarys || is_portable(module, global)) continue;
    fail_at(global.position,
            "unsupported: this module was made for '{}', whose @{} may not be the same as x86-64 "
            "Linux's; make it again with --target=x86_64-linux-gnu",
            module.triple, global.name);
  }
}

}  // namespace rootwalk::driver
