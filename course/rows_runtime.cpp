// TEMPORARY: see rows.h.
#include "course/drills/runtime/drills.h"
#include "course/rows.h"

namespace rootwalk::course {

void amend_runtime(std::vector<Exercise>& all) {
  using pipeline::Steps;
  const Step stack_walk{"runtime/steps/walk_stack", "walk_stack", plant<&Steps::walk_stack>};
  const Step copying{"runtime/steps/copy_scan", "copy_and_scan", plant<&Steps::copy_and_scan>};
  const Step stopping{"runtime/steps/stop_thread", "stopping_protocol",
                      plant<&Steps::stopping_protocol>};
  const Mode usual;
  const Mode registers{"--gc-registers=4", {.selection = {.gc_registers = 4}}};

  // clang-format off
  all.insert(std::ranges::find(all, std::string_view("update-roots"), &Exercise::name),
    {"walk-stack", "13-collecting", "Go from frame to frame, and find the slot of each root",
     stack_walk, {.stage = "frame", .modes = {usual, registers}, .drill = drill_walking}});
  all.push_back(
    {"copy-scan", "13-collecting", "Copy every reachable object: write the collector",
     copying, {.stage = "ir", .drill = drill_copying}});
  all.push_back(
    {"stop-thread", "19-threads", "Stop every thread for a collection, whatever it is doing",
     stopping, {.modes = {}, .drill = drill_stopping}});
  // clang-format on
}

}  // namespace rootwalk::course
