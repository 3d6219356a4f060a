#include "runtime/start/start.h"

#include <unistd.h>

#include <utility>

#include "runtime/heap/heap.h"
#include "runtime/host.h"
#include "runtime/process.h"
#include "runtime/report/log.h"
#include "runtime/stack/thread.h"
#include "runtime/start/signals.h"

extern "C" void* __libc_stack_end;

namespace rootwalk::runtime {

// A weak reference doesn't make the linker take host.cpp out of the archive, so this is null unless
// something else in the program uses the host interface.
[[gnu::weak]] void add_module(LoadedModule module);  // NOLINT(readability-redundant-declaration)

namespace {

constinit bool has_started = false;

// The system calls the constructors of low priority first, and programs may use those from 101 up.
// The compilers warn of a lower one, so this is put in its section by hand.
void start_executable() {
  if (is_hosted() || has_started) return;
  // The process's first frame is in _start, which has pushed two words since it set this.
  constexpr Address first_frame_bytes = 64;
  rootwalk_stack_base = reinterpret_cast<Address>(__libc_stack_end) - first_frame_bytes;
  start_runtime(options_from_environment());
  // What is in .preinit_array runs before there is an environment. Then this must be done again.
  has_started = environ != nullptr;
}

[[gnu::used, gnu::section(".init_array.00000")]] constexpr auto first_constructor =
    &start_executable;

}  // namespace

bool is_hosted() { return &add_module != nullptr; }

// A shared library's constructors run even before ours.
void start_in_this_thread() {
  start_executable();
  make_room_for_reports();
}

void start_runtime(Options chosen) {
  if (chosen.log) {
    chosen.hooks.sink = [log = make_log(), sink = chosen.hooks.sink](const Event& event) {
      log(event);
      if (sink) sink(event);
    };
  }
  the<Options>() = std::move(chosen);
  apply_options_to_heap();
  catch_fatal_signals();
}

}  // namespace rootwalk::runtime
