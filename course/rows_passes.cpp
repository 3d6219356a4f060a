// TEMPORARY: see rows.h.
#include "course/drills/passes/drills.h"
#include "course/rows.h"
namespace rootwalk::course {
void amend_passes(std::vector<Exercise>& all) {
  const auto drill_only = [&](std::string_view name, Drill drill) {
    Grading& grading = row(all, name).grading;
    grading.drill = drill;
    grading.judge = nullptr;
    grading.coach = nullptr;
  };
  drill_only("liveness", drill_liveness);
  drill_only("hunt-back-edge", drill_liveness);
  drill_only("bases", drill_bases);
  drill_only("hunt-derived", drill_bases);
  drill_only("lanes", drill_lanes);
  drill_only("relocation", drill_relocation);
  drill_only("hunt-unwind", drill_relocation);
  drill_only("polls", drill_polls);
  drill_only("may-collect", drill_may_collect);

  constexpr Step barrier_placement{"passes/steps/barrier_placement", "place_barriers",
                                   plant<&pipeline::Steps::place_barriers>};
  const Mode generational{"--collector=generational",
                          {.collector = pipeline::Collector::Generational}};
  all.push_back({"barriers",
                 "20-generations",
                 "Decide which stores need a write barrier",
                 barrier_placement,
                 {.stage = "barriers", .modes = {generational}, .drill = drill_barriers}});
}
}  // namespace rootwalk::course
