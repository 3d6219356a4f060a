#include "driver/run/runnable.h"

#include <dlfcn.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "ir/fail.h"
#include "ir/printer.h"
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

// A front end works its own system's C library into the code: the size of a `struct stat`, the
// value of `O_CREAT`, the width of a `long`. We compile every module for x86-64 Linux, where those
// may differ. The module's own code means the same here, and so does a call of `puts` or `sqrt`.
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

// A record doesn't give the types of its deopt values, so the runtime passes them all in integer
// registers to the function that it resumes in.
void require_integer_resume(const ir::Module& module, const ir::Function& function,
                            ir::ValueId call) {
  const std::span<const ir::ValueId> arguments = function.call_operands(call).arguments;
  if (arguments.empty() || !arguments[0].is_constant()) return;
  const ir::GlobalId resume = module.constants[arguments[0]].global;
  if (!resume || module.globals[resume].kind != ir::GlobalKind::Function) return;
  for (const ir::TypeId parameter : module.types[module.globals[resume].type].members) {
    if (module.types[parameter].is_scalar() && !module.types[parameter].is_floating()) continue;
    fail_at(function[call].position,
            "unsupported: deoptimizing to {}, which takes more than integers and pointers",
            ir::global_name(module, resume));
  }
}

void require_integer_resumes(const ir::Module& module) {
  const ir::GlobalId runtimes = module.find_global("__llvm_deoptimize");
  if (runtimes && module.globals[runtimes].is_defined()) return;
  for (const ir::Function& function : module.functions) {
    for (const ir::BlockId block : function.layout) {
      for (const ir::ValueId id : function.blocks[block].instructions) {
        const ir::GlobalId callee =
            function[id].is_call() ? ir::direct_callee(module, function, id) : ir::GlobalId{};
        if (!callee) continue;
        if (callee == runtimes || module.globals[callee].intrinsic == ir::Intrinsic::Deoptimize) {
          require_integer_resume(module, function, id);
        }
      }
    }
  }
}

}  // namespace

void require_runnable(const ir::Module& module) {
  require_portable(module);
  require_integer_resumes(module);
}

}  // namespace rootwalk::driver
