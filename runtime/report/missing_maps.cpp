#include "runtime/report/missing_maps.h"

#include <cstdio>
#include <utility>

#include "runtime/code/modules.h"
#include "runtime/process.h"
#include "runtime/report/stop.h"

namespace rootwalk::runtime {

void warn_if_stack_maps_are_missing() {
  static bool has_looked = false;
  if (std::exchange(has_looked, true) || is_hosted() || has_any_stack_map()) return;
  std::fputs(
      "rootwalk: warning: this program has no stack maps, so no frame holds a root; was it "
      "linked from LLVM's objects with --gc-sections?\n",
      stderr);
}

void stop_if_stack_maps_are_missing() {
  if (is_hosted() || has_any_stack_map()) return;
  stop(StopStatus::Misuse,
       "rw_patch_call: this program has no stack maps, so no sled can be found; was it linked "
       "from LLVM's objects with --gc-sections?");
}

}  // namespace rootwalk::runtime
