// The pipeline: from the text of a module to an image, one stage after another.
//
//     parse -> verify-input -> the passes -> ( select -> allocate -> emit )* -> finish
//                                              one function at a time
//
// For NVPTX the input goes straight to `write-ptx`, and the result is text.
//
// pipeline.cpp has the table of stages, and the one place where a stage is run, timed, checked and
// kept for looking at.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emit/code_tables.h"
#include "isel/selection.h"
#include "passes/place_safepoints.h"
#include "passes/rewrite/rewrite_statepoints.h"
#include "passes/steps/may_collect.h"
#include "pipeline/compilation.h"
#include "runtime/format/values.h"
#include "runtime/steps/copy_scan.h"
#include "runtime/steps/decode_stack_map.h"
#include "runtime/steps/stop_thread.h"
#include "runtime/steps/update_roots.h"
#include "runtime/steps/walk_stack.h"
#include "verify/root_checker.h"

namespace rootwalk::pipeline {

// Every replaceable algorithm in one place, each defaulting to ours.
//
// A planted bug or a learner's exercise is a Steps with one member changed. The stages call
// whichever function they are given, and know nothing of bugs or exercises.
struct Steps {
  steps::PlacePolls place_polls = steps::place_polls;
  steps::FindCollecting find_collecting = steps::find_collecting;
  steps::PlaceBarriers place_barriers = steps::place_barriers;
  passes::RewriteSteps rewriting;
  isel::Steps selection;
  emit::Steps emission;
  steps::DecodeStackMap decode_stack_map = steps::decode_stack_map;
  steps::WalkStack walk_stack = steps::walk_stack;
  steps::UpdateRoots update_roots = steps::update_roots;
  steps::CopyAndScan copy_and_scan = steps::copy_and_scan;
  steps::StoppingProtocol stopping_protocol = steps::stopping_protocol;
};

// A classic compiler bug, to plant with --sabotage. It is a wrong implementation of one step. The
// program compiles without complaint and may well run, until an object moves at the wrong moment.
struct Bug {
  std::string_view name;
  std::string_view description;
  void (*plant)(Steps& steps);
};

std::span<const Bug> bugs();  // In sabotage.cpp.

enum class Collector : std::uint8_t { Copying, Generational };

struct CompileOptions {
  ir::Target target = ir::Target::X64;  // Of the options below, NVPTX heeds only `warnings`.
  std::vector<std::string> passes{"rewrite-statepoints"};
  bool optimize = false;  // Adds `forward-loads` and `infer-leaves`, before the rewrite.
  std::string gc;         // If not empty, the strategy of each function that names none.
  bool threads = false;   // The program has threads, even if this module starts none.
  std::optional<Collector> collector;
  runtime::ValueFormat values;
  WarningOptions warnings;
  bool is_for_llvm = false;  // Only `check` asks.
  isel::Options selection;
  bool verify = false;
  Steps steps;

  // If no collector is named, it is implied by asking for barriers, or by replacing their step.
  bool is_generational() const;
};

struct Workings;  // What only the stages use; see pipeline.cpp.

// One compilation. The caller fills in the first three members, and `compile` the rest:
//
//     Work work{.source = source, .goal = {.last = Phase::Passes}};
//     compile(work);
//     ir::print(work.result.module);
struct Work {
  std::shared_ptr<const Source> source;
  CompileOptions options;
  Goal goal;

  Compilation result;
  Diagnostics warnings;
  std::shared_ptr<Workings> workings;
};

// Runs the stages as far as the goal asks. Throws if the input is bad or a check fails; the
// warnings found by then remain.
void compile(Work& work);

// What --gc does: the strategy goes to each function that names none.
void give_strategy(ir::Module& module, const std::string& strategy);

// Whether the module gets what threads need: the runtime's polls, and transitions.
bool is_threaded(const ir::Module& module, const CompileOptions& options);
// Whether a module makes its whole program threaded. False if it can't be read.
bool starts_threads(const std::shared_ptr<const Source>& source);

// The last check of --verify, on a compilation that kept its code. Throws a verify::RootError.
void check_roots(const Compilation& compilation);
verify::Program program_to_check(const Compilation& compilation);

// What CompileOptions::passes may hold.
std::vector<std::string> pass_names();

// What `--stats` prints: the counts and times of the stages that ran.
std::string describe_statistics(const Work& work);

}  // namespace rootwalk::pipeline
