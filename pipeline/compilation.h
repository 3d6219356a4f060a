// All that is kept of one compilation for looking at it afterwards.
//
// The pipeline fills this in as far as it runs. Pictures and reports decide nothing for themselves:
// they only render what the stages recorded here.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "emit/code_tables.h"
#include "emit/image.h"
#include "ir/machine.h"
#include "ir/module.h"
#include "isel/selection.h"
#include "passes/calls/calls.h"
#include "passes/insert_barriers.h"
#include "passes/place_safepoints.h"
#include "passes/rewrite/account.h"
#include "passes/shadow_stack.h"
#include "regalloc/allocate.h"
#include "target/ptx/target.h"

namespace rootwalk::pipeline {

// How far the pipeline is to run. This is a scale: a phase includes those with lower numbers.
enum class Phase : std::uint8_t { Parse = 0, Passes = 1, Select = 2, Allocate = 3, Emit = 4 };

// What to keep besides the module and the image. A level includes those with lower numbers.
enum class Keep : std::uint8_t {
  Nothing = 0,
  Code = 1,        // Each function's allocated code and where it was emitted.
  Accounts = 2,    // Every stage's snapshot, and its account of what it did.
  Everything = 3,  // The call analyses too, which are run only to be looked at.
};

// How much of a Compilation is wanted.
struct Goal {
  Phase last = Phase::Emit;
  Keep keep = Keep::Nothing;
};

// What the back end made of one function.
struct CompiledFunction {
  isel::Account selection;
  machine::Function selected;  // On virtual registers.
  regalloc::Account allocation;
  machine::Function allocated;
  emit::Account emission;
  std::vector<ptx::Line> ptx;  // For NVPTX there is only this, and the DAGs of `selection`.
};

// If a stage never saw a function, the function's entry in its table is empty, or the table is too
// short to have one.
struct Compilation {
  ir::Module parsed;
  ir::Module module;  // After the passes, and with the constants that selection added.
  passes::PollAccount polls;
  std::optional<passes::CallsAccount> calls;       // With the polls in, and before any other pass.
  std::optional<passes::BarrierAccount> barriers;  // Absent for the copying collector.
  Table<ir::FunctionId, passes::RewriteAccount> rewrites;
  passes::ShadowRoots shadow_roots;
  Table<ir::FunctionId, CompiledFunction> functions;
  emit::Image image;  // For the bytes of the code and of the stack map.
  std::string ptx;    // For NVPTX, in place of the image.
};

}  // namespace rootwalk::pipeline
