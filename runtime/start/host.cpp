#include "runtime/host.h"

#include <unistd.h>
#include <unwind.h>

#include <utility>

#include "runtime/code/modules.h"
#include "runtime/process.h"
#include "runtime/rootwalk.h"
#include "runtime/start/start.h"

extern "C" {
// In abi/entry.S.
[[noreturn]] void rootwalk_call_main(int argc, char** argv, char** environment, void* main);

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

void run_main(void* main, std::span<const std::string> arguments, Options options) {
  auto& [strings, argv] = the<Arguments>();
  strings.assign(arguments.begin(), arguments.end());
  for (std::string& argument : strings) argv.push_back(argument.data());
  argv.push_back(nullptr);

  start_runtime(std::move(options));
  rootwalk_call_main(static_cast<int>(strings.size()), argv.data(), environ, main);
}

}  // namespace rootwalk::runtime
