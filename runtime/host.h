// The runtime's interface to a *host*: a program, like `rootwalk run`, that loads compiled code
// into its own memory. A linked executable needs none of this.
//
// The host resolves the code's symbols with find_symbol, gives its unwind tables to
// __register_frame, calls add_module, and then run_main. There is one heap in a process, and the
// end of the run ends the process, so a host that must outlive the program forks first.
//
// These functions exist only on a machine that can run the code: see platform.h. The simulator is
// a host too, but comes in by way of system.h and handlers.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/events.h"
#include "runtime/format/global_roots.h"
#include "runtime/process.h"

namespace rootwalk::runtime {

struct LoadedSymbol {
  std::string name;  // Without the @.
  Address address = 0;
  std::size_t size = 0;
};

// The code and its stack maps must stay loaded. Code pages must hold only code and be readable and
// executable, which is how rw_patch_call leaves them.
struct LoadedModule {
  std::span<const std::uint8_t> stack_maps;  // With the functions' real addresses. May be empty.
  std::vector<LoadedSymbol> functions;
  std::vector<LoadedSymbol> variables;
  std::span<const global_roots::Run> global_roots;
  std::span<const std::uint8_t> barrier_note;  // The whole ELF note, if it has one.
};

// The address of a function or variable of rootwalk.h or rootwalk_roots.h, or of
// __gxx_personality_v0 or _Unwind_Resume; null for any other name.
void* find_symbol(std::string_view name);

void add_module(LoadedModule module);

// What the C library calls a constructor with, and `main`.
using Procedure = int (*)(int argc, char** argv, char** environment);

struct EntryPoints {
  std::vector<Procedure> constructors;
  Procedure main = nullptr;
};

// Calls the constructors, then main, and then `exit` with its result, as the C library does.
// Neither stack walks nor exceptions go past this call. `arguments` starts with the program's name.
[[noreturn]] void run_main(const EntryPoints& entry_points, std::span<const std::string> arguments,
                           Options options);

}  // namespace rootwalk::runtime
