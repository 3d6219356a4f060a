// The functions of host.h. Nothing else is in this file, so the linker takes it out of the archive
// only for a host, and that is how `is_hosted` (code/modules.cpp) knows that there is one.
#include "runtime/host.h"

#include <unistd.h>
#include <unwind.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "runtime/code/modules.h"
#include "runtime/process.h"
#include "runtime/rootwalk.h"
#include "runtime/rootwalk_roots.h"

extern "C" {
void rw_call_foreign();  // In threads/doors.S.
// In abi/entry.S.
int rootwalk_call_program(int argc, char** argv, char** environment, void* procedure);

_Unwind_Reason_Code __gxx_personality_v0(int, _Unwind_Action, _Unwind_Exception_Class,
                                         _Unwind_Exception*, _Unwind_Context*);
}

namespace rootwalk::runtime {
namespace {

struct Symbol {
  template <typename T>
  Symbol(std::string_view name, T* address)
      : name(name), address(reinterpret_cast<Address>(address)) {}

  std::string_view name;
  Address address;
};

// A program may keep argv until it exits.
struct Arguments {
  std::vector<std::string> strings;
  std::vector<char*> pointers;
};

}  // namespace

void* find_symbol(std::string_view name) {
  const Symbol symbols[] = {
      {"rw_alloc", &rw_alloc},
      {"rw_collect", &rw_collect},
      {"rw_safepoint", &rw_safepoint},
      {"rw_poll_requested", &rw_poll_requested},
      {"rw_add_root", &rw_add_root},
      {"rw_remove_root", &rw_remove_root},
      {"rw_set_value_format", &rw_set_value_format},
      {"rw_update_roots", &rw_update_roots},
      {"rw_update_all_roots", &rw_update_all_roots},
      {"rw_call_foreign", &rw_call_foreign},
      {"rw_call_blocking", &rw_call_blocking},
      {"rw_suspend", &rw_suspend},
      {"rw_remove_stack", &rw_remove_stack},
      {"rw_old_space", &rw_old_space},
      {"rw_remember", &rw_remember},
      {"rw_audit_store", &rw_audit_store},
      {"rw_print_i64", &rw_print_i64},
      {"rw_print_f64", &rw_print_f64},
      {"rw_throw", &rw_throw},
      {"rw_catch", &rw_catch},
      {"rw_print_deopt_state", &rw_print_deopt_state},
      {"rw_patch_call", &rw_patch_call},
      {"__llvm_deoptimize", &__llvm_deoptimize},
      {"__gxx_personality_v0", &__gxx_personality_v0},
      {"_Unwind_Resume", &_Unwind_Resume},
  };
  for (const Symbol& symbol : symbols) {
    if (symbol.name == name) return reinterpret_cast<void*>(symbol.address);
  }
  return nullptr;
}

void add_module(LoadedModule module) { add_hosted_module(std::move(module)); }

void run_main(const EntryPoints& entry_points, std::span<const std::string> arguments,
              Options options) {
  auto& [strings, argv] = the<Arguments>();
  strings.assign(arguments.begin(), arguments.end());
  for (std::string& argument : strings) argv.push_back(argument.data());
  argv.push_back(nullptr);

  // `error` and `assert` print these.
  program_invocation_name = argv[0];
  program_invocation_short_name = argv[0] + (strings[0].rfind('/') + 1);

  start_runtime(std::move(options));
  const auto call = [argv = argv.data()](auto procedure, int first_argument) {
    return rootwalk_call_program(first_argument, argv, environ, reinterpret_cast<void*>(procedure));
  };
  const auto argc = static_cast<int>(arguments.size());
  errno = 0;
  for (const Procedure constructor : entry_points.constructors) call(constructor, argc);
  call(&std::exit, call(entry_points.main, argc));
  std::abort();
}

}  // namespace rootwalk::runtime
