// Which drill goes with which step.
//
// This stands apart from the table of exercises, so that the playground, which grades only IR, is
// built without any drill.
#include <algorithm>

#include "course/drills/machine/drills.h"
#include "course/drills/passes/drills.h"
#include "course/drills/runtime/drills.h"
#include "course/drills/sprig/drill.h"
#include "ir/prose.h"

namespace rootwalk::course {

const StepChecks& checks_of(std::string_view function) {
  static constexpr StepChecks all[] = {
      {"find_liveness", drill_liveness},
      {"find_bases", drill_bases},
      {"follow_lane", drill_lanes},
      {"plan_relocations", drill_relocation},
      {"place_polls", drill_polls},
      {"find_previous_slot", drill_previous_slot},
      {"assign_home_slots", drill_slot_assignment},
      {"choose_relocation_record", drill_relocation_records},
      {"choose_register_roots", drill_register_roots},
      {"encode_stack_map", drill_encoding, judge_encoding},
      {"decode_stack_map", drill_decoding, judge_decoding},
      {"walk_stack", drill_walking},
      {"update_roots", drill_root_updates},
      {"copy_and_scan", drill_copying},
      {"find_collecting", drill_may_collect},
      {"generate_ir", drill_front_end},
      {"stopping_protocol", drill_stopping},
      {"place_barriers", drill_barriers},
  };
  const StepChecks* found = std::ranges::find(all, function, &StepChecks::function);
  if (found == std::end(all)) fail_at({}, "the step {} has no drill", function);
  return *found;
}

}  // namespace rootwalk::course
