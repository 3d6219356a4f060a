// All that is kept of one compilation for looking at it afterwards.
//
// The pipeline fills this in as far as it runs. Pictures and reports decide nothing for themselves:
// they only render what the stages recorded here.
#pragma once

#include <cstdint>
#include <optional>

#include "emit/account.h"
#include "emit/image.h"
#include "ir/machine/function.h"
#include "ir/module.h"
#include "isel/account.h"
#include "passes/calls_account.h"
#include "passes/place_safepoints.h"
#include "passes/rewrite/account.h"
#include "regalloc/account.h"

namespace rootwalk::pipeline {

// How far the pipeline has run, or must have run for a stage to be shown.
enum class Phase : std::uint8_t { Parse, Passes, Select, Allocate, Emit };

// What the back end made of one function.
struct CompiledFunction {
  isel::Account selection;
  machine::Function selected;  // On virtual registers.
  regalloc::Account allocation;
  machine::Function allocated;
  emit::Account emission;
};

// A table that is too short to have a function's entry means that the stage never saw the function,
// and so does an entry that was left as it was made.
struct Compilation {
  ir::Module parsed;
  ir::Module module;  // After the passes, and with the constants that selection added.
  passes::PollAccount polls;
  std::optional<passes::CallsAccount> calls;  // With the polls in, and before any other pass.
  Table<ir::FunctionId, passes::RewriteAccount> rewrites;
  Table<ir::FunctionId, CompiledFunction> functions;
  emit::Image image;  // For the bytes of the code and of the stack map.
};

}  // namespace rootwalk::pipeline
