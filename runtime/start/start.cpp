#include "runtime/start/start.h"

#include <utility>

#include "runtime/heap/heap.h"
#include "runtime/host.h"
#include "runtime/process.h"
#include "runtime/report/log.h"
#include "runtime/start/signals.h"

namespace rootwalk::runtime {

// A weak reference doesn't make the linker take host.cpp out of the archive, so this is null unless
// something else in the program uses the host interface.
[[gnu::weak]] void add_module(LoadedModule module);  // NOLINT(readability-redundant-declaration)

namespace {

// Runs before the program's own constructors, which may allocate.
[[gnu::constructor(101)]] void start_executable() {
  if (!is_hosted()) start_runtime(options_from_environment());
}

}  // namespace

bool is_hosted() { return &add_module != nullptr; }

void start_runtime(Options chosen) {
  if (chosen.log) {
    chosen.hooks.sink = [log = make_log(), sink = chosen.hooks.sink](const Event& event) {
      log(event);
      if (sink) sink(event);
    };
  }
  the<Options>() = std::move(chosen);
  rest_poll_flag();
  catch_fatal_signals();
}

}  // namespace rootwalk::runtime
