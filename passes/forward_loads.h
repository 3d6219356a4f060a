// The pass `forward-loads`: removes a load whose value is known and has not been overwritten.
//
// Before the rewrite, a reference may be carried across a call, because the rewrite will relocate
// it. Across a statepoint it may not: the collector updates the field, but not a copy that the
// statepoint doesn't list.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "passes/calls/providers.h"

namespace rootwalk::passes {

enum class LoadOutcome : std::uint8_t {
  Forwarded,
  Overwritten,  // The last query was not settled.
  MayMove,      // It is or may be a reference, and a safepoint would leave a copy stale.
  TooFar,       // The search gave up.
};

// The reason in words, to follow "the load is removed:" or "the load stays:".
std::string_view describe(LoadOutcome outcome);

// "May `instruction` write what the load reads?"
struct LoadQuery {
  ir::ValueId instruction;
  Provider settled_by = Provider::Nobody;
};

// A load that an earlier load or store of the same place dominates. The ids are the input's.
struct LoadDecision {
  ir::FunctionId function;
  ir::ValueId load;
  ir::ValueId earlier;
  LoadOutcome outcome = LoadOutcome::Forwarded;
  std::vector<LoadQuery> queries;
};

using LoadAccount = std::vector<LoadDecision>;

struct LoadCounts {
  std::uint32_t forwarded = 0;
  std::array<std::uint32_t, provider_count> answers{};  // By Provider.
};

// Takes a verified module. `account`, unless it is null, gets the reason for each decision.
LoadCounts forward_loads(ir::Module& module, LoadAccount* account = nullptr);

}  // namespace rootwalk::passes
