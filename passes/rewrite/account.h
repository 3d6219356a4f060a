// What the statepoint rewrite decided about one function, and why.
//
// The account speaks of the function at three moments: `prepared`, `with_bases`, and as rewritten.
// Ids are never reused, so a value has the same id in all three. When a call becomes a statepoint,
// its id goes on meaning its result, and so becomes that of the gc.result.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/function.h"
#include "passes/basics/leaf_calls.h"
#include "passes/prepare/prepare.h"
#include "passes/steps/bases.h"

namespace rootwalk::passes {

struct CallAccount {
  ir::ValueId call;
  CallKind kind = CallKind::External;
  bool is_must_tail = false;  // Then it is no statepoint, whatever its kind.
};

// Liveness works backward from the uses, and crosses one edge in each round. So to replay it, show
// the facts of round 0, then those of round 1, and so on.
struct LiveReference {
  ir::ValueId reference;
  ir::ValueId user;  // An instruction ahead that needs it; for a deopt value, the call itself.
  std::uint32_t round = 0;
};

struct BlockLiveness {
  std::vector<LiveReference> live_in;
  std::vector<LiveReference> live_out;  // A phi's input counts as used before the block's end.
};

// One move down the base lattice. Round 0 gives the starting states. Any of these values may be a
// constant.
struct LatticeStep {
  std::uint32_t round = 0;
  ir::ValueId reference;
  ir::ValueId cause;  // The input that it heard from, or itself.
  steps::BaseLevel level = steps::BaseLevel::Unknown;
  ir::ValueId base;  // For OneBase.
};

// One lane on the way of a lane search.
struct LaneStop {
  ir::ValueId value;  // A vector, or at the end perhaps a scalar.
  ir::ValueId lane;   // A constant or a variable; absent for a scalar.
  bool has_offset = false;
};

// The way back from an extractelement, starting at the vector that it reads.
struct LaneSearch {
  ir::ValueId extract;
  std::vector<LaneStop> stops;
};

// What one lane of a vector of references holds, as far back as the lane search can follow it.
struct LaneContent {
  ir::ValueId vector;
  std::uint32_t lane = 0;
  ir::ValueId from;                    // A scalar, or a vector: perhaps the same one.
  std::uint32_t from_lane = no_index;  // Absent for a scalar.
  bool has_offset = false;
};

inline constexpr std::uint32_t most_described_lanes = 8;  // Of one vector.

enum class BaseReason : std::uint8_t {
  Source,          // A parameter, load or call result: a base by contract.
  MadeOfBases,     // A phi, select, cast or vector operation that only bases reach.
  Derived,         // All that reaches it derives from one value, which may be null or an added one.
  Added,           // A conflict: an instruction was added to compute its base.
  ConflictUnused,  // A conflict, but no safepoint needs its base, so `base` is absent.
  TakenForBase,    // An offset reaches it, but a faulty base step said that it is its own base.
};

struct BaseAccount {
  ir::ValueId reference;
  ir::ValueId base;
  BaseReason reason = BaseReason::Source;
};

enum class RootReason : std::uint8_t {
  Live,        // It is used later.
  BaseOfLive,  // A pointer derived from it is relocated or recomputed later.
  Deopt,       // It is among the call's deopt values.
};

struct RelocationAccount {
  ir::ValueId reference;  // In `with_bases`.
  ir::ValueId base;       // In `with_bases`.
  ir::ValueId relocate;   // In the rewritten function.
  RootReason reason = RootReason::Live;
  bool is_on_unwind_edge = false;
};

// A pointer that is not relocated because it is always `base + offset`, which is cheaper to work
// out again before each use.
struct Recomputation {
  ir::ValueId reference;
  ir::ValueId base;
  std::int64_t offset = 0;
  std::vector<ir::ValueId> copies;  // In the rewritten function.
};

struct SafepointAccount {
  ir::ValueId call;                 // In `prepared`.
  ir::ValueId statepoint;           // In the rewritten function.
  std::vector<LiveReference> live;  // For an invoke, on either edge.
  std::vector<RelocationAccount> relocated;
};

// For a function without a statepoint strategy, all is empty: `prepared` has no blocks.
struct RewriteAccount {
  bool has_replaced_step = false;     // By a sabotage, or by a learner's answer.
  ir::Function prepared;              // As liveness and the base search saw it.
  std::vector<ir::ValueId> promoted;  // Allocas that became SSA values.
  std::vector<ir::ValueId> split;     // Structs and arrays that became their members.
  std::vector<StackCell> cells;
  std::vector<CallAccount> calls;  // Every call of `prepared`.

  Table<ir::BlockId, BlockLiveness> blocks;

  ir::Function with_bases;               // `prepared`, plus `added_bases`.
  std::vector<ir::ValueId> added_bases;  // The shadows: phis, selects and vector operations.
  std::vector<BaseAccount> bases;        // Every reference of `prepared`.
  std::vector<LatticeStep> lattice;
  std::vector<LaneSearch> lane_searches;
  std::vector<LaneContent> lanes;  // Those of one vector lie together.

  std::vector<SafepointAccount> safepoints;  // The calls that became statepoints.
  std::vector<Recomputation> recomputations;
  std::vector<ir::ValueId> merges;  // The phis that join a reference and its relocations.
};

}  // namespace rootwalk::passes
