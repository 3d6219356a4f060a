// The pipeline: from the text of a module to an image, one stage after another.
//
//     parse -> verify-input -> the passes -> ( select -> allocate -> emit )* -> finish
//                                              one function at a time
//
// pipeline.cpp has the table of stages, and the one place where a stage is run, timed, checked and
// kept for looking at.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "passes/forward_loads.h"
#include "pipeline/compilation.h"
#include "pipeline/steps.h"
#include "regalloc/allocate.h"
#include "target/x64/emitter.h"
#include "target/x64/select.h"

namespace rootwalk::pipeline {

struct CompileOptions {
  std::vector<std::string> passes{"rewrite-statepoints"};
  bool optimize = false;  // Adds `forward-loads` and `infer-leaves`, before the rewrite.
  std::string gc;         // If not empty, the strategy of each function that names none.
  isel::Options selection;
  bool verify = false;
  Steps steps;
};

struct StageTime {
  std::string_view stage;
  std::chrono::nanoseconds time{};
};

// One compilation: what the stages read and write. `result` is as far along as the goal asks.
struct Work {
  std::shared_ptr<const Source> source;
  CompileOptions options;
  Goal goal;

  Compilation result;
  Diagnostics warnings;
  std::vector<StageTime> times;
  std::optional<passes::LoadCounts> load_counts;  // These are absent if their pass didn't run.
  std::optional<std::uint32_t> inferred_leaves;
  regalloc::Statistics allocation_counts;

  // The back end, and the function that is passing through it.
  std::optional<x64::Selector> selector;
  std::optional<x64::Emitter> emitter;
  ir::FunctionId current;
  machine::Function function;
};

// Takes a Work with its first three members filled in. Throws if the input is bad or a check
// fails; the warnings found by then remain.
void compile(Work& work);

// The last check of --verify, on a compilation that kept its code. Throws a verify::RootError.
void check_roots(const Compilation& compilation);

// What CompileOptions::passes may hold.
std::vector<std::string> pass_names();

// What `--stats` prints: the counts and times of the stages that ran.
std::string describe_statistics(const Work& work);

}  // namespace rootwalk::pipeline
