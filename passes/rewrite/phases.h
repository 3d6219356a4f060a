// The phases of the statepoint rewrite, and the values that pass from one to the next.
//
//     calls -> LiveReferences -> PointerGraph -> Bases -> derived roots -> statepoints
//
// rewrite_statepoints.cpp puts them together. The algorithms themselves are in passes/steps/, and
// know only numbers. So each phase describes the function to its step in numbers, checks the answer
// (the step may be a learner's), and turns that back into the function's values.
//
// Some of the values here hold spans into their own arrays. Move them, and never copy them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/graph.h"
#include "ir/module.h"
#include "passes/prepare/prepare.h"
#include "passes/rewrite/account.h"
#include "passes/rewrite/rewrite_statepoints.h"

namespace rootwalk::passes {

// What every phase is given.
struct Rewrite {
  ir::Module& module;
  ir::Function& function;
  const RewriteSteps& steps;
  RewriteAccount* account;  // Null unless the decisions are to be recorded.
  runtime::ValueFormat format;
};

// A derived pointer that is live across a safepoint. The collector must be given its base too.
struct DerivedRoot {
  std::uint32_t safepoint = 0;
  ir::ValueId pointer;
  ir::ValueId base;
};

// live_references.cpp: which references are live across each safepoint?

enum class UseRole : std::uint8_t {
  Operand,  // An instruction reads the reference.
  Base,     // Just before a safepoint: it is the base of a derived root there.
  Deopt,    // Just after one: the runtime may read a deopt value at any time during the call.
};

struct UseSite {
  ir::ValueId user;
  std::uint32_t operand = 0;  // Only for the role Operand.
  UseRole role = UseRole::Operand;
};

// A function in numbers (steps/flow.h), with the way from each number to what it stands for. The
// calls that are to become statepoints are numbered too. Each is one safepoint, or two if it is an
// invoke.
struct ReferenceFlow {
  steps::Flow view() const { return {blocks, safepoints, references, uses}; }

  // From numbers to the function.
  std::vector<ir::BlockId> block_ids;
  std::vector<ir::ValueId> values;  // By reference.
  std::vector<UseSite> sites;       // By use.
  std::span<const ir::ValueId> calls;
  std::vector<std::uint32_t> call_at;  // By safepoint.

  // From the function to numbers. Any other value has no_index.
  Table<ir::BlockId, std::uint32_t> block_numbers;
  Table<ir::ValueId, std::uint32_t> reference_numbers;
  Table<ir::ValueId, std::uint32_t> call_numbers;

  // The view, and the lists that it points into.
  std::vector<steps::FlowBlock> blocks;
  std::vector<steps::FlowSafepoint> safepoints;
  std::vector<steps::FlowReference> references;
  std::vector<steps::FlowUse> uses;
  Groups<std::uint32_t> predecessors;
  Groups<std::uint32_t> successors;
  Groups<std::uint32_t> uses_of;
};

struct LiveReferences {
  ReferenceFlow flow;
  steps::Liveness facts;  // `facts.across` has each root of each safepoint.
};

// A flow that has the function's blocks, edges and calls, which no phase changes, and nothing else.
ReferenceFlow outline_flow(const ir::Function& function, std::span<const ir::ValueId> calls);

// Completes an outline, or an earlier flow of the same function, and solves it. The base of each of
// the `derived` roots counts as used at that root's safepoint.
LiveReferences find_live_references(const Rewrite& rewrite, ReferenceFlow outline,
                                    std::span<const DerivedRoot> derived);

// Fills in the account's blocks, and starts its list of safepoints.
void explain_liveness(const LiveReferences& live, RewriteAccount& account);

// pointer_graph.cpp: which references is each reference made from?

// The graph that the base search takes (steps/bases.h). The first nodes are the flow's references,
// with the same numbers. The constants that those are made from follow.
struct PointerGraph {
  std::vector<steps::PointerNode> nodes;
  std::vector<ir::ValueId> values;  // By node.
  // By node, for an extractelement whose input is a vector: the lane of that input that it reads.
  std::vector<ir::ValueId> lanes_read;

  Groups<std::uint32_t> inputs;  // The lists that the nodes point into.
  Groups<std::uint32_t> users;
};

PointerGraph build_pointer_graph(const Rewrite& rewrite, const ReferenceFlow& flow);

// base_values.cpp: which value holds each root's base?

// A call of `gc.get.pointer.base` or `gc.get.pointer.offset`, and the base of its argument.
struct BaseQuery {
  ir::ValueId call;
  ir::ValueId base;
};

struct Bases {
  // By reference. Absent where a base would have had to be made, and nothing needs it.
  std::vector<ir::ValueId> values;
  std::vector<DerivedRoot> derived_roots;
  std::vector<BaseQuery> queries;
};

// Adds instructions to the function where no value holds a base that a root or a query needs.
Bases find_or_make_bases(const Rewrite& rewrite, const LiveReferences& live,
                         const PointerGraph& graph, std::span<const ir::ValueId> queries);

// Replaces each query by the base, or by the pointer's distance from it.
void answer_base_queries(const Rewrite& rewrite, std::span<const BaseQuery> queries);

// recompute.cpp: which derived pointers need not be roots after all?

// Returns the derived roots that remain.
std::vector<DerivedRoot> recompute_constant_offsets(const Rewrite& rewrite,
                                                    const ReferenceFlow& flow, const Bases& bases);

// statepoints.cpp: hand each root to the collector, and go on with what it hands back.

// `live` must describe the function as it now is, and count the bases of `derived` as used.
void make_statepoints(const Rewrite& rewrite, const LiveReferences& live,
                      std::span<const DerivedRoot> derived, std::span<const StackCell> cells);

}  // namespace rootwalk::passes
