#include "pipeline/runnable.h"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "ir/input.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "passes/basics/leaf_calls.h"

namespace rootwalk::pipeline {
namespace {

// These mean the same on every system. The table of library functions lacks them only because they
// call back into the program.
constexpr std::string_view also_portable[] = {"atexit", "bsearch", "exit", "qsort"};
// On every system but Windows, C++ throws exceptions and names functions by one standard.
constexpr std::string_view portable_prefixes[] = {"__cxa_", "__gxx_", "_Unwind_", "_Z"};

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

// A front end builds facts about its own system's C library into the code: the size of a `struct
// stat`, the value of `O_CREAT`, the width of a `long`. We compile every module for x86-64 Linux,
// where those may differ. The module's own code means the same here, and so does a call of `puts`
// or `sqrt`.
void require_portable(const ir::Module& module, const IsInLibrary& is_in_library) {
  if (ir::is_for_x86_64_linux(module.triple)) return;
  for (const ir::Global& global : module.globals) {
    if (global.kind != ir::GlobalKind::Function || global.is_defined()) continue;
    const bool is_the_librarys = !global.name.starts_with("rw_") && is_in_library(global.name);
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

bool is_in_our_library(const std::string& name) {
  return dlsym(RTLD_DEFAULT, name.c_str()) != nullptr;
}

void require_runnable(const ir::Module& module, const IsInLibrary& is_in_library) {
  require_portable(module, is_in_library);
  require_integer_resumes(module);
}

bool needs_linker(const ir::Module& module) {
  return std::ranges::any_of(module.globals, &ir::Global::is_thread_local);
}

void require_simulable(const ir::Module& module) {
  for (const ir::GlobalId id : module.globals.ids()) {
    if (!module.globals[id].is_thread_local) continue;
    fail_at(module.globals[id].position, "unsupported: the thread-local {}, in the simulator",
            ir::global_name(module, id));
  }
  // The simulator's unwinder knows what C++'s personality function does, and calls none.
  for (const ir::Function& function : module.functions) {
    const ir::GlobalId personality =
        function.personality ? module.constants[function.personality].global : ir::GlobalId{};
    if (!personality || !module.globals[personality].is_defined()) continue;
    fail_at(module.globals[personality].position,
            "unsupported: the program's own personality function {}, in the simulator",
            ir::global_name(module, personality));
  }
}

bool is_allocator(std::string_view name) {
  constexpr std::string_view names[] = {
      "malloc",         "calloc",   "realloc", "free",    "aligned_alloc",
      "posix_memalign", "memalign", "valloc",  "pvalloc", "malloc_usable_size"};
  // Those of C++'s `new` and `delete`, but for the forms that only place an object.
  constexpr std::string_view prefixes[] = {"_Znw", "_Zna", "_Zdl", "_Zda"};
  if (name.ends_with("mPv") || name.ends_with("PvS_")) return false;
  return std::ranges::count(names, name) != 0 ||
         std::ranges::count(prefixes, name.substr(0, 4)) != 0;
}

// In an executable, a program's own `malloc` or `opterr` is also the one that the C library uses.
// Here the library is loaded already, and would go on using its own. Any other function, such as a
// language's own `log`, is not called by the library, and so may share a name with one there.
void require_no_replacements(
    const Compilation& compilation,
    const std::function<bool(const std::string& name, bool is_function)>& is_in_library) {
  for (const ir::GlobalId id : compilation.module.globals.ids()) {
    const ir::Global& global = compilation.module.globals[id];
    const emit::Symbol& symbol = compilation.image.symbols[emit::symbol_of(id)];
    const bool is_exported = global.is_defined() && symbol.binding != emit::Binding::Local &&
                             global.visibility != ir::Visibility::Hidden;
    if (!is_exported || global.linkage == ir::Linkage::WeakOdr) continue;
    const bool is_function = symbol.kind == emit::SymbolKind::Function;
    if (is_function && !is_allocator(symbol.name)) continue;
    if (!is_in_library(symbol.name, is_function)) continue;
    fail_at(
        global.position,
        "unsupported: under 'run', the system's libraries would go on using their own {} and not "
        "this one; use 'build', or make this one internal",
        ir::global_name(compilation.module, id));
  }
}

// C code calls `main`, the constructors and the destructors, and expects to find its stack as it
// left it. A `tailcc` function takes its arguments off the stack as it returns.
void require_c_convention(const ir::Module& module, const emit::LoadedImage& image,
                          const std::function<std::uint64_t(emit::SymbolId)>& address_of) {
  std::vector<std::uint64_t> called = image.constructors;
  called.insert(called.end(), image.destructors.begin(), image.destructors.end());
  called.push_back(image.main);
  for (const ir::GlobalId id : module.globals.ids()) {
    const ir::Global& global = module.globals[id];
    if (!global.is_defined() || global.convention != ir::CallingConvention::Tail) continue;
    if (std::ranges::count(called, address_of(emit::symbol_of(id))) == 0) continue;
    fail_at(global.position, "unsupported: {} is called from C, so it can't be 'tailcc'",
            ir::global_name(module, id));
  }
}

}  // namespace rootwalk::pipeline
