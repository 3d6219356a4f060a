#include "runtime/report/missing_maps.h"

#include <cstdio>
#include <optional>
#include <string>
#include <utility>

#include "runtime/code/modules.h"
#include "runtime/process.h"
#include "runtime/report/stop.h"

namespace rootwalk::runtime {

void stop_if_stack_maps_are_unreadable() {
  if (const std::optional<std::string> problem = problem_with_stack_maps()) {
    stop(StopStatus::Misuse, *problem);
  }
}

// Linkers discard LLVM's section without a word.
void warn_if_stack_maps_are_missing() {
  static bool has_looked = false;
  if (std::exchange(has_looked, true) || is_hosted() || has_any_stack_map()) return;
  std::fputs(
      "rootwalk: warning: this program has no stack maps, so no frame holds a root; was it "
      "linked from LLVM's objects with --gc-sections?\n",
      stderr);
}

}  // namespace rootwalk::runtime
