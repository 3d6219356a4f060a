// Every replaceable algorithm in one place, each defaulting to ours.
//
// A planted bug or a learner's exercise is a Steps with one member changed. The stages call
// whichever function they are given, and know nothing of bugs or exercises.
#pragma once

#include <span>
#include <string_view>

#include "emit/code_tables.h"
#include "isel/selection.h"
#include "passes/place_safepoints.h"
#include "passes/rewrite_statepoints.h"
#include "passes/steps/may_collect.h"
#include "runtime/host.h"

namespace rootwalk::pipeline {

struct Steps {
  steps::PlacePolls place_polls = steps::place_polls;
  steps::FindCollecting find_collecting = steps::find_collecting;
  passes::RewriteSteps rewriting;
  isel::Steps selection;
  emit::Steps emission;
  steps::DecodeStackMap decode_stack_map = steps::decode_stack_map;
  steps::UpdateRoots update_roots = steps::update_roots;
};

// A classic compiler bug, to plant with --sabotage. It is a wrong implementation of one step. The
// program compiles without complaint and may well run, until an object moves at the wrong moment.
struct Bug {
  std::string_view name;
  std::string_view description;
  void (*plant)(Steps& steps);
};

std::span<const Bug> bugs();

}  // namespace rootwalk::pipeline
